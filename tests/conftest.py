"""Every test that needs Redis gets a real one: a container where Docker answers, else the embedded server."""

import os

import pytest
from docker.errors import DockerException
from redis import Redis
from testcontainers.community.redis import RedisContainer

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.client import BusClient
from runebus.heap import collect_seldom
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from tests.support import tally
from tests.support.jobs import jobs_of
from tests.support.server import OwnServer

collect_seldom()

# They need .NET, and run only when they are named, as by `make test-csharp`.
collect_ignore = ["csharp"]

# The oldest server that Runebus supports.
IMAGE = "redis:7.0"


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test may reach a developer's own store."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("RUNEBUS_")]:
            patch.delenv(name)
        patch.setenv("RUNEBUS_DATA", str(tmp_path_factory.mktemp("default-data")))
        yield


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    try:
        container = RedisContainer(IMAGE)
    except DockerException:
        with embedded_server(tmp_path_factory.mktemp("store")) as url:
            yield url
    else:
        with container:
            yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}"


@pytest.fixture
def url(server_url):
    """An empty store."""
    with Redis.from_url(server_url) as client:
        client.flushall()
    return server_url


@pytest.fixture
async def redis(url):
    async with connect(url) as client:
        yield client


@pytest.fixture
async def client(url):
    async with BusClient(url) as bus_client:
        yield bus_client


@pytest.fixture
def serving(url, redis):
    """`async with serving(...)` runs a match worker in this process."""

    def start(games=(tally.GAME,), *, standby=False, **settings):
        bus = Bus(url, redis, BusSettings(**settings))
        return hosting(bus, jobs_of(match_service({game.name: game for game in games}), bus), standby=standby)

    return start


@pytest.fixture
async def worker(serving):
    async with serving() as host:
        yield host


@pytest.fixture
def own_server(tmp_path):
    """A server that this test may kill."""
    with OwnServer(tmp_path / "own-server") as server:
        yield server
