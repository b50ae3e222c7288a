import pytest

from runebus.bus.duty import Bus
from runebus.bus.settings import BusSettings


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def bus(url, redis, folder):
    return Bus(url, redis, BusSettings(), archive=str(folder))
