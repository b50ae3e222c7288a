"""Scenarios, in JSON Lines: a line with `game` starts a match; any other is a command, or passes time."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from runebus.host.content.data import json_fault
from runebus.host.content.text import FileError, read_text
from runebus.matches.table import SetupRefused, Table
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_BANK_SECONDS, MAX_SEATS, MAX_TURN_SECONDS
from runebus_contracts.match import Seed, TimeBank
from runebus_contracts.messages import Command
from runebus_contracts.mismatch import read_as
from runebus_contracts.spelling import is_whole
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.versions import unknown_game

MAX_CONTAINERS = 2_000_000

_OBJECT = msgspec.json.Decoder(dict[str, Any])


class Start(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`seats` is a count, or the seats' names as `create_match` takes them."""

    game: str
    seed: Seed = 0
    setup: dict[str, Any] | None = None
    seats: Annotated[int, Meta(ge=0, le=MAX_SEATS)] | list[str] | None = None
    rated: bool = False
    undo: bool = True
    turn_seconds: Annotated[int, Meta(ge=1, le=MAX_TURN_SECONDS)] | None = None
    bank: TimeBank | None = None


class Play(Struct, frozen=True):
    seat: int
    command: dict[str, Any]

    @classmethod
    def of(cls, seat: int, command: Command) -> "Play":
        return cls(seat, _OBJECT.decode(msgspec.json.encode(command)))


class TimeOut(Struct, frozen=True, forbid_unknown_fields=True):
    """The turn's time runs out."""

    time_out: Literal[True] = True


class Wait(Struct, frozen=True, forbid_unknown_fields=True):
    """Seconds pass, and any deadline among them runs out."""

    wait: Annotated[int, Meta(ge=0, le=MAX_BANK_SECONDS)]


Step: TypeAlias = Play | TimeOut | Wait
Line: TypeAlias = Start | Step


def read_scenario(path: Path) -> list[Line]:
    """The whole file is checked before any of it is run."""
    return parse_scenario(read_text(path), path)


def write_scenario(lines: Iterable[Line]) -> str:
    objects = ({"seat": line.seat, **line.command} if isinstance(line, Play) else line for line in lines)
    return "".join(
        msgspec.json.format(msgspec.json.encode(each), indent=0).decode() + "\n" for each in objects
    )


def parse_scenario(scenario: str, path: Path = Path("scenario")) -> list[Line]:
    if scenario.count("[") + scenario.count("{") > MAX_CONTAINERS:
        raise FileError(
            path, f"a scenario holds at most {MAX_CONTAINERS:,} lists and objects; split the file"
        )
    lines: list[Line] = []
    # Not splitlines(), which also splits at characters that a JSON string may hold.
    for number, text in enumerate(scenario.split("\n"), 1):
        # Files that were joined with `cat` have a byte order mark in the middle.
        if text := text.removeprefix("\ufeff").strip():
            try:
                lines.append(_read_line(text, is_first=not lines))
            except ValueError as error:
                raise FileError(path, str(error), number) from None
    if not lines:
        raise FileError(path, "the file holds no scenario")
    return lines


def _read_line(text: str, is_first: bool) -> Line:
    fields = decode_bounded(text.encode(), _OBJECT, Code.BAD_COMMAND)
    if isinstance(fields, Refusal):
        cause = json_fault(text) if fields.code == Code.BAD_JSON else None
        raise ValueError(f"{cause or fields.message}. Each line must hold one JSON object")
    if "game" in fields:
        return read_as(fields, Start)
    if is_first:
        raise ValueError('a scenario begins with a line that has "game"')
    if "time_out" in fields and "seat" not in fields:
        return read_as(fields, TimeOut)
    if fields.keys() == {"wait"}:
        return read_as(fields, Wait)
    seat = fields.pop("seat", None)
    if type(seat) is not int and not is_whole(seat):
        raise ValueError('a command needs "seat", a whole number counted from 0')
    return Play(int(seat), fields)


def run_scenario(
    lines: Iterable[Line], games: Mapping[str, AnyGame], content: Any = None
) -> Iterator[dict[str, Any]]:
    """One result for each line. `state` is null while there is no match, after a refused start."""
    table: Table | None = None
    for line in lines:
        if isinstance(line, Start):
            started = _start(line, games, content)
            table = started if isinstance(started, Table) else None
            outcome = started.opening if isinstance(started, Table) else started
        elif table is None:
            outcome = Refusal(Code.UNKNOWN_MATCH, "the match didn't start")
        else:
            outcome = take_step(table, line)
        state = None if table is None else table.state
        if isinstance(outcome, Refusal):
            yield {"ok": False, "error": outcome, "state": state}
        else:
            yield {"ok": True, "events": outcome.events, "state": state}


def open_table(game: AnyGame, start: Start, content: Any = None) -> Table:
    return Table(
        game,
        start.setup,
        seed=start.seed,
        seats=len(start.seats) if isinstance(start.seats, list) else start.seats,
        content=content,
        rated=start.rated,
        undo=start.undo,
        turn_seconds=start.turn_seconds,
        bank=start.bank,
    )


def take_step(table: Table, step: Step) -> Change | Refusal:
    if isinstance(step, Wait):
        return table.wait(step.wait)
    return table.play(step.seat, step.command) if isinstance(step, Play) else table.time_out()


def _start(line: Start, games: Mapping[str, AnyGame], content: Any) -> Table | Refusal:
    if line.game not in games:
        return unknown_game(line.game, games)
    try:
        return open_table(games[line.game], line, content)
    except SetupRefused as refused:
        return refused.refusal
