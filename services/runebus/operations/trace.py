"""One command's consequences across the services: every record that shares its correlation."""

import re
from collections.abc import AsyncIterator, Callable

import msgspec
from redis.asyncio import Redis

from runebus.bus.leases.registry import registered_kinds
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.log import read_log
from runebus.bus.streams.reading import read_entries, stream_version
from runebus_contracts.ids import STREAM
from runebus_contracts.record import Record, decode_record

MAX_RECORDS = 10_000

_RECORD = msgspec.json.Decoder(Record)
_VERSION = re.compile(rf"({STREAM})@([1-9][0-9]{{0,8}})")
# Partitions on different servers stamp their commands by different clocks.
_CLOCK_SKEW_MS = 60_000


async def trace(redis: Redis, name: str, progress: Callable[[int], None] = lambda read: None) -> list[Record]:
    """`name` is a command id, a correlation, `<stream>@<version>`, or a stream for its latest version.

    `progress` is told the records read.
    A command id is unique only for its actor and stream, so it may name several commands.
    """
    search = _Search(redis, progress)
    if record := await _record_at(redis, name) or await _latest_of(redis, name):
        correlations = {record.correlation}
    else:
        named = [
            record
            async for record in search.mentioning({name}, since=0)
            if name in (record.id, record.correlation)
        ]
        correlations = {record.correlation for record in named}
    if not correlations:
        return []
    # Nothing follows from a command before it was sent.
    roots = [await _record_at(redis, correlation) for correlation in correlations]
    since = min(root.at - _CLOCK_SKEW_MS if root else 0 for root in roots)
    found = [
        record
        async for record in search.mentioning(correlations, since)
        if record.correlation in correlations
    ]
    return sorted(found, key=lambda record: (record.at, record.correlation != record.cause()))


async def _record_at(redis: Redis, name: str) -> Record | None:
    if found := _VERSION.fullmatch(name):
        version = int(found[2])
        async for _, fields in read_entries(redis, found[1], version - 1, version):
            return decode_record(fields[b"json"], _RECORD)
    return None


async def _latest_of(redis: Redis, name: str) -> Record | None:
    if not re.fullmatch(STREAM, name):
        return None
    return await _record_at(redis, f"{name}@{await stream_version(redis, name)}")


class _Search:
    def __init__(self, redis: Redis, progress: Callable[[int], None]) -> None:
        self._redis = redis
        self._progress = progress
        self._read = 0

    async def mentioning(self, names: set[str], since: int) -> AsyncIterator[Record]:
        """The records whose JSON holds any of these strings. Most are passed over without being decoded."""
        needles, found = [msgspec.json.encode(name) for name in names], 0
        for kind in await registered_kinds(self._redis):
            for partition in await partitions_of(self._redis, kind):
                async for _, fields in read_log(self._redis, partition, f"{max(since, 0)}-0"):
                    self._read += 1
                    if self._read % 1_000 == 0:
                        self._progress(self._read)
                    if any(needle in fields[b"json"] for needle in needles):
                        yield decode_record(fields[b"json"], _RECORD)
                        if (found := found + 1) == MAX_RECORDS:
                            return
