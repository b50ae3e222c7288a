"""Reads a partition's log from any position, wherever that part of it is kept."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from redis.asyncio import Redis

from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.cursor import START, CommitConflict, Cursor
from runebus.bus.job import Bus
from runebus.bus.streams.archived import read_segment, segment_name
from runebus.store.connection import Entry, order_of, read_range
from runebus.store.topology import waits_for_replicas
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

PAGE = 1_000


async def read_log(redis: Redis, partition: Partition, after: str = START) -> AsyncIterator[Entry]:
    """Every entry after the id `after`, in order and with no gap, up to the log's present end."""
    async for page in read_log_pages(redis, partition, after):
        for entry in page:
            yield entry


async def read_log_pages(
    redis: Redis, partition: Partition, after: str = START, size: int = PAGE
) -> AsyncIterator[list[Entry]]:
    key, progress = PartitionKeys(partition).log, ArchiveKeys(partition).progress
    while True:
        page = await read_range(redis, key, f"({after}", "+", size)
        # The floor only rises. So if it isn't past `after` now, it wasn't when the page was read.
        floor: Any = await redis.hget(progress, "floor")
        is_archived = floor is not None and order_of(after) < order_of(floor)
        if is_archived:
            page = await _archived_after(redis, partition, after)
        if page:
            yield page
            after = page[-1][0].decode()
        if not is_archived and len(page) < size:
            return


async def _archived_after(redis: Redis, partition: Partition, after: str) -> list[Entry]:
    position = order_of(after)
    for last, fields in await read_range(redis, ArchiveKeys(partition).segments, f"({after}", "+", 1):
        segment = await read_segment(redis, segment_name(partition, last.decode(), fields[b"mark"].decode()))
        if order_of(segment.after) <= position:
            return [entry for entry in segment.entries if order_of(entry[0]) > position]
    raise UnreadableFile(f"the store lists no file for the log of {partition} after entry {after}")


class LogCursor(Cursor):
    """The cursor of the reader `name` on a log. Redis keeps the entries that it hasn't passed.

    If it stands before what Redis has, `resume` first gives `handle` the missing batches from the archive.
    `handle` is the consumer's own, which checks and advances this cursor as it does for any batch.
    """

    def __init__(
        self,
        bus: Bus,
        name: str,
        partition: Partition,
        handle: Callable[[list[Entry]], Awaitable[None]],
        on_resume: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        keys = PartitionKeys(partition)
        super().__init__(bus.redis, bus.library, keys.reader(name), keys.log)
        self._keys.append(ArchiveKeys(partition).progress)
        self._partition = partition
        self._batch_size = bus.settings.batch_size
        self._handle = handle
        self._on_resume = on_resume

    async def _resumed(self) -> None:
        if self._on_resume is not None:
            await self._on_resume()

    async def confirmed(self, entries: list[Entry]) -> list[Entry]:
        """A subscriber waits for no replica. After a failover, the same id may hold another decision."""
        if await waits_for_replicas(self._redis, self.source):
            first, last = entries[0][0].decode(), entries[-1][0].decode()
            if await read_range(self._redis, self.source, first, last, len(entries)) != entries:
                raise CommitConflict("the log no longer holds the batch")
        return entries

    async def _catch_up(self, position: str, floor: bytes) -> str:
        async for page in read_log_pages(self._redis, self._partition, position):
            for start in range(0, len(page), self._batch_size):
                await self._handle(page[start : start + self._batch_size])
            position = page[-1][0].decode()
            if order_of(position) >= order_of(floor):
                break
        return position
