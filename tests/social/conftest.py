import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from tests.gateway.conftest import ann, bob, gateway, http, operator  # noqa: F401
from tests.support.jobs import jobs_of


@pytest.fixture
async def social(url, redis):
    bus = Bus(url, redis, BusSettings())
    async with hosting(bus, jobs_of(find_deployment().services["social"], bus)):
        yield
