"""A backup file is a row of sealed parts. Keys are kept by value, so any Redis or Valkey can take them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, Literal

from msgspec import Struct

from runebus.archive.storage.sealed import UnreadableFile, read_seal, seal
from runebus.errors import RunebusError

WHAT = "backup"

KeyType = Literal["none", "string", "hash", "set", "zset", "list", "stream"]


class Copy(Struct, array_like=True):
    """A page of one key. Copies apply in order, and one that `replaces` empties the key first.

    `items` are the arguments that add the page: one flat list, or for a stream a list for each entry.
    """

    key: bytes
    type: KeyType
    replaces: bool
    items: list[Any]
    ttl_ms: int = -1
    # For a stream: its oldest entry by now, and where each consumer group is to go on from.
    oldest: bytes | None = None
    groups: dict[bytes, bytes] = {}


class Keys(Struct, tag="keys"):
    copies: list[Copy]


class File(Struct, tag="file"):
    name: str
    data: bytes


class BackupSummary(Struct, tag="end", tag_field="type"):
    """The last part. `at` is the cut's time in ms since 1970, and writes waited `paused_ms` for it."""

    at: int
    keys: int
    files: int
    paused_ms: int


class BackupPart(Struct):
    """With `backup` and `number`, no part can be lost, repeated or swapped unnoticed."""

    backup: str
    number: int
    holds: Keys | File | BackupSummary


class PartWriter:
    def __init__(self, file: BinaryIO, backup: str) -> None:
        self._file = file
        self._backup = backup
        self._count = 0

    def add(self, holds: Keys | File | BackupSummary) -> None:
        self._file.write(seal(WHAT, BackupPart(self._backup, self._count, holds)))
        self._count += 1


def read_parts(path: Path) -> Iterator[tuple[BackupPart, int]]:
    """Each part, and how many bytes have been read. It raises unless the file is whole to its last byte."""
    try:
        with path.open("rb") as file:
            part = first = read_seal(file, str(path), WHAT, BackupPart)
            number = 0
            while (part.backup, part.number) == (first.backup, number):
                is_last = isinstance(part.holds, BackupSummary)
                if is_last and file.read(1):
                    raise UnreadableFile(f"{path} is damaged: it goes on after its end")
                yield part, file.tell()
                if is_last:
                    return
                part, number = read_seal(file, str(path), WHAT, BackupPart), number + 1
            raise UnreadableFile(f"{path} is damaged: its part {number} is missing")
    except OSError as error:
        raise RunebusError(f"can't read {path}: {error.strerror}") from None
