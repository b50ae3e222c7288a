"""Moves streams that have ended to the archive, many to a file, and leaves a tombstone for each."""

import asyncio
from collections.abc import Sequence
from typing import Any

import structlog
from redis.asyncio import Redis

from runebus.archive.archiver.claims import FileClaim
from runebus.archive.storage.sealed import TooLarge, fingerprint, seal
from runebus.bus.job import Bus
from runebus.bus.streams.archived import STREAM, ArchivedStream, Tombstone, pack_name
from runebus.store.connection import order_of, read_range, scan_entries
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

PACK_STREAMS = 500
PACK_BYTES = 8 * 2**20
STREAMS_PER_READ = 20
PAGE = 200

log = structlog.get_logger()


async def archive_streams(bus: Bus, partition: Partition) -> int:
    """Retire one pack of the streams whose last commands the log's floor has reached. Returns how many."""
    redis, keys, archive = bus.redis, PartitionKeys(partition), ArchiveKeys(partition)
    due = await _due(redis, partition)
    if not due or (turn := await FileClaim.take(bus, partition)) is None:
        return 0
    copies: list[tuple[str, int, int, bytes]] = []
    names = list(due)
    for start in range(0, len(names), STREAMS_PER_READ):
        wanted = names[start : start + STREAMS_PER_READ]
        sealed = await asyncio.to_thread(_seal_all, await _read(redis, keys, wanted))
        copies += sealed
        for stream in set(wanted) - {stream for stream, *_ in sealed}:
            await _leave_in_redis(redis, archive, stream)
        if sum(len(data) for *_, data in copies) >= PACK_BYTES:
            break
    if not copies:
        return 0

    pack = turn.sign(b"".join(data for *_, data in copies))
    mark, offset = fingerprint(pack), 0
    await turn.store(pack_name(partition, mark), pack)
    declared = [archive.ended, archive.tombstones]
    arguments: list[str | int] = []
    for stream, records, outcomes, data in copies:
        declared += [keys.stream(stream), keys.seen(stream), keys.snapshot(stream), archive.senders(stream)]
        arguments += [
            stream,
            due[stream],
            records,
            outcomes,
            str(Tombstone(records, mark, offset, len(data))),
        ]
        offset += len(data)
    return await turn.commit("retire", declared, *arguments)


async def _due(redis: Redis, partition: Partition) -> dict[str, int]:
    """The floor is behind the retention time and every reader, so a stream needs no other test."""
    archive = ArchiveKeys(partition)
    floor: Any = await redis.hget(archive.progress, "floor")
    if floor is None:
        return {}
    until = order_of(floor)[0]
    if await read_range(redis, PartitionKeys(partition).log, f"({floor.decode()}", str(until), 1):
        until -= 1
    due: Any = await redis.zrangebyscore(archive.ended, "-inf", until, 0, PACK_STREAMS, withscores=True)
    return {stream.decode(): int(at) for stream, at in due}


async def _read(redis: Redis, keys: PartitionKeys, streams: Sequence[str]) -> list[ArchivedStream]:
    """Those of `streams` that are whole, and so can be put back exactly as they are."""
    pipeline: Any = redis.pipeline(transaction=False)
    for stream in streams:
        pipeline.xrange(keys.stream(stream), count=PAGE).hgetall(keys.seen(stream))
    answers: list[Any] = await pipeline.execute(raise_on_error=False)
    found = []
    for stream, entries, outcomes in zip(streams, answers[::2], answers[1::2], strict=True):
        if isinstance(entries, Exception) or isinstance(outcomes, Exception):
            continue
        if len(entries) == PAGE:
            rest = scan_entries(redis, keys.stream(stream), f"({entries[-1][0].decode()}")
            entries += [entry async for entry in rest]
        if entries and all(
            entry == b"%d-0" % version and b"json" in fields
            for version, (entry, fields) in enumerate(entries, 1)
        ):
            found.append(ArchivedStream(stream, entries, outcomes))
    return found


def _seal_all(streams: Sequence[ArchivedStream]) -> list[tuple[str, int, int, bytes]]:
    sealed = []
    for each in streams:
        try:
            sealed.append((each.stream, len(each.entries), len(each.outcomes), seal(STREAM, each)))
        except TooLarge:
            continue
    return sealed


async def _leave_in_redis(redis: Redis, archive: ArchiveKeys, stream: str) -> None:
    """It must not hold up the streams behind it. Its next command makes it due again."""
    if await redis.zrem(archive.ended, stream):
        log.error("a stream is damaged or too large, and stays in Redis", stream=stream)
