"""Every service, by name."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from runebus.bus.duty import Bus
from runebus.bus.host import hosting
from runebus.bus.service import Service
from runebus.client import BusClient
from runebus.ledger.service import ledger_service
from runebus.match.service import match_service

SERVICES: dict[str, Callable[[], Service]] = {"match": match_service, "ledger": ledger_service}


@asynccontextmanager
async def served_client(bus: Bus, *names: str) -> AsyncIterator[BusClient]:
    """A client whose commands get answered: this process stands in for any of `names` that nobody runs."""
    duties = [duty for name in names for duty in SERVICES[name]().duties(bus)]
    async with hosting(bus, duties, standby=True), BusClient(bus.url) as client:
        yield client
