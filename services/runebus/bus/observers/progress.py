"""Whether a reader has dealt with everything that happened before a time."""

from typing import Any

from redis.asyncio import Redis

from runebus.bus.clock import partition_time
from runebus.bus.cursor import START
from runebus.bus.functions import LIBRARY
from runebus.bus.partitions import partition_count, partitions_of
from runebus.store.connection import order_of, read_range
from runebus_contracts import gateway_keys
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys

PAGE = 500


async def has_read(redis: Redis, name: str, kind: str, until: int) -> bool:
    """Each command that reached the bus before `until` has its record, and the reader has passed it."""
    client: Any = redis
    for partition in await partitions_of(redis, kind):
        keys = PartitionKeys(partition)
        # In this order, so that nothing can slip from one step to the next between two looks.
        if await partition_time(redis, partition) < until:
            return False
        if await _unread_before(redis, keys.position, keys.commands, until):
            return False
        if await _unread_before(redis, keys.reader(name), keys.log, until):
            return False
        # A reader that was switched off has the rest of its log in the archive.
        floor = await client.hget(ArchiveKeys(partition).progress, "floor")
        if floor and order_of(await client.hget(keys.reader(name), "cursor") or START) < order_of(floor):
            return False
    return True


async def has_heard(redis: Redis, service: str, until: int) -> bool:
    """The same for the announcements about accounts."""
    source = gateway_keys.ANNOUNCEMENTS
    for number in range(await partition_count(redis)):
        if first := await _unread_before(redis, gateway_keys.listener(service, number), source, until):
            unread = await read_range(redis, source, first.decode(), str(until - 1), PAGE)
            numbers = {partition_of(fields[b"actor"].decode()).number for _, fields in unread}
            if len(unread) == PAGE or number in numbers:
                return False
    return True


async def _unread_before(redis: Redis, cursor: str, source: str, until: int) -> bytes | None:
    first: bytes | None = await LIBRARY.call(redis, "unread", [cursor, source])
    return first if first and order_of(first)[0] < until else None
