import pytest

from runebus.analytics import service
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.features.gacha.service import gacha_service
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.host.games import installed_games
from runebus.host.running import hosting
from runebus.matches.service import match_service
from tests.analytics.analyst import GAMES, Analyst
from tests.support.jobs import jobs_of


@pytest.fixture
def bus(url, redis, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "WRITE_SECONDS", 0.05)
    # A path that would be a pattern, or would end a string, if it were ever put into SQL.
    return Bus(url, redis, BusSettings(), data=tmp_path / "it's [d]ata*")


@pytest.fixture
async def analyst(bus, client):
    """With the services that decide, but no analytics service."""
    services = (match_service(GAMES), LEDGER_SERVICE, gacha_service(installed_games()))
    async with hosting(bus, [job for each in services for job in jobs_of(each, bus)]):
        yield Analyst(bus, client)
