"""Finds the matches that haven't ended, without reading those that were looked at before.

Each partition has a hash of the matches that were live at the last look, and of how far that look got. The
commit doesn't keep it, so a move costs nothing more, and workers of any release may share the store.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from redis.asyncio import Redis
from redis.exceptions import OutOfMemoryError

from runebus.bus.partitions import partitions_of
from runebus.store.topology import unconfirmed
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import KIND

PAGE = 1_000

# The field with the time at which the newest match that was looked at began.
_SINCE = "since"


class Unfinished(NamedTuple):
    """`rules` are those that it began under."""

    stream: str
    game: str
    rules: int


class _Created(msgspec.Struct):
    game: str
    rules: int


class _FirstRecord(msgspec.Struct):
    """Only what every release writes."""

    events: list[msgspec.Raw]


async def unfinished_matches(redis: Redis) -> list[Unfinished]:
    redis = unconfirmed(redis)
    partitions = await partitions_of(redis, KIND)
    return [match for each in partitions for match in await _look(redis, each)]


async def _look(redis: Any, partition: Partition) -> list[Unfinished]:
    keys = PartitionKeys(partition)
    known = {name.decode(): value.decode() async for name, value in redis.hscan_iter(keys.live, count=PAGE)}
    since = known.pop(_SINCE, "0")
    names, live = list(known), dict[str, str]()
    for start in range(0, len(names), PAGE):
        page = names[start : start + PAGE]
        running = await _not_ended(redis, keys, page)
        live |= {stream: known[stream] for stream in running}
        if ended := set(page).difference(running):
            await redis.hdel(keys.live, *ended)

    # New streams join at the far end, so ranks hold still. More may have begun in the millisecond `since`.
    start = await redis.zcount(keys.streams, "-inf", f"({since}")
    has_room = True
    while begun := await redis.zrange(keys.streams, start, start + PAGE - 1, withscores=True):
        unseen = [name.decode() for name, _ in begun if name.decode() not in live]
        found = await _openings(redis, keys, await _not_ended(redis, keys, unseen))
        live |= found
        if has_room and ((newest := str(int(begun[-1][1]))) != since or found):
            try:
                await redis.hset(keys.live, mapping={**found, _SINCE: newest})
            except OutOfMemoryError:
                has_room = False  # A full store must start too, or nothing could empty it.
        start += len(begun)
    return [Unfinished(stream, facts.split()[0], int(facts.split()[1])) for stream, facts in live.items()]


async def _not_ended(redis: Any, keys: PartitionKeys, streams: list[str]) -> list[str]:
    """In this order, since a match is listed as ended until it has its tombstone."""
    archive = ArchiveKeys(keys)
    ended = await redis.zmscore(archive.ended, streams) if streams else []
    streams = [stream for stream, at in zip(streams, ended, strict=True) if at is None]
    tokens = [stream.rpartition(".")[2] for stream in streams]
    tombstones = await redis.hmget(archive.tombstones, tokens) if streams else []
    return [stream for stream, tombstone in zip(streams, tombstones, strict=True) if tombstone is None]


async def _openings(redis: Any, keys: PartitionKeys, streams: list[str]) -> dict[str, str]:
    """Each one's game and rules. A match that is damaged is left to `audit`."""
    pipeline = redis.pipeline(transaction=False)
    for stream in streams:
        pipeline.xrange(keys.stream(stream), count=1)
    found = {}
    for stream, entries in zip(streams, await pipeline.execute(raise_on_error=False), strict=True):
        with suppress(LookupError, TypeError, ValueError):
            record = msgspec.json.decode(entries[0][1][b"json"], type=_FirstRecord)
            created = msgspec.json.decode(record.events[0], type=_Created)
            found[stream] = f"{created.game} {created.rules}"
    return found
