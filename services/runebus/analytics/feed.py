"""The logs as analysts get them: each record through the screen, as it comes."""

import asyncio
import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec
import structlog
from cachetools import FIFOCache
from redis.asyncio import Redis

from runebus.analytics.screening import SafeRecord, Screen
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.following import follow_log
from runebus.bus.streams.log import read_log
from runebus.bus.streams.reading import DamagedStream, read_entries, read_record
from runebus.errors import RunebusError
from runebus.host.deployment import Deployment
from runebus.store.connection import BLOCK_MS, CONNECTION_ERRORS, Entry, id_before
from runebus.store.retries import retry
from runebus.tasks import cancel_all
from runebus_contracts import match
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import StoredRecord, decode_record
from runebus_domain.kernel.match_decider import read_created

OPENINGS_KEPT = 50_000
QUEUE_SIZE = 256

_RECORD = msgspec.json.Decoder(StoredRecord)
_ENTRY = re.compile(r"[0-9]{1,19}-[0-9]{1,19}")

log = structlog.get_logger()


class FeedItem(NamedTuple):
    """To resume a feed, give it the last `entry` that you had of each `partition`."""

    partition: str
    entry: str
    record: SafeRecord


def read_logged(partition: Partition, entry: Entry) -> StoredRecord:
    try:
        return decode_record(entry[1].get(b"json", b""), _RECORD)
    except (ValueError, RecursionError) as error:
        raise RunebusError(f"entry {entry[0].decode()} of {partition}'s log is damaged: {error}") from None


def is_in_match(kind: str, record: StoredRecord) -> bool:
    """Whether the record's stream is a match that has begun."""
    return kind == match.KIND and record.version > 0


class AnalystFeed:
    def __init__(self, redis: Redis, deployment: Deployment) -> None:
        self.kinds = tuple(deployment.aggregates)
        self._redis = redis
        self.screen = Screen(deployment)
        self._openings: FIFOCache[str, match.MatchCreated | None] = FIFOCache(OPENINGS_KEPT)

    async def safe(self, kind: str, record: StoredRecord) -> SafeRecord:
        created = await self.opening(record.stream) if is_in_match(kind, record) else None
        return self.screen.safe(kind, record, created)

    async def opening(self, stream: str) -> match.MatchCreated | None:
        """None if it can't be read."""
        try:
            return self._openings[stream]
        except KeyError:
            created = None
        try:
            async for entry in read_entries(self._redis, stream, until=1):
                created = read_created(read_record(stream, 1, entry).events)
        except (DamagedStream, msgspec.DecodeError, IndexError) as error:
            log.error("a match can't be read", stream=stream, cause=str(error))
        self._openings[stream] = created
        return created

    async def follow(
        self, kinds: Sequence[str] = (), *, since: int | None = None, after: Mapping[str, str] = {}
    ) -> AsyncGenerator[FeedItem, None]:
        """Records from `since`, in ms since 1970, or else from now. They are in order within a partition.

        It waits out a lost connection, and takes in new partitions. A slow caller only falls behind.
        """
        if wrong := [entry for entry in after.values() if not _ENTRY.fullmatch(entry)]:
            raise RunebusError(f"{wrong[0][:64]!r} is not an entry's id, such as 1798165601000-0")
        starts = {each: await self._start(each, since) for each in await self._partitions(kinds)}
        queue: asyncio.Queue[FeedItem | Exception] = asyncio.Queue(QUEUE_SIZE)
        readers: dict[Partition, asyncio.Task[None]] = {}

        async def read(partition: Partition) -> None:
            start = after.get(str(partition)) or starts.get(partition, _before(since or 0))
            try:
                async for entry in follow_log(self._redis, partition, start):
                    await queue.put(await retry(partial(self._item, partition, entry), CONNECTION_ERRORS))
            except Exception as error:
                await queue.put(error)

        async def watch_partitions() -> None:
            partitions = list(starts)
            while True:
                readers.update(
                    {each: asyncio.create_task(read(each)) for each in partitions - readers.keys()}
                )
                await asyncio.sleep(BLOCK_MS / 1000)
                try:
                    partitions = await self._partitions(kinds)
                except CONNECTION_ERRORS:
                    continue

        watcher = asyncio.create_task(watch_partitions())
        try:
            while not isinstance(item := await queue.get(), Exception):
                yield item
            raise item
        finally:
            await cancel_all([watcher, *readers.values()])

    async def past(self, kinds: Sequence[str] = (), *, since: int = 0) -> AsyncGenerator[FeedItem, None]:
        """The records from `since` up to now, a partition at a time."""
        for partition in await self._partitions(kinds):
            async for entry in read_log(self._redis, partition, _before(since)):
                yield await self._item(partition, entry)

    async def _partitions(self, kinds: Sequence[str]) -> list[Partition]:
        """Of every kind, if none is given."""
        return [each for kind in kinds or self.kinds for each in await partitions_of(self._redis, kind)]

    async def _start(self, partition: Partition, since: int | None) -> str:
        return _before(since) if since is not None else await log_end(self._redis, partition)

    async def _item(self, partition: Partition, entry: Entry) -> FeedItem:
        record = await self.safe(partition.kind, read_logged(partition, entry))
        return FeedItem(str(partition), entry[0].decode(), record)


async def log_end(redis: Redis, partition: Partition) -> str:
    last: Any = await redis.xrevrange(PartitionKeys(partition).log, count=1)
    return str(last[0][0].decode()) if last else "0-0"


def _before(milliseconds: int) -> str:
    return id_before(f"{max(milliseconds, 0)}-0")
