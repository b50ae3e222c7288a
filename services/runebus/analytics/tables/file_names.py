"""A file's name says which stretch of a log it holds, and a cover reads each entry from just one file.

Files may overlap in any way, so rival writers, a repeat after a kill and compaction need no lock.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

from runebus.archive.storage import MissingFile, Storage
from runebus.host.core_rows import FORMAT
from runebus.store.connection import order_of
from runebus_contracts.ids import Partition

FOLDER = f"analytics/v{FORMAT}"

_SERIES = r"([a-z_]+)\.(\d+)(?:\.([0-9a-z_]+))?"
_PART = re.compile(rf"{_SERIES}/(\d+-\d+)_(\d+-\d+)_([0-9a-f]+)_(\d+)_[0-9a-f]+\.parquet")
_GOAL = re.compile(rf"{_SERIES}/(\d+-\d+)\.goal")


class Position(NamedTuple):
    """A log entry's id."""

    ms: int
    sequence: int

    @classmethod
    def of(cls, entry: str | bytes) -> Self:
        return cls(*order_of(entry))

    def __str__(self) -> str:
        return f"{self.ms}-{self.sequence}"


START = Position(0, 0)


class Series(NamedTuple):
    """The files that hold one group of tables' rows from one log. They have a folder of this name."""

    log: Partition
    tag: str = ""

    def __str__(self) -> str:
        return f"{self.log}.{self.tag}" if self.tag else str(self.log)


class TableFile(NamedTuple):
    """Every row of the entries after `after`, up to `last`. `digest` is of that last entry's record."""

    name: str
    size: int
    after: Position
    last: Position
    digest: str
    written: int

    def preference(self) -> tuple[int, int, Position, str]:
        """Of two files, one that holds all of the other sorts first."""
        return -self.last.ms, -self.last.sequence, self.after, self.name


class FileSlice(NamedTuple):
    """The rows of `part` that come after `after`."""

    part: TableFile
    after: Position


class Listing(NamedTuple):
    """An edition's files. A series is whole once its parts reach its goals."""

    parts: defaultdict[Series, list[TableFile]]
    goals: defaultdict[Series, list[Position]]

    def has_begun(self, series: Series) -> bool:
        return bool(self.parts.get(series) or self.goals.get(series))


def part_name(
    folder: str, series: Series, after: Position, last: Position, digest: str, now: int, unique: str
) -> str:
    """With `unique` no name is used twice, so a file never changes under a reader."""
    return f"{folder}/{series}/{after}_{last}_{digest}_{now}_{unique}.parquet"


def goal_name(folder: str, series: Series, goal: Position) -> str:
    return f"{folder}/{series}/{goal}.goal"


async def list_folder(storage: Storage, folder: str, series: Series | None = None) -> Listing:
    listing = Listing(defaultdict(list), defaultdict(list))
    with suppress(MissingFile):
        for name, size in await storage.files(f"{folder}/{series}" if series else folder):
            if found := _PART.fullmatch(name, len(folder) + 1):
                kind, number, tag, after, last, digest, written = found.groups()
                part = TableFile(name, size, Position.of(after), Position.of(last), digest, int(written))
                listing.parts[Series(Partition(kind, int(number)), tag or "")].append(part)
            elif found := _GOAL.fullmatch(name, len(folder) + 1):
                kind, number, tag, goal = found.groups()
                listing.goals[Series(Partition(kind, int(number)), tag or "")].append(Position.of(goal))
    return listing


def cover(parts: Iterable[TableFile]) -> list[FileSlice]:
    """The fewest files that hold the log from its start, for as far as there is no gap."""
    waiting = sorted(parts, key=lambda part: part.after, reverse=True)
    pieces: list[FileSlice] = []
    reached = START
    while True:
        in_reach = []
        while waiting and waiting[-1].after <= reached:
            in_reach.append(waiting.pop())
        best = min(in_reach, key=TableFile.preference, default=None)
        if best is None or best.last <= reached:
            return pieces
        pieces.append(FileSlice(best, reached))
        reached = best.last


def end_of(pieces: list[FileSlice]) -> Position:
    return pieces[-1].part.last if pieces else START
