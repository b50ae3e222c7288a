"""What an audit would pass over in silence: partitions that it has no rules for, or doesn't know to exist."""

import re
from collections.abc import AsyncIterator, Collection

from redis.asyncio import Redis

from runebus.store.topology import primaries
from runebus_contracts.ids import Partition

_HISTORY = re.compile(r"rb:\{([^{}.]+)\.(\d+)\}:(?:log|streams)")


async def unaudited(redis: Redis, audited: Collection[Partition]) -> AsyncIterator[tuple[str, str]]:
    """Each partition with records that isn't among `audited`, and why. The keys are the only full list."""
    stored: set[Partition] = set()
    for primary in (await primaries(redis)).values():
        async for key in primary.scan_iter("rb:*", count=1_000):
            if found := _HISTORY.fullmatch(key.decode(errors="replace")):
                stored.add(Partition(found[1], int(found[2])))
    kinds = {partition.kind for partition in audited}
    for partition in sorted(stored - set(audited), key=str):
        if partition.kind in kinds:
            yield str(partition), "it isn't audited: it is beyond the store's count of partitions"
        else:
            yield str(partition), f"it isn't audited: no installed service decides the kind {partition.kind}"
