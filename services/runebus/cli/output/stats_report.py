"""`runebus stats`, for people."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from runebus.analytics.stats.figures import (
    GameStats,
    Players,
    PullRate,
    Queue,
    Runes,
    Spread,
    Stats,
    WinRate,
)
from runebus.cli.output.printing import say, say_table
from runebus_domain.kernel.intervals import Rate
from runebus_domain.kernel.text import Span

DAYS_SHOWN = 14


def say_stats(stats: Stats) -> None:
    if stats.as_of is None:
        say("No data yet: nothing has been played on this store. `runebus demo` plays a match.")
        return
    newest = datetime.fromtimestamp(stats.as_of / 1000, UTC)
    say(f"Up to {newest:%Y-%m-%d %H:%M:%S} UTC. Ranges are {stats.confidence:.0%} intervals.")
    left = stats.left_out
    reasons = {
        "still running": left.running,
        "aborted": left.aborted,
        "no contest": left.no_contest,
        "voided": left.voided,
        "forked (--forks counts them)": left.forks,
        "with a bot (--bots counts them)": left.bots,
    }
    if any(reasons.values()):
        say(
            "Matches left out: "
            + ", ".join(f"{count:,} {why}" for why, count in reasons.items() if count)
            + "."
        )
    for game in stats.games:
        _say_game(game)
    if not stats.games:
        _heading("Matches")
        say("No finished match fits the filters.")
    _say_queues(stats.queues)
    _say_runes(stats.runes)
    _say_pulls(stats.pulls)
    _say_players(stats.players)


def _say_game(game: GameStats) -> None:
    _heading(f"Matches of {game.game}")
    say(f"Finished: {game.matches:,} ({_counts(game.modes)})")
    say(f"Endings:  {_counts(game.reasons)}")
    say(f"Draws:    {_rate(game.draws)}")
    say(f"Moves:    {_spread(game.moves)}")
    say(f"Seconds:  {_spread(game.seconds)}")
    if game.undo_matches.of:
        say(f"Undo:     in {_rate(game.undo_matches)} of the matches that allow it")
        say(f"          undos {game.undos:,}, redos {game.redos:,}, moves undone {_rate(game.undone_moves)}")
    _say_win_rates("seat", game.seats)
    for name, trait in game.traits.items():
        _say_win_rates(name, trait.rows)
        if trait.names > len(trait.rows):
            say(f"These are the {len(trait.rows):,} most played of {trait.names:,}; raise --top for more.")


def _say_win_rates(trait: str, rows: Sequence[WinRate]) -> None:
    headings = [trait.capitalize(), "Played", "Won", "Drawn", "Win rate", "When a rival lacked it"]
    lines = [
        [
            row.name,
            *_numbers(row.wins.of, row.wins.count, row.draws),
            _rate(row.wins),
            f"{_rate(row.contested)} of {row.contested.of:,}" if row.contested.of else "never",
        ]
        for row in rows
    ]
    shown = len(headings) - all(row.contested == row.wins for row in rows)
    say()
    say_table(headings[:shown], [line[:shown] for line in lines])


def _say_queues(queues: Sequence[Queue]) -> None:
    _heading("Queues")
    if not queues:
        say("Nobody has queued.")
    for queue in queues:
        say(f"{queue.game}, {queue.mode}, {queue.seats} seats")
        matched = f"{_rate(queue.matched)} of {queue.matched.of:,}"
        say(f"  Matched:            {matched}; with bots {queue.with_bots:,}")
        for label, spread in (("Seconds to a match:", queue.wait), ("Seconds to leaving:", queue.patience)):
            if spread is not None:
                say(f"  {label} {_spread(spread)}")


def _say_runes(runes: Runes) -> None:
    _heading("Runes")
    say(f"Supply: {runes.supply:,}" + ("" if runes.days else ". No runes moved."))
    if runes.days:
        say()
        say_table(
            ("Purpose", "Sources", "Sinks"),
            [(flow.purpose, *_numbers(flow.sources, flow.sinks)) for flow in runes.flows],
        )
        _say_days(
            ("Day", "Sources", "Sinks", "Supply", "In escrow"),
            [
                (str(day.day), *_numbers(day.sources, day.sinks, day.supply, day.in_escrow))
                for day in runes.days
            ],
        )


def _say_pulls(pulls: Sequence[PullRate]) -> None:
    _heading("Pulls")
    if not pulls:
        say("No cards were pulled.")
        return
    say_table(
        ("Banner", "Rarity", "Cards", "Hits", "Observed", "Base", "Long run", "Expected", "Deviation"),
        [
            (
                pull.banner,
                pull.rarity,
                *_numbers(pull.observed.of, pull.observed.count),
                _rate(pull.observed, 2),
                *(f"{rate:.2%}" for rate in (pull.base_rate, pull.long_run_rate, pull.expected_rate)),
                "-" if pull.deviation is None else f"{pull.deviation:+.1f} sd",
            )
            for pull in pulls
        ],
    )
    say("Base and long run are the published odds. Expected is what they give with each player's pity.")


def _say_players(players: Players) -> None:
    _heading("Players")
    say(f"Active: {players.active:,}")
    if players.active:
        for each in players.retention:
            rate = each.returned
            say(
                f"Back on day {each.day}: "
                + (f"{_rate(rate)} of {rate.of:,}" if rate.of else "too early to say")
            )
        _say_days(
            ("Day", "Active", "New"), [(str(day.day), *_numbers(day.active, day.new)) for day in players.days]
        )


def _say_days(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    say()
    say_table(headings, rows[-DAYS_SHOWN:])
    if len(rows) > DAYS_SHOWN:
        say(f"These are the last {DAYS_SHOWN} of {len(rows):,} days; --json has them all.")


def _heading(text: str) -> None:
    say([Span(f"\n{text}", "bold underline")])


def _numbers(*numbers: int) -> list[str]:
    return [f"{number:,}" for number in numbers]


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))


def _rate(rate: Rate, places: int = 1) -> str:
    if rate.rate is None:
        return "-"
    return f"{rate.rate:.{places}%} ({rate.low:.{places}%} to {rate.high:.{places}%})"


def _spread(spread: Spread) -> str:
    middle = f"mean {spread.mean:,.1f}, median {spread.median:,.1f}"
    return f"{middle}, 90% within {spread.p90:,.1f}, most {spread.most:,.1f}"
