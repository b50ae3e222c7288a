"""How many partitions the store has. A stream's id names its partition, so adding some moves no data."""

from typing import Any

from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus.store.connection import once_replicated
from runebus_contracts import keys
from runebus_contracts.ids import Partition
from runebus_contracts.limits import MAX_PARTITIONS

# A service must be able to start on a full store, to empty it.
_RAISE_COUNT = """#!lua flags=allow-oom
local count = math.max(tonumber(redis.call('GET', KEYS[1]) or 1), tonumber(ARGV[1]))
redis.call('SET', KEYS[1], count)
return count
"""


async def partition_count(redis: Redis) -> int:
    return int(await redis.get(keys.PARTITION_COUNT) or 1)


async def partitions_of(redis: Redis, kind: str) -> list[Partition]:
    return [Partition(kind, number) for number in range(await partition_count(redis))]


def check_partition_count(wanted: int) -> None:
    if not 1 <= wanted <= MAX_PARTITIONS:
        raise RunebusError(f"partitions must be from 1 to {MAX_PARTITIONS}, not {wanted}")


async def ensure_partitions(redis: Redis, wanted: int) -> int:
    """Raise the count to `wanted`. It never falls, because streams live in every partition."""
    check_partition_count(wanted)
    client: Any = redis
    if (stored := int(await once_replicated(lambda: client.get(keys.PARTITION_COUNT)) or 0)) >= wanted:
        return stored
    return int(await once_replicated(lambda: client.eval(_RAISE_COUNT, 1, keys.PARTITION_COUNT, wanted)))
