"""Moves streams that have ended or are idle to the archive, many to a file, and leaves their tombstones."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import structlog
from redis.asyncio import Redis

from runebus.archive.archiver.claims import FileClaim
from runebus.archive.archiver.pieces import split
from runebus.archive.storage.sealed import TooLarge, fingerprint, seal
from runebus.bus.job import Bus
from runebus.bus.streams.archived import STREAM, ArchivedStream, Piece, Tombstone, pack_name, tombstone_place
from runebus.store.connection import order_of, read_range, scan_entries
from runebus_contracts.archive import RESTING, ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

PACK_STREAMS = 500
PACK_BYTES = 8 * 2**20
STREAMS_PER_READ = 20
PAGE = 200
# A stream comes back in one call, which holds Redis up. So one with more commands doesn't rest.
MAX_RESTING_COMMANDS = 20_000

log = structlog.get_logger()


class _Copy(NamedTuple):
    """`data` is the sealed piece that follows the `kept` ones. The counts are of the whole stream."""

    stream: str
    records: int
    outcomes: int
    kept: tuple[Piece, ...]
    data: bytes


async def archive_streams(bus: Bus, partition: Partition, idle_until: int = 0) -> int:
    """Retire one pack of the streams whose last commands the log's floor has reached. Returns how many.

    One that only rests must also have had no command after the time `idle_until`.
    """
    redis, keys, archive = bus.redis, PartitionKeys(partition), ArchiveKeys(partition)
    due = await _due(redis, partition, idle_until)
    if not due or (turn := await FileClaim.take(bus, partition)) is None:
        return 0
    copies: list[_Copy] = []
    names = list(due)
    for start in range(0, len(names), STREAMS_PER_READ):
        wanted = names[start : start + STREAMS_PER_READ]
        copied = await _copy(redis, await _read(redis, keys, wanted, due))
        copies += copied
        for stream in set(wanted) - {each.stream for each in copied}:
            await _leave_in_redis(redis, archive, stream)
        if sum(len(each.data) for each in copies) >= PACK_BYTES:
            break
    if not copies:
        return 0

    pack = turn.sign(b"".join(each.data for each in copies))
    mark, offset = fingerprint(pack), 0
    await turn.store(pack_name(partition, mark), pack)
    declared = [archive.ended, archive.tombstones]
    arguments: list[str | int] = []
    for stream, records, outcomes, kept, data in copies:
        declared += [keys.stream(stream), keys.seen(stream), keys.snapshot(stream), archive.senders(stream)]
        tombstone = Tombstone((*kept, Piece(records, mark, offset, len(data))))
        arguments += [stream, due[stream], records, outcomes, str(tombstone)]
        offset += len(data)
    return await turn.commit("retire", declared, *arguments)


async def _due(redis: Any, partition: Partition, idle_until: int) -> dict[str, int]:
    """The floor is behind the retention time and every reader, so a stream needs no other test."""
    archive = ArchiveKeys(partition)
    floor = await redis.hget(archive.progress, "floor")
    if floor is None:
        return {}
    until = order_of(floor)[0]
    if await read_range(redis, PartitionKeys(partition).log, f"({floor.decode()}", str(until), 1):
        until -= 1
    between = partial(redis.zrangebyscore, archive.ended, start=0, withscores=True)
    due = await between("-inf", until, num=PACK_STREAMS)
    resting = await between(RESTING, RESTING + min(until, idle_until), num=PACK_STREAMS - len(due))
    due += await _short_enough(redis, partition, resting)
    return {stream.decode(): int(at) for stream, at in due}


async def _short_enough(redis: Any, partition: Partition, resting: list[Any]) -> list[Any]:
    keys, pipeline = PartitionKeys(partition), redis.pipeline(transaction=False)
    for stream, _ in resting:
        pipeline.xlen(keys.stream(stream.decode())).hlen(keys.seen(stream.decode()))
    # What holds another type is reported when it is read.
    counts = [
        count if isinstance(count, int) else 0 for count in await pipeline.execute(raise_on_error=False)
    ]
    short = []
    for each, records, outcomes in zip(resting, counts[::2], counts[1::2], strict=True):
        if max(records, outcomes) <= MAX_RESTING_COMMANDS:
            short.append(each)
        else:
            await redis.zrem(ArchiveKeys(partition).ended, each[0])
    return short


async def _read(
    redis: Redis, keys: PartitionKeys, streams: Sequence[str], due: Mapping[str, int]
) -> list[tuple[ArchivedStream, bytes | None]]:
    """Those of `streams` that are whole, and so can be put back exactly as they are, with any tombstone."""
    pipeline: Any = redis.pipeline(transaction=False)
    for stream in streams:
        pipeline.xrange(keys.stream(stream), count=PAGE).hgetall(keys.seen(stream))
        pipeline.get(keys.snapshot(stream)).hget(*tombstone_place(stream))
    answers: list[Any] = await pipeline.execute(raise_on_error=False)
    found = []
    for number, stream in enumerate(streams):
        entries, outcomes, snapshot, tombstone = answers[number * 4 : number * 4 + 4]
        if any(isinstance(answer, Exception) for answer in (entries, outcomes, tombstone)):
            continue
        if len(entries) == PAGE:
            rest = scan_entries(redis, keys.stream(stream), f"({entries[-1][0].decode()}")
            entries += [entry async for entry in rest]
        if due[stream] < RESTING or not isinstance(snapshot, bytes):
            snapshot = b""
        if entries and all(
            entry == b"%d-0" % version and b"json" in fields
            for version, (entry, fields) in enumerate(entries, 1)
        ):
            found.append((ArchivedStream(stream, entries, outcomes, snapshot), tombstone))
    return found


async def _copy(redis: Redis, streams: Sequence[tuple[ArchivedStream, bytes | None]]) -> list[_Copy]:
    splits = await asyncio.gather(*(split(redis, whole, tombstone) for whole, tombstone in streams))

    def seal_all() -> list[_Copy]:
        copies = []
        for (whole, _), (kept, rest) in zip(streams, splits, strict=True):
            try:
                data = seal(STREAM, rest)
            except TooLarge:
                continue
            copies.append(_Copy(whole.stream, len(whole.entries), len(whole.outcomes), kept, data))
        return copies

    return await asyncio.to_thread(seal_all)


async def _leave_in_redis(redis: Redis, archive: ArchiveKeys, stream: str) -> None:
    """It must not hold up the streams behind it. Its next command makes it due again."""
    if await redis.zrem(archive.ended, stream):
        log.error("a stream is damaged or too large, and stays in Redis", stream=stream)
