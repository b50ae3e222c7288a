"""Loads aggregates for those who only read them."""

from functools import partial
from typing import Any, TypeVar

from cachetools import LRUCache
from redis.asyncio import Redis

from runebus.bus.functions import LIBRARY
from runebus.bus.worker.cache import AggregateCache, LoadedAggregate, read_headers
from runebus.errors import RunebusError
from runebus.store.shared_reads import SharedReads
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.decider import Decider

S = TypeVar("S")

PARTITIONS_KEPT = 1_024


class AggregateReader:
    """Those who load streams of one partition at about the same time share their first call to the store."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._headers: LRUCache[Partition, SharedReads[str, Any]] = LRUCache(PARTITIONS_KEPT)

    async def load(self, decider: Decider[S], stream: str) -> LoadedAggregate[S]:
        """An aggregate as it is now, from its snapshot and the records after it. Unborn, it has version 0."""
        try:
            partition = partition_of(stream)
        except ValueError as error:
            raise RunebusError(str(error)) from None
        if partition.kind != decider.kind:
            raise RunebusError(f"{stream} is not of the kind {decider.kind}")
        keys = PartitionKeys(partition)
        if (headers := self._headers.get(partition)) is None:
            headers = self._headers[partition] = SharedReads(
                partial(read_headers, self._redis, LIBRARY, keys)
            )
        (header,) = await headers.read([stream])
        return await AggregateCache(self._redis, LIBRARY, keys, decider, 0).read(stream, header)
