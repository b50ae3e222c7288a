"""`runebus stats`, for people."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from runebus.analytics.stats.figures import Cohort, CoreStats, Funnel, GameStats, Players, WinRate
from runebus.analytics.stats.players import COHORT_DAYS
from runebus.cli.output.printing import say, say_table
from runebus.cli.output.times import moment
from runebus.extension.tables import Section, TextTable, day_table, rate_text
from runebus_domain.kernel.text import Span, Text

STEPS = {"visited": "Visited", "acted": "Acted", "started": "Started a match", "finished": "Finished a match"}


def say_stats(stats: CoreStats, sections: Sequence[Section[Any]]) -> None:
    if stats.as_of is None:
        say("No data yet: nothing has been played on this store. `runebus demo` plays a match.")
        return
    say(f"Up to {moment(stats.as_of)}. Ranges are {stats.confidence:.0%} intervals.")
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
        _say_modes(stats)
    for section in sections:
        _heading(section.name.replace("_", " ").capitalize())
        _say_parts(section.text(getattr(stats, section.name)))
    _say_players(stats.players)
    _say_cohorts(stats.players.cohorts)
    _say_funnel(stats.funnel)


def _say_modes(stats: CoreStats) -> None:
    game, mode = stats.filters.game, stats.filters.mode
    known = sorted({each for name, modes in stats.modes.items() if game in (None, name) for each in modes})
    if mode is not None and mode not in known:
        others = f" The modes are: {', '.join(known)}." if known else ""
        say(f"No match{f' of {game}' if game else ''} has the mode {mode!r}.{others}")


def _say_game(game: GameStats) -> None:
    _heading(f"Matches of {game.game}")
    say(f"Finished: {game.matches:,} ({_counts(game.modes)})")
    say(f"Endings:  {_counts(game.reasons)}")
    say(f"Draws:    {rate_text(game.draws)}")
    say(f"Moves:    {game.moves}")
    say(f"Seconds:  {game.seconds}")
    if game.undo_matches.of:
        say(f"Undo:     in {rate_text(game.undo_matches)} of the matches that allow it")
        undone = rate_text(game.undone_moves)
        say(f"          undos {game.undos:,}, redos {game.redos:,}, moves undone {undone}")
    if game.teams:
        _say_win_rates("team", game.teams)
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
            rate_text(row.wins),
            f"{rate_text(row.contested)} of {row.contested.of:,}" if row.contested.of else "never",
        ]
        for row in rows
    ]
    shown = len(headings) - all(row.contested == row.wins for row in rows)
    say()
    say_table(headings[:shown], [line[:shown] for line in lines])


def _say_players(players: Players) -> None:
    _heading("Players")
    say(f"Active: {players.active:,}")
    if players.active:
        for each in players.retention:
            rate = each.returned
            say(
                f"Back on day {each.day}: "
                + (f"{rate_text(rate)} of {rate.of:,}" if rate.of else "too early to say")
            )
        _say_parts(
            day_table(("Day", "Active", "New"), [(day.day, day.active, day.new) for day in players.days])
        )


def _say_cohorts(cohorts: Sequence[Cohort]) -> None:
    _heading("Retention by cohort")
    if not cohorts:
        say("No player is new in this period.")
        return
    say("Of the players who were first active on a day, those who were active so many days later.")
    rows = []
    for cohort in cohorts:
        rates = {each.day: f"{each.returned.rate:.1%}" for each in cohort.retention}
        rows.append((cohort.day, cohort.players, *(rates.get(day, "-") for day in COHORT_DAYS)))
    _say_parts(day_table(("Cohort", "Players", *(f"Day {day}" for day in COHORT_DAYS)), rows))


def _say_funnel(funnel: Funnel) -> None:
    _heading("From first visit to first finished match")
    if not funnel.days:
        say("Nobody came for the first time in this period.")
        return
    steps = [
        (
            STEPS[each.step],
            each.reached.count,
            rate_text(each.reached),
            "-" if each.kept.rate is None else f"{each.kept.rate:.1%}",
            "-" if each.median_seconds is None else f"{each.median_seconds:,.0f}",
        )
        for each in funnel.steps
    ]
    days = [(day.day, day.visited, day.acted, day.started, day.finished) for day in funnel.days]
    _say_parts([TextTable(("Step", "Players", "Of visitors", "Of the step before", "Median seconds"), steps)])
    _say_parts(day_table(("First visit", *STEPS.values()), days))


def _say_parts(parts: Iterable[Text | TextTable]) -> None:
    for part in parts:
        if isinstance(part, TextTable):
            say_table(part.headings, [[_cell(value) for value in row] for row in part.rows])
        else:
            say(part)


def _cell(value: object) -> str:
    return f"{value:,}" if type(value) is int else str(value)


def _heading(text: str) -> None:
    say([Span(f"\n{text}", "bold underline")])


def _numbers(*numbers: int) -> list[str]:
    return [f"{number:,}" for number in numbers]


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))
