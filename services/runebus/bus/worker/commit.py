"""One batch, one commit: what a worker has decided, and the single call that stores it."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple
from redis.asyncio import Redis

from runebus.bus.cursor import CommitConflict
from runebus.bus.functions import Library
from runebus.store.topology.fence import absent_key
from runebus_contracts import limits
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.keys import PartitionKeys

# In place of a time, to clear the one that is stored.
NEVER = "none"

_pack = msgspec.msgpack.Encoder().encode


# These three go to functions.lua. Their payloads are `str`, because Lua's MessagePack has no binary type,
# and their keys are indexes into the call's KEYS.


class CommitRow(Struct, gc=False):
    """One command entry's record. With `seen_key` the sender is looked up; with `outcome`, remembered too."""

    entry: str
    stream: str
    types: str
    record: str
    reply_key: int | None = None
    seen_key: int | None = None
    sender: str | None = None
    outcome: str | None = None
    stream_key: int | None = None
    version: int | None = None


class Touched(Struct, gc=False):
    """A stream that the batch has an outcome for, with its version before and after the batch."""

    stream: str
    stream_key: int
    seen_key: int
    before: int
    after: int
    at: int
    snapshot_key: int | None = None
    snapshot: str | None = None
    # Its new time, NEVER, or None to leave it as it is.
    alarm: str | None = None
    # Likewise, the time from which a stream that has ended waits for the archive.
    ended: str | None = None
    # With this key, the outcomes from before that time are forgotten.
    senders_key: int | None = None
    forget_before: str | None = None
    # Whether it was read from the store for this batch. The token shows only that the cache is current.
    loaded: bool = False


class NewDeadLetter(Struct, array_like=True):
    entry: str
    stream: str
    envelope: str
    error: str


class Commit:
    def __init__(self, keys: PartitionKeys, archive_keys: ArchiveKeys) -> None:
        self.keys = [keys.position, keys.commands, keys.log, keys.dead_letters, keys.streams, keys.alarms]
        # With a key that is never there, a cluster refuses the call whole while the slot moves key by key.
        self.keys += [archive_keys.ended, absent_key(keys.log), keys.feeds]
        self.rows: list[CommitRow] = []
        self.touched: dict[str, Touched] = {}
        self.dead_letters: list[NewDeadLetter] = []
        self.next_token = secrets.token_hex(8)

    def declare(self, key: str) -> int:
        """Add a key to the call, since a cluster must know them all, and return its index in Lua."""
        self.keys.append(key)
        return len(self.keys)

    def mark_loaded(self, streams: Iterable[str]) -> None:
        """A load may have seen a rival's commit, and a rollback of that commit restores our token."""
        for stream in streams:
            if (touched := self.touched.get(stream)) is not None:
                touched.loaded = True

    async def store(self, redis: Redis, library: Library, token: str) -> dict[tuple[str, str], str]:
        """Commit, and return nothing; or write nothing, and return the first outcomes of any retries."""
        answer: list[Any] = await library.call(
            redis,
            "commit",
            self.keys,
            token,
            self.next_token,
            _pack(
                (_columns(CommitRow, self.rows), _columns(Touched, self.touched.values()), self.dead_letters)
            ),
            limits.REPLY_ENTRIES,
            limits.REPLY_SECONDS,
            limits.UNBORN_STREAM_SECONDS,
        )
        if answer[0] == b"conflict":
            raise CommitConflict(answer[1].decode())
        seen = answer[1] if answer[0] == b"seen" else ()
        return {(stream.decode(), sender.decode()): outcome.decode() for stream, sender, outcome in seen}


def _columns(shape: type[Struct], items: Iterable[Struct]) -> dict[str, Sequence[Any]]:
    """Lua unpacks a few long tables in a quarter of the time that a short one for each item takes.

    Counting the work here too, that halves the cost of sending a batch.
    """
    names = shape.__struct_fields__
    columns = list(zip(*map(astuple, items), strict=True)) or [()] * len(names)
    required = len(names) - len(shape.__struct_defaults__)
    # An optional field that is set is never 0 or empty, so a column with none set can go unsent.
    columns[required:] = [column if any(column) else () for column in columns[required:]]
    return dict(zip(names, columns, strict=True))
