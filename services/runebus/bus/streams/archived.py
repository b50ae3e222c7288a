"""The archive's two kinds of file, and reading them. The archive service writes them."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import NamedTuple, Self

from msgspec import Struct
from redis.asyncio import Redis

from runebus.archive.storage import MissingFile, Storage, StoredFile
from runebus.archive.storage.location import archive_of
from runebus.archive.storage.sealed import UnreadableFile, fingerprint, read_seal
from runebus.store.connection import Entry
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition, partition_of

SEGMENT, STREAM = "log", "stream"
LOG_FOLDER, STREAMS_FOLDER = "log", "streams"
# A larger stream is unpacked on a thread, so that it holds up nobody else.
LARGE_BYTES = 32 * 1024

_TABLE_FILE = re.compile(r"analytics/v\d+/([\w-][\w.-]*/){1,2}[\w-]+\.(parquet|goal|edition)", re.ASCII)


class Segment(Struct, frozen=True):
    """A piece of a log: each entry after the id `after`, up to its last."""

    after: str
    entries: list[Entry]


class ArchivedStream(Struct, frozen=True, omit_defaults=True):
    """What Redis held of an aggregate, or a piece of that. Many lie end to end in one pack, each sealed."""

    stream: str
    entries: list[Entry]
    outcomes: dict[bytes, bytes]
    snapshot: bytes = b""


class Piece(NamedTuple):
    """Where a stream's records lie, from the end of the piece before up to `version`."""

    version: int
    pack: str
    offset: int
    size: int


class Tombstone(NamedTuple):
    """What Redis keeps of an archived stream. One that has come back and gone again may be in pieces."""

    pieces: tuple[Piece, ...]

    @property
    def version(self) -> int:
        return self.pieces[-1].version

    @property
    def packs(self) -> set[str]:
        return {piece.pack for piece in self.pieces}

    def __str__(self) -> str:
        return ",".join(" ".join(map(str, piece)) for piece in self.pieces)

    @classmethod
    def parse(cls, stored: bytes) -> Self:
        try:
            words = [piece.split(" ") for piece in stored.decode().split(",")]
            return cls(tuple(Piece(int(last), pack, int(at), int(size)) for last, pack, at, size in words))
        except ValueError:
            raise UnreadableFile(f"the tombstone {stored[:100]!r} is damaged") from None


def tombstone_place(stream: str) -> tuple[str, str]:
    """The hash and the field. The field is the token alone, since the hash is the partition's."""
    return ArchiveKeys(partition_of(stream)).tombstones, stream.rpartition(".")[2]


def segment_name(partition: Partition | str, last: str, mark: str) -> str:
    return f"{LOG_FOLDER}/{partition}/{last}.{mark}.seal"


def pack_name(partition: Partition | str, mark: str) -> str:
    return f"{STREAMS_FOLDER}/{partition}/{mark}.seal"


def mark_of(name: str) -> str:
    """The fingerprint in a segment's or a pack's name."""
    return name.replace("/", ".").split(".")[-2]


async def table_files(storage: Storage) -> list[StoredFile]:
    """The analysts' tables, of every edition and format, and nothing else that has been put among them."""
    with suppress(MissingFile):
        return [file for file in await storage.files("analytics") if _TABLE_FILE.fullmatch(file.name)]
    return []


async def read_whole(storage: Storage, name: str) -> bytes:
    """A segment or a pack, checked against the fingerprint in its name."""
    data = await _read(storage, name)
    if fingerprint(data) != mark_of(name):
        raise UnreadableFile(f"{storage.path(name)} is damaged: its checksum is wrong")
    return data


async def read_segment(redis: Redis, name: str) -> Segment:
    storage = await archive_of(redis)
    data = BytesIO(await read_whole(storage, name))
    return await asyncio.to_thread(read_seal, data, storage.path(name), SEGMENT, Segment)


async def read_archived(redis: Redis, stream: str, tombstone: Tombstone) -> ArchivedStream:
    pieces = await read_pieces(redis, stream, tombstone)
    entries = [entry for piece in pieces for entry in piece.entries]
    outcomes = {sender: outcome for piece in pieces for sender, outcome in piece.outcomes.items()}
    return ArchivedStream(stream, entries, outcomes, pieces[-1].snapshot)


async def read_pieces(redis: Redis, stream: str, tombstone: Tombstone) -> list[ArchivedStream]:
    storage, pieces = await archive_of(redis), tombstone.pieces
    starts = (0, *(piece.version for piece in pieces))
    return await asyncio.gather(*map(partial(_read_piece, storage, stream), starts, pieces))


async def _read_piece(storage: Storage, stream: str, after: int, piece: Piece) -> ArchivedStream:
    """Reads only the piece's own bytes of its pack."""
    name = pack_name(partition_of(stream), piece.pack)
    data = BytesIO(await _read(storage, name, piece.offset, piece.offset + piece.size))
    unseal = partial(read_seal, data, storage.path(name), STREAM, ArchivedStream)
    found = await asyncio.to_thread(unseal) if piece.size > LARGE_BYTES else unseal()
    if found.stream != stream or after + len(found.entries) != piece.version:
        raise UnreadableFile(f"{storage.path(name)} is damaged: it has {found.stream} in this one's place")
    return found


async def _read(storage: Storage, name: str, start: int | None = None, end: int | None = None) -> bytes:
    try:
        return await storage.read(name, start, end)
    except MissingFile as error:
        raise UnreadableFile(str(error)) from None
