from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from redis.asyncio import Redis

from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

MAX_PUBLISH = 1_000

Addressed: TypeAlias = tuple[Partition, bytes]

# Many times cheaper than a pipeline of XADDs. With the shebang, a full store refuses it whole.
ADD_ALL = """#!lua
local first = redis.call('XADD', KEYS[1], '*', 'json', ARGV[1])
for i = 2, #ARGV do redis.call('XADD', KEYS[1], '*', 'json', ARGV[i]) end
return first
"""


async def publish(redis: Redis, partition: Partition, envelopes: Sequence[bytes]) -> bytes | None:
    """Append commands to a partition, in order. Returns the first one's entry id."""
    client: Any = redis
    first = None
    for start in range(0, len(envelopes), MAX_PUBLISH):
        entry = await client.eval(
            ADD_ALL, 1, PartitionKeys(partition).commands, *envelopes[start : start + MAX_PUBLISH]
        )
        first = first or entry
    return first


async def publish_all(redis: Redis, envelopes: Iterable[Addressed]) -> None:
    """Append each command to its partition. Those for one partition keep their order."""
    by_partition: dict[Partition, list[bytes]] = {}
    for partition, envelope in envelopes:
        by_partition.setdefault(partition, []).append(envelope)
    for partition, batch in by_partition.items():
        await publish(redis, partition, batch)
