"""The part of leaderboards in the simulator. Other scenes score too, where the content has boards."""

from typing import Any

from runebus.testing import Scene, Scenes, Script
from runebus_contracts import leaderboards as messages
from runebus_contracts import matchmaking
from runebus_contracts.bundles import Bundle
from runebus_contracts.leaderboards_schedule import CONTENT, RankReward
from runebus_contracts.ledger import RUNES
from runebus_contracts.match import Resign
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_contracts.messages import Event
from runebus_contracts.players import stream_of
from runebus_domain.kernel import Dice, bot_move, bots_of, game_of, waiting_seats
from runebus_domain.leaderboards.content import BoardsContent
from runebus_domain.leaderboards.decider import BoardPeriod

_MOST_MOVES = 12
_LONGEST_SEASON_MS = 5 * 60 * 1000


def _run_a_board(scene: Scene) -> Script:
    """Scores come twice, are removed, and race the end. A player may be barred meanwhile."""
    starts, random = scene.now // 1000 * 1000, scene.random
    rewards = (RankReward(1, Bundle({RUNES: 50})), RankReward(3, Bundle({RUNES: 5})))
    terms = messages.PeriodTerms(
        f"b{random.getrandbits(48):x}",
        "A test",
        1,
        starts,
        starts + random.randint(1, 4) * 1000,
        random.choice(("best", "sum", "latest")),
        random.choice(("highest", "lowest")),
        rewards,
    )
    stream, barred = messages.period_stream(terms.board, starts), random.choice(scene.players)
    yield scene.send(stream, messages.OpenPeriod(terms), actor=scene.operator)
    if bars := scene.happens(0.3):
        yield scene.send(messages.PLAYERS, messages.SetBarred(barred, True), actor=scene.operator)
    for number in range(random.randint(0, 5)):
        scores = {player: random.randint(-2, 3) for player in scene.pick_players(2)}
        add = messages.AddScores(f"c{number}", scene.now, scores)
        for _ in range(random.choice((1, 2))):
            yield scene.send(stream, add, actor=scene.operator, id=f"add:{number}")
        if scene.happens(0.2):
            yield scene.send(stream, messages.RemoveScores(add.cause), actor=scene.operator)
        yield scene.wait(0, 1)
    if bars:
        yield scene.send(messages.PLAYERS, messages.SetBarred(barred, False), actor=scene.operator)


def _play_over_an_end(scene: Scene) -> Script:
    """A ladder match in a season, and another that ends about when the season does. One may be voided."""
    short = {
        game: period.ends
        for game, seasons in sorted(scene.content(CONTENT, BoardsContent).seasons.items())
        if (period := seasons.period_at(scene.now)) and period.ends and game in scene.games
        if period.ends - scene.now <= _LONGEST_SEASON_MS
    }
    if not short or matchmaking.KIND not in scene.kinds:
        return
    game, players, played = scene.random.choice(list(short)), scene.pick_players(2), list[str]()
    for until in (0, short[game]):
        yield scene.wait(max(until - scene.now - 3_000, 0) / 1000)
        yield from _play_ladder(scene, game, players, played)
    if played and scene.happens(0.5):
        yield scene.wait(0, 5)
        yield scene.send(pairing_of(played[0]) or "", VoidMatch("a test"), actor=scene.operator)


def _play_ladder(scene: Scene, name: str, players: list[str], played: list[str]) -> Script:
    profiles = [stream_of(each, matchmaking.KIND) for each in players]
    before = set(scene.state(profiles[0]).playing)
    for player, profile in zip(players, profiles, strict=True):
        yield scene.send(profile, matchmaking.JoinQueue(name, "ladder"), actor=player)
    yield from scene.until(lambda: scene.state(profiles[0]).open is None)
    for stream in sorted(set(scene.state(profiles[0]).playing) - before):
        played.append(stream)
        for _ in range(_MOST_MOVES):
            if (match := scene.state(stream)) is None or match.finished is not None:
                break
            game = game_of(scene.games, match.created)
            content = game.content and scene.content(game.name, game.content.type)
            for seat in waiting_seats(game, match, content)[:1]:
                dice = Dice(str(scene.random.getrandbits(64)))
                move = bot_move(bots_of(game)["random"], game, match, seat, content, dice)
                yield scene.send(stream, move, actor=match.created.seats[seat])
        yield scene.wait(0, 5)
        yield scene.send(stream, Resign(), actor=scene.random.choice(players))


def _unfinished(stream: str, period: BoardPeriod) -> str | None:
    return f"is {period.status}, and not paid" if period.status in ("ended", "closed") else None


def _variant(event: Event, state: Any) -> str | None:
    """Only a period that outlasts an hour is checked, and only new content changes one."""
    return None if isinstance(event, messages.PeriodChecked | messages.PeriodChanged) else ""


SCENES = Scenes(
    {_run_a_board: 0.5, _play_over_an_end: 0.5},
    unfinished=_unfinished,
    open_figures=["board_prizes_owed"],
    variant=_variant,
)
