import pytest

from tests.matchmaking.live import Live


@pytest.fixture
def idle(url, redis, client):
    """A store on which no service runs yet."""
    return Live(url, redis, client)


@pytest.fixture
async def live(idle):
    async with idle.running():
        yield idle
