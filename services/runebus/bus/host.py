"""Runs services' duties in this process."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from runebus.bus.duty import Bus, Duty
from runebus.bus.leases import Share
from runebus.bus.rounds import Rounds
from runebus.bus.subscriber import Broker
from runebus.bus.tasks import cancel_all
from runebus.bus.topology.quick import quickened


class Host:
    def __init__(self, shares: Sequence[Share], keepers: Sequence[asyncio.Task[None]]) -> None:
        self._shares = shares
        self._keepers = keepers

    def health(self) -> dict[str, bool]:
        """For each duty, whether its leases are being renewed and all its subscribers are reading."""
        return {
            share.duty.name: share.is_healthy and not keeper.done()
            for share, keeper in zip(self._shares, self._keepers, strict=True)
        }

    def health_of_services(self) -> dict[str, bool]:
        duties, services = self.health(), dict[str, bool]()
        for duty in (share.duty for share in self._shares):
            services[duty.service] = services.get(duty.service, True) and duties[duty.name]
        return services

    async def until_failure(self) -> None:
        """Returns only by raising what stopped a duty's leases from being kept."""
        await asyncio.gather(*(asyncio.shield(keeper) for keeper in self._keepers))


@asynccontextmanager
async def hosting(
    bus: Bus, duties: Sequence[Duty], *, standby: bool = False, middlewares: Sequence[Any] = ()
) -> AsyncIterator[Host]:
    """`middlewares` are FastStream's, and wrap every batch."""
    broker, rounds = Broker(bus.url, middlewares), Rounds(bus)
    async with AsyncExitStack() as stack:
        quickened(await broker.faststream.connect())
        await broker.faststream.start()
        stack.push_async_callback(broker.faststream.stop)
        shares = [Share(bus, broker, rounds, duty, standby=standby) for duty in duties]
        for share in shares:
            stack.push_async_callback(share.leave)
            await share.rebalance()
        keepers = [asyncio.create_task(share.keep()) for share in shares]
        stack.push_async_callback(cancel_all, keepers)
        yield Host(shares, keepers)
