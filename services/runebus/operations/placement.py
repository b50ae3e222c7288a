"""Where each partition is kept, and who decides its commands."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from redis.asyncio import Redis
from redis.crc import key_slot

from runebus.bus.partitions import partitions_of
from runebus.store.topology import primary_of, unconfirmed
from runebus_contracts.keys import PartitionKeys


class Placement(Struct, frozen=True):
    """`slot` is the one that it has, or would have, on a cluster. `primary` is None on one server."""

    partition: str
    streams: int
    worker: str | None
    slot: int
    primary: str | None


async def placements(redis: Redis, kinds: Sequence[str]) -> list[Placement]:
    redis, found = unconfirmed(redis), []
    for kind in kinds:
        for partition in await partitions_of(redis, kind):
            keys = PartitionKeys(partition)
            worker: Any = await redis.get(keys.lease(kind))
            streams, primary = await redis.zcard(keys.streams), await primary_of(redis, keys.log) or None
            slot = key_slot(keys.log.encode())
            found.append(Placement(str(partition), streams, worker and worker.decode(), slot, primary))
    return found
