"""Win rates, match length and undo use."""

from collections import defaultdict

from runebus.analytics.stats.figures import Filters, GameStats, LeftOut, Trait, WinRate
from runebus.analytics.tables.engine import Connection
from runebus.extension.tables import Spread
from runebus_contracts.match import ABORTED, NO_CONTEST
from runebus_domain.kernel.intervals import Rate

_CHOOSE = f"""
CREATE TEMP TABLE considered AS
SELECT *, CASE WHEN NOT finished THEN 'running'
               WHEN reason = '{ABORTED}' THEN 'aborted'
               WHEN reason = '{NO_CONTEST}' THEN 'no_contest'
               WHEN voided THEN 'voided'
               WHEN origin IS NOT NULL AND NOT $forks THEN 'forks'
               WHEN (len(bot_seats) > 0 OR match IN (SELECT match FROM seats WHERE has_left)) AND NOT $bots
                   THEN 'bots' END AS left_out
FROM matches
WHERE game = coalesce($game, game) AND mode = coalesce($mode, mode)
  AND epoch_ms(coalesce(finished_at, started_at)) >= $since
"""
_COUNTED = "CREATE TEMP VIEW counted AS FROM considered WHERE left_out IS NULL"

_GAMES = """
SELECT game, count(*), count_if(match IN (SELECT match FROM seats WHERE drew)),
       histogram(reason), histogram(mode), {moves}, {seconds},
       count_if(undos > 0), count_if(undo_allowed), sum(undos), sum(redos), sum(undone_moves), sum(moves)
FROM counted GROUP BY game ORDER BY game
"""
_SEATS = """
SELECT game, seat::VARCHAR, count(*), count_if(won), count_if(drew), count(*), count_if(won)
FROM seats SEMI JOIN counted USING (match) GROUP BY game, seat ORDER BY game, seat
"""
_TEAMS = """
SELECT game, team::VARCHAR, count(*), count_if(won), count_if(drew), count(*), count_if(won)
FROM (SELECT game, team, bool_or(won) AS won, bool_or(drew) AS drew
      FROM seats SEMI JOIN counted USING (match) WHERE team IS NOT NULL GROUP BY game, team, match)
GROUP BY game, team ORDER BY game, team
"""
_TRAITS = """
WITH by_match AS (
    SELECT traits.game, trait, name, count(*) AS played, count_if(won) AS wins, count_if(drew) AS draws,
           count(*) < any_value(len(actors)) AS is_contested
    FROM traits JOIN counted USING (match) JOIN seats USING (match, seat)
    GROUP BY traits.game, trait, name, match)
SELECT game, trait, count(*) OVER (PARTITION BY game, trait), name, sum(played), sum(wins), sum(draws),
       sum(played * is_contested::INT), sum(wins * is_contested::INT)
FROM by_match GROUP BY game, trait, name
QUALIFY row_number() OVER (PARTITION BY game, trait ORDER BY sum(played) DESC, name) <= $top
ORDER BY game, trait, sum(wins) / sum(played) DESC, name
"""


def match_figures(connection: Connection, filters: Filters) -> tuple[list[GameStats], LeftOut]:
    connection.execute(_CHOOSE, filters.named("game", "mode", "since", "bots", "forks")).execute(_COUNTED)

    seats, teams = _win_rates(connection, _SEATS), _win_rates(connection, _TEAMS)
    traits: defaultdict[str, dict[str, Trait]] = defaultdict(dict)
    for game, trait, names, *counts in connection.execute(_TRAITS, filters.named("top")).fetchall():
        traits[game].setdefault(trait, Trait(names, [])).rows.append(_win_rate(*counts))

    games = []
    query = _GAMES.format(moves=Spread.sql("moves"), seconds=Spread.sql("seconds"))
    for game, matches, draws, reasons, modes, moves, seconds, *undo in connection.execute(query).fetchall():
        with_undo, could_undo, undos, redos, undone, played = undo
        games.append(
            GameStats(
                game=game,
                matches=matches,
                draws=Rate.observed(draws, matches),
                reasons=reasons,
                modes=modes,
                moves=Spread(*moves),
                seconds=Spread(*seconds),
                undo_matches=Rate.observed(with_undo, could_undo),
                undos=undos,
                redos=redos,
                undone_moves=Rate.observed(undone, undone + played),
                seats=seats[game],
                traits=traits[game],
                teams=teams[game],
            )
        )
    left_out = dict(connection.execute("SELECT left_out, count(*) FROM considered GROUP BY ALL").fetchall())
    return games, LeftOut(*(left_out.get(why, 0) for why in LeftOut.__struct_fields__))


def _win_rates(connection: Connection, query: str) -> defaultdict[str, list[WinRate]]:
    by_game: defaultdict[str, list[WinRate]] = defaultdict(list)
    for game, *counts in connection.execute(query).fetchall():
        by_game[game].append(_win_rate(*counts))
    return by_game


def _win_rate(name: str, played: int, wins: int, draws: int, contested: int, contested_wins: int) -> WinRate:
    return WinRate(name, Rate.observed(wins, played), Rate.observed(contested_wins, contested), draws)
