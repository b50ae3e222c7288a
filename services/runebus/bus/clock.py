"""The store's present, for readers that decide nothing: its time, and the content that is in force."""

from collections.abc import Mapping
from typing import Any

from redis.asyncio import Redis

from runebus.bus.content.sources import StoreSources
from runebus.bus.content.store import ContentStore
from runebus.bus.functions import LIBRARY
from runebus.host.content.loading import bundled_blobs
from runebus.store.topology import unconfirmed
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.content import ContentFolder


async def store_time(redis: Redis) -> int:
    """In ms since 1970. It can step back, so compare an entry id or an alarm with `partition_time`."""
    seconds, microseconds = await redis.time()
    return int(seconds * 1000 + microseconds // 1000)


async def partition_time(redis: Redis, partition: Partition) -> int:
    """In ms since 1970, by the clock that stamps the partition's commands and rings its alarms."""
    keys = PartitionKeys(partition)
    time, _ = await LIBRARY.call(unconfirmed(redis), "time", [keys.clock, keys.commands])
    return int(time)


def sources_for(redis: Redis, folders: Mapping[str, ContentFolder[Any]]) -> StoreSources:
    """Content as a worker would see it. Use it under `loading`, and call `forget` to see later publishing."""
    return StoreSources(redis, ContentStore(redis, bundled_blobs(folders)))
