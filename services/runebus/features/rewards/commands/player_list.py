"""A list of players in a file: one on each line, or a column of a table that a spreadsheet saved."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from runebus.extension.cli import FileError, read_text
from runebus.features.rewards.gifts import MAX_PLAYERS

MAX_TITLE_LINES = 20

_DELIMITERS = ",;\t|"
# The first of these that a table has is its column of players.
_HEADINGS = ("actor", "player", "playerid", "account", "username", "playername", "name", "user", "id")


class Entry(NamedTuple):
    line: int
    text: str


class PlayerList(NamedTuple):
    """`passed_over` has the heading and what stands above it. If one names a player, it is no heading."""

    entries: list[Entry]
    passed_over: list[Entry]


def read_player_list(path: Path, column: str | None = None) -> PlayerList:
    """`column` is a heading, or a number from 1 for a file that has no headings."""
    lines = read_text(path).split("\n")
    try:
        found = (
            _numbered(lines, path, int(column)) if column and column.isdecimal() else _headed(lines, column)
        )
        if found is None and column:
            raise FileError(path, f"no column has the heading {column[:64]!r}")
        found = found or PlayerList(list(_whole_lines(lines)), [])
    except csv.Error as error:
        raise FileError(path, f"this can't be read as a table: {error}") from None
    if not found.entries:
        raise FileError(path, "it lists no player")
    if len(found.entries) > MAX_PLAYERS:
        raise FileError(path, f"a list has at most {MAX_PLAYERS:,} players")
    return found


def _headed(lines: list[str], column: str | None) -> PlayerList | None:
    wanted = [_plain(column)] if column else [*_HEADINGS, *(each + "s" for each in _HEADINGS)]
    for number, line in enumerate(lines[:MAX_TITLE_LINES]):
        delimiter = _delimiter(line)
        headings = _cells(line, delimiter)
        plain = list(map(_plain, headings))
        if (place := next((plain.index(each) for each in wanted if each in plain), None)) is not None:
            above = [*_whole_lines(lines[:number]), Entry(number + 1, headings[place])]
            below = (
                _column(lines, number + 1, delimiter, place)
                if len(headings) > 1
                else _whole_lines(lines, number + 1)
            )
            # Two exports that were joined have the heading twice.
            return PlayerList(
                [each for each in below if each.text != headings[place]], [] if column else above
            )
    return None


def _numbered(lines: list[str], path: Path, number: int) -> PlayerList:
    if number < 1:
        raise FileError(path, "columns are numbered from 1")
    rows = [line for line in lines if line.strip()]
    if number == 1 and any(len(_cells(row, _delimiter(row))) == 1 for row in rows):
        return PlayerList(list(_whole_lines(lines)), [])
    first = rows[0] if rows else ""
    return PlayerList(list(_column(lines, 0, _delimiter(first), number - 1)), [])


def _column(lines: list[str], start: int, delimiter: str, place: int) -> Iterator[Entry]:
    """A row that has other cells and no player is kept, so that it is reported and not lost."""
    rows = csv.reader((line + "\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True)
    for row in rows:
        if any(cell.strip() for cell in row):
            yield Entry(start + rows.line_num, row[place].strip() if place < len(row) else "")


def _whole_lines(lines: list[str], start: int = 0) -> Iterator[Entry]:
    """A name may have a comma in it. A spreadsheet may quote it, and add empty cells."""
    for number, line in enumerate(lines[start:], start + 1):
        if cells := list(filter(None, _cells(line, _delimiter(line)))):
            yield Entry(number, cells[0] if len(cells) == 1 else line.strip())


def _delimiter(line: str) -> str:
    return max(_DELIMITERS, key=lambda each: len(_cells(line, each)))


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading.casefold())
