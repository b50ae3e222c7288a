"""Finds the streams that may rest and that no commit has listed, since they are from before their kind could.

It looks at each stream once for each version of the kind's rules, when the stream is old enough to be idle.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import structlog

from runebus.archive.archiver.claims import call
from runebus.bus.budget import GUARD
from runebus.bus.streams.reading import DamagedStream, read_entries, read_record
from runebus.bus.worker.cache import LoadedAggregate
from runebus.bus.worker.reading import AggregateReader
from runebus_contracts.archive import RESTING, ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.decider import Decider

PAGE = 200

log = structlog.get_logger()


async def survey(redis: Any, decider: Decider[Any], partition: Partition, idle_until: int) -> bool:
    """Look at the next page of streams. Returns whether there may be more."""
    if (may_rest := decider.lifetime.may_rest) is None:
        return False
    keys, archive = PartitionKeys(partition), ArchiveKeys(partition)
    field = f"surveyed {decider.rules(decider.initial)}"
    # New streams join at the far end, so ranks hold still.
    start = int(await redis.hget(archive.progress, field) or 0)
    end = min(await redis.zcount(keys.streams, "-inf", idle_until), start + PAGE)
    if end <= start:
        return False
    streams = [name.decode() for name in await redis.zrange(keys.streams, start, end - 1)]
    pipeline = redis.pipeline(transaction=False)
    for stream in streams:
        pipeline.exists(keys.stream(stream)).zscore(archive.ended, stream)
    answers = await pipeline.execute()
    for stream, is_in_redis, listed in zip(streams, answers[::2], answers[1::2], strict=True):
        if not is_in_redis or listed is not None:
            continue
        # It stays, and `audit` reports it.
        with suppress(DamagedStream):
            found = await AggregateReader(redis).load(decider, stream)
            if not _may_rest(may_rest, stream, found):
                continue
            async for entry in read_entries(redis, stream, found.version - 1, found.version):
                time = RESTING + read_record(stream, found.version, entry).at
                names = [archive.ended, keys.stream(stream)]
                await call(redis, partition, "rests", names, stream, found.version, time)
    await call(redis, partition, "note", [], field, end)
    return end - start == PAGE


def _may_rest(may_rest: Callable[[Any], bool], stream: str, found: LoadedAggregate[Any]) -> bool:
    """A service's own code, whose fault must not stop the archiver."""
    try:
        return GUARD.run(stream, found.version, "may_rest", None, may_rest, found.state)
    except Exception:
        log.exception("`may_rest` failed, and the stream stays in Redis", stream=stream)
        return False
