from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from redis.asyncio import Redis

from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

MAX_PUBLISH = 1_000

Addressed: TypeAlias = tuple[Partition, bytes]

# Many times cheaper than a pipeline of XADDs. With the shebang, a full store refuses it whole.
_ADD_ALL = "#!lua\nfor i = 1, #ARGV do redis.call('XADD', KEYS[1], '*', 'json', ARGV[i]) end"


async def publish(redis: Redis, partition: Partition, envelopes: Sequence[bytes]) -> None:
    """Append commands to a partition, in order."""
    client: Any = redis
    for start in range(0, len(envelopes), MAX_PUBLISH):
        await client.eval(
            _ADD_ALL, 1, PartitionKeys(partition).commands, *envelopes[start : start + MAX_PUBLISH]
        )


async def publish_all(redis: Redis, envelopes: Iterable[Addressed]) -> None:
    """Append each command to its partition. Those for one partition keep their order."""
    by_partition: dict[Partition, list[bytes]] = {}
    for partition, envelope in envelopes:
        by_partition.setdefault(partition, []).append(envelope)
    for partition, batch in by_partition.items():
        await publish(redis, partition, batch)
