import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.matches.service import match_service
from tests.support.gateway import games, gateway_on, http_client, listening, new_login
from tests.support.jobs import jobs_of


@pytest.fixture
async def gateway(url, redis):
    async with gateway_on(url, redis) as opened:
        yield opened


@pytest.fixture
async def http(gateway):
    async with http_client(gateway) as client:
        yield client


@pytest.fixture
async def address(gateway):
    async with listening(gateway) as url:
        yield url


@pytest.fixture
async def matches(serving):
    """A worker for every game."""
    async with serving(games().values()):
        yield


@pytest.fixture
async def services(url, redis):
    """Every service."""
    bus = Bus(url, redis, BusSettings())
    running = [
        match_service(games()),
        *(each for each in find_deployment().services.values() if each.name != "match"),
    ]
    async with hosting(bus, [job for service in running for job in jobs_of(service, bus)]):
        yield


@pytest.fixture
async def ann(gateway):
    return await new_login(gateway)


@pytest.fixture
async def bob(gateway):
    return await new_login(gateway)


@pytest.fixture
async def operator(gateway):
    return await new_login(gateway, "operator")


@pytest.fixture
async def tally(client, worker, ann, bob):
    """A match of tally between Ann and Bob, at version 1."""
    return await client.create_match("tally", [ann.account.actor, bob.account.actor])
