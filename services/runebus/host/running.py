"""Runs services' jobs in this process."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any

from runebus.bus.job import Bus, Job
from runebus.bus.leases.renewals import Renewals
from runebus.store.topology.fast_paths import with_fast_paths
from runebus.tasks import cancel_all

if TYPE_CHECKING:
    from runebus.bus.leases.shares import JobLeases


class Host:
    def __init__(self, shares: Sequence["JobLeases"], keepers: Sequence[asyncio.Task[None]]) -> None:
        self._shares = shares
        self._keepers = keepers

    def health(self) -> dict[str, bool]:
        """For each job, whether its leases are being renewed and all its subscribers are reading."""
        return {
            share.job.name: share.is_healthy and not keeper.done()
            for share, keeper in zip(self._shares, self._keepers, strict=True)
        }

    def health_of_services(self) -> dict[str, bool]:
        jobs, services = self.health(), dict[str, bool]()
        for job in (share.job for share in self._shares):
            services[job.service] = services.get(job.service, True) and jobs[job.name]
        return services

    async def until_failure(self) -> None:
        """Returns only by raising what stopped a job's leases from being kept."""
        await asyncio.gather(*(asyncio.shield(keeper) for keeper in self._keepers))


@asynccontextmanager
async def hosting(
    bus: Bus, jobs: Sequence[Job], *, standby: bool = False, middlewares: Sequence[Any] = ()
) -> AsyncIterator[Host]:
    """`middlewares` are FastStream's, and wrap every batch of commands."""
    # FastStream is slow to import, and `--help` and the commands that only read have no use for it.
    from runebus.bus.leases.shares import JobLeases
    from runebus.bus.subscriber import Broker

    broker, rounds = Broker(bus, middlewares), Renewals(bus)
    async with AsyncExitStack() as stack:
        with_fast_paths(await broker.faststream.connect())
        await broker.faststream.start()
        stack.push_async_callback(broker.faststream.stop)
        shares = [JobLeases(bus, broker, rounds, job, standby=standby) for job in jobs]
        for share in shares:
            stack.push_async_callback(share.leave)
            await share.rebalance()
        keepers = [asyncio.create_task(share.keep()) for share in shares]
        stack.push_async_callback(cancel_all, keepers)
        yield Host(shares, keepers)
