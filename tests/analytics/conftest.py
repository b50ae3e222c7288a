import pytest

from runebus.analytics import service
from runebus.bus.duty import Bus
from runebus.bus.host import hosting
from runebus.bus.settings import BusSettings
from runebus.gacha.service import gacha_service
from runebus.ledger.service import ledger_service
from runebus.match.service import match_service
from tests.analytics.analyst import GAMES, Analyst


@pytest.fixture
def bus(url, redis, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "WRITE_SECONDS", 0.05)
    # A path that would be a pattern, or would end a string, if it were ever put into SQL.
    return Bus(url, redis, BusSettings(), data=tmp_path / "it's [d]ata*")


@pytest.fixture
async def analyst(bus, client):
    """With the services that decide, but no analytics service."""
    services = (match_service(GAMES), ledger_service(), gacha_service())
    async with hosting(bus, [duty for each in services for duty in each.duties(bus)]):
        yield Analyst(bus, client)
