"""Every service, by name."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

from runebus.bus.duty import Bus
from runebus.bus.host import hosting
from runebus.bus.service import Service
from runebus.client import BusClient


def _load(name: str) -> Service:
    service: Service = getattr(import_module(f"runebus.{name}.service"), f"{name}_service")()
    return service


# The service NAME is `NAME_service()` in runebus/NAME/service.py. It is imported only when it is wanted.
SERVICES: dict[str, Callable[[], Service]] = {
    path.parent.name: partial(_load, path.parent.name)
    for path in sorted(Path(__file__).parents[1].glob("*/service.py"))
    if path.parent.name != "bus"
}
GATEWAY = "gateway"
EVERY_SERVICE = (*SERVICES, GATEWAY)


@asynccontextmanager
async def served_client(bus: Bus, *names: str) -> AsyncIterator[BusClient]:
    """A client whose commands get answered: this process stands in for any of `names` that nobody runs."""
    duties = [duty for name in names for duty in SERVICES[name]().duties(bus)]
    async with hosting(bus, duties, standby=True), BusClient(bus.url) as client:
        yield client
