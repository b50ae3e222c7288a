"""What an audit would pass over in silence: partitions that it has no rules for, or doesn't know to exist."""

import re
from collections.abc import AsyncIterator, Collection

from redis.asyncio import Redis

from runebus.bus.leases.registry import registered_assignments, services_of_kinds
from runebus.operations.processes import expected_services, living_processes
from runebus.store.topology import primaries
from runebus_contracts.ids import Partition

_HISTORY = re.compile(r"rb:\{([^{}.]+)\.(\d+)\}:(?:log|streams)")


async def switched_off_kinds(redis: Redis, without: Collection[str]) -> dict[str, str]:
    """By kind, each service that `without` names, or that the running system does without.

    A service that is only missing from this host is not one, so an audit here can't pass for a whole one.
    """
    expected = expected_services(await living_processes(redis))
    return {
        kind: service
        for kind, service in services_of_kinds(await registered_assignments(redis)).items()
        if service in without or (service and expected and service not in expected)
    }


async def unaudited(redis: Redis, audited: Collection[Partition]) -> AsyncIterator[tuple[Partition, str]]:
    """Each partition with records that isn't among `audited`, and why. The keys are the only full list."""
    stored: set[Partition] = set()
    for primary in (await primaries(redis)).values():
        async for key in primary.scan_iter("rb:*", count=1_000):
            if found := _HISTORY.fullmatch(key.decode(errors="replace")):
                stored.add(Partition(found[1], int(found[2])))
    kinds = {partition.kind for partition in audited}
    for partition in sorted(stored - set(audited), key=str):
        if partition.kind in kinds:
            yield partition, "it isn't audited: it is beyond the store's count of partitions"
        else:
            yield partition, f"it isn't audited: no installed service decides the kind {partition.kind}"
