from collections.abc import Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter

from runebus.cli.flags.setups import read_setup
from runebus.cli.output.printing import progress_bar, say, say_json, say_table
from runebus.errors import RunebusError
from runebus.host.games import find_game
from runebus.matches.balance import MAX_WORKERS, Plan, cores, play_matches
from runebus.matches.balance_figures import BalanceFigures, Length, TraitFigures
from runebus.matches.table import content_at
from runebus_domain.kernel.intervals import Rate

GROUP = "Inspect"

MAX_SETUPS = 10_000


def balance(
    game: str,
    /,
    *,
    matches: int = 1_000,
    bots: str | None = None,
    rotate: bool = False,
    setup: Annotated[tuple[str, ...], Parameter(json_list=False)] = (),
    vary: Annotated[tuple[str, ...], Parameter(json_list=False)] = (),
    seats: int | None = None,
    seed: int = 0,
    content: Path | None = None,
    workers: Annotated[int | None, Parameter(env_var="RUNEBUS_BALANCE_WORKERS")] = None,
    json: bool = False,
) -> None:
    """Play bot against bot, with no Redis, and print win rates with 95% confidence intervals.

    Parameters
    ----------
    game
        An installed game.
    matches
        How many to play.
    bots
        One bot for all seats, or one for each team or seat, with commas. By default, the game's first.
    rotate
        Move the bots round the seats or teams, to tell a better bot from a better seat.
    setup
        A setup option, as name=value or a JSON object. May be repeated.
    vary
        A setup option and values that the matches take in turn, as formation=column,wall. May be repeated.
    seats
        How many seats. By default, as many as the setup implies.
    seed
        The same seed gives the same figures, on any number of cores.
    content
        A folder of changed data, to use instead of the game's own.
    workers
        How many processes. By default, one for each core.
    json
        Print the figures as JSON.
    """
    found = find_game(game)
    names = [] if bots is None else [name.strip() for name in bots.split(",")]
    plan = Plan(setups=_setups(setup, vary), seats=seats, bots=names, rotate=rotate, seed=seed)
    changed = None if content is None else content_at(found, content)
    with progress_bar() as bar:
        task = bar.add_task(f"Playing {game}", total=matches)
        figures = play_matches(
            found,
            plan,
            matches,
            content=changed,
            workers=min(cores(), MAX_WORKERS) if workers is None else workers,
            progress=lambda done: bar.update(task, completed=done),
        )
    if json:
        say_json({"game": game, "seed": seed, **msgspec.structs.asdict(figures)})
    else:
        _say_figures(game, seed, figures)


def _setups(fixed: Sequence[str], varied: Sequence[str]) -> list[dict[str, Any]]:
    setup, choices = read_setup(fixed), read_setup(varied)
    for name, values in choices.items():
        if not isinstance(values, list) or not values:
            raise RunebusError(f"--vary needs a list for {name}: words with commas, or a JSON array")
    if prod(map(len, choices.values())) > MAX_SETUPS:
        raise RunebusError(f"--vary may give at most {MAX_SETUPS:,} setups")
    return [{**setup, **dict(zip(choices, values, strict=True))} for values in product(*choices.values())]


def _say_figures(game: str, seed: int, figures: BalanceFigures) -> None:
    say(f"Game:     {game}, seed {seed}, played by {', '.join(row.name for row in figures.bots)}")
    say(f"Matches:  {figures.matches:,}")
    say(f"Draws:    {_rate(figures.draws)}")
    say(f"Endings:  {', '.join(f'{reason} {count:,}' for reason, count in figures.reasons.items())}")
    say(f"Moves:    {_length(figures.moves)}")
    say(f"Events:   {_length(figures.events)}")
    by_bot = [("bot", figures.bots)] if len(figures.bots) > 1 else []
    by_team = [("team", figures.teams)] if figures.teams else []
    for kind, rows in [*figures.traits.items(), *by_team, ("seat", figures.seats), *by_bot]:
        say()
        _say_rows(kind, rows)


def _say_rows(kind: str, rows: Sequence[TraitFigures]) -> None:
    headings = [kind.capitalize(), "Played", "Won", "Drawn", "Win rate (95% interval)", "Mean events"]
    lines = [
        [
            row.name,
            f"{row.wins.of:,}",
            f"{row.wins.count:,}",
            f"{row.draws:,}",
            _rate(row.wins),
            f"{row.mean_events:,.0f}",
        ]
        for row in rows
    ]
    if any(0 < row.contested.of < row.wins.of for row in rows):
        headings.append("When a rival lacked it")
        for line, row in zip(lines, rows, strict=True):
            line.append(f"{_rate(row.contested)} of {row.contested.of:,}" if row.contested.of else "never")
    say_table(headings, lines)


def _rate(rate: Rate) -> str:
    return f"{rate.rate:.1%} ({rate.low:.1%} to {rate.high:.1%})"


def _length(length: Length) -> str:
    return f"mean {length.mean:,.1f}, median {length.median:,g}, from {length.least:,} to {length.most:,}"
