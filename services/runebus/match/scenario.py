"""Scenario files, in JSON Lines: a line with `game` starts a match, and any other is a command."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from runebus.loading.text import FileError, read_text
from runebus.match.table import SetupRefused, Table
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_SEATS
from runebus_contracts.match import Seed
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match_decider import unknown_game

_OBJECT = msgspec.json.Decoder(dict[str, Any])


class Start(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`seats` is a count, or the seats' names as `create_match` takes them."""

    game: str
    seed: Seed = 0
    setup: dict[str, Any] | None = None
    seats: Annotated[int, Meta(ge=0, le=MAX_SEATS)] | list[str] | None = None
    rated: bool = False
    undo: bool = True


class Play(Struct, frozen=True):
    seat: int
    command: dict[str, Any]


def read_scenario(path: Path) -> list[Start | Play]:
    """The whole file is checked before any of it is run."""
    lines: list[Start | Play] = []
    # Not splitlines(), which also splits at characters that a JSON string may hold.
    for number, text in enumerate(read_text(path).split("\n"), 1):
        # Files that were joined with `cat` have a byte order mark in the middle.
        if text := text.removeprefix("\ufeff").strip():
            try:
                lines.append(_read_line(text, is_first=not lines))
            except ValueError as error:
                raise FileError(path, str(error), number) from None
    if not lines:
        raise FileError(path, "the file holds no scenario")
    return lines


def _read_line(text: str, is_first: bool) -> Start | Play:
    fields = decode_bounded(text.encode(), _OBJECT, Code.BAD_COMMAND)
    if isinstance(fields, Refusal):
        raise ValueError(f"{fields.message}. Each line must hold one JSON object")
    if "game" in fields:
        return msgspec.convert(fields, Start)
    if is_first:
        raise ValueError('a scenario begins with a line that has "game"')
    seat = fields.pop("seat", None)
    if type(seat) is not int:
        raise ValueError('a command needs "seat", a whole number counted from 0')
    return Play(seat, fields)


def run_scenario(lines: list[Start | Play], games: Mapping[str, AnyGame]) -> Iterator[dict[str, Any]]:
    """One result for each line. `state` is null while there is no match, after a refused start."""
    table: Table | None = None
    for line in lines:
        if isinstance(line, Start):
            started = _start(line, games)
            table = started if isinstance(started, Table) else None
            outcome = started.changes[0] if isinstance(started, Table) else started
        elif table is None:
            outcome = Refusal(Code.UNKNOWN_MATCH, "the match didn't start")
        else:
            outcome = table.play(line.seat, line.command)
        state = None if table is None else table.state
        if isinstance(outcome, Refusal):
            yield {"ok": False, "error": outcome, "state": state}
        else:
            yield {"ok": True, "events": outcome.events, "state": state}


def _start(line: Start, games: Mapping[str, AnyGame]) -> Table | Refusal:
    if line.game not in games:
        return unknown_game(line.game, games)
    seats = len(line.seats) if isinstance(line.seats, list) else line.seats
    try:
        return Table(
            games[line.game], line.setup, seed=line.seed, seats=seats, rated=line.rated, undo=line.undo
        )
    except SetupRefused as refused:
        return refused.refusal
