"""Brings an archived stream back into Redis, with the outcomes that its retries need."""

import asyncio
from importlib.resources import files
from typing import Any

import msgspec
from redis.asyncio import Redis

from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.functions import Library
from runebus.bus.streams.archived import Tombstone, read_archived, tombstone_place
from runebus.bus.streams.reading import DamagedStream
from runebus.errors import RunebusError
from runebus_contracts.archive import RESTING, ArchiveKeys
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.lifetime import Lifetime

# The longest that an archive which doesn't answer may hold up a batch.
UNARCHIVE_SECONDS = 3

_LIBRARY = Library(files("runebus.bus.worker").joinpath("unarchive.lua").read_text())


class ArchiveAway(DamagedStream):
    """The stream may be sound, and may be read once the archive answers."""


class _Return(msgspec.Struct):
    stream: str
    token: str
    tombstone: str
    records: int
    # To its time in `ended`. None if the kind no longer goes to the archive.
    added_time: int | None
    # So that only what is new is written when it goes again.
    keeps_tombstone: bool
    forgets: bool


async def unarchive(
    redis: Redis, keys: PartitionKeys, lifetime: Lifetime[Any], stream: str, tombstone: bytes
) -> DamagedStream | None:
    try:
        async with asyncio.timeout(UNARCHIVE_SECONDS):
            archived = await read_archived(redis, stream, Tombstone.parse(tombstone))
    except UnreadableFile as damage:
        return DamagedStream(stream, 1, damage)
    except (RunebusError, TimeoutError) as error:
        return ArchiveAway(stream, 1, str(error) or "the archive doesn't answer")
    archive, rests = ArchiveKeys(keys), lifetime.may_rest is not None
    names = [archive.progress, archive.tombstones, archive.ended, keys.commands]
    names += [key(stream) for key in (keys.stream, keys.seen, keys.snapshot, archive.senders)]
    back = _Return(
        stream,
        tombstone_place(stream)[1],
        tombstone.decode(),
        len(archived.entries),
        added_time=RESTING if rests else 0 if lifetime.has_ended else None,
        keeps_tombstone=rests,
        forgets=lifetime.outcome_seconds is not None,
    )
    records = [fields[b"json"] for _, fields in archived.entries]
    outcomes = [word for pair in archived.outcomes.items() for word in pair]
    await _LIBRARY.call(
        redis, "unarchive", names, msgspec.msgpack.encode(back), archived.snapshot, *records, *outcomes
    )
    return None
