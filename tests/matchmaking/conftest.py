import pytest

from tests.matchmaking.live import Live
from tests.matchmaking.world import World


@pytest.fixture
def idle(url, redis, client, tmp_path):
    """A store on which no service runs yet."""
    return Live(url, redis, client, tmp_path / "archive")


@pytest.fixture
async def live(idle):
    async with idle.running():
        yield idle


@pytest.fixture
def world():
    """In memory. Whatever the test did, the books and the settlements must be right after it."""
    world = World()
    yield world
    world.down.clear()
    world.run()
    assert world.differences() == []
