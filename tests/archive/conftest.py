import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.store.connection import connect


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def bus(url, redis, folder):
    return Bus(url, redis, BusSettings(), archive=str(folder))


@pytest.fixture
async def older(own_server, tmp_path):
    """A second store, for `copy_store`."""
    async with connect(own_server.url) as redis:
        yield Bus(own_server.url, redis, BusSettings(), data=tmp_path / "older")
