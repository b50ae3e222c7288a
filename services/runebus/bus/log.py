"""Reads a partition's log from any position, wherever that part of it is kept."""

from collections.abc import AsyncIterator, Awaitable, Callable

from redis.asyncio import Redis

from runebus.bus.connection import Entry, scan_entries
from runebus.bus.cursor import Cursor
from runebus.bus.duty import Bus
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys


async def read_log(redis: Redis, partition: Partition, after: str = "0-0") -> AsyncIterator[Entry]:
    """Every entry after the id `after`, in order and with no gap, up to the log's present end."""
    async for entry in scan_entries(redis, PartitionKeys(partition).log, f"({after}"):
        yield entry


class LogCursor(Cursor):
    """The cursor of the reader `name` on a log. Redis keeps the entries that it hasn't passed.

    If it stands before what Redis has, `resume` first gives `handle` the missing batches from the archive.
    `handle` is the consumer's own, which checks and advances this cursor as it does for any batch.
    """

    def __init__(
        self, bus: Bus, name: str, partition: Partition, handle: Callable[[list[Entry]], Awaitable[None]]
    ) -> None:
        keys = PartitionKeys(partition)
        super().__init__(bus.redis, bus.library, keys.reader(name), keys.log)
        self._handle = handle
