import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from tests.support.gateway import gateway_on, http_client, new_login
from tests.support.jobs import jobs_of


@pytest.fixture
def bus(url, redis, tmp_path):
    return Bus(url, redis, BusSettings(), data=tmp_path / "data", archive=str(tmp_path / "archive"))


@pytest.fixture
async def gateway(bus):
    """With the services that a payment of runes passes through."""
    services = [find_deployment().services[name] for name in ("payments", "inventory", "ledger")]
    jobs = [job for service in services for job in jobs_of(service, bus)]
    async with hosting(bus, jobs), gateway_on(bus.url, bus.redis) as opened:
        yield opened


@pytest.fixture
async def http(gateway):
    async with http_client(gateway) as client:
        yield client


@pytest.fixture
async def ann(gateway):
    return await new_login(gateway)


@pytest.fixture
async def key(gateway):
    _, secret = await gateway.server_keys.create("shop", ["payments"], "operator.ada", 1)
    return {"authorization": f"Bearer {secret}"}
