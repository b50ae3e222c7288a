import pytest

from runebus.host.games import find_game
from tests.support.processes import runebus
from tests.support.wire import ANN, BOB


@pytest.fixture
def cli(url):
    """Runs a command against the test's store."""
    return lambda *arguments, **options: runebus(*arguments, "--redis", url, **options)


@pytest.fixture
async def duel(client, serving):
    """ElementarClash at version 4: A1 moved, that was undone, and A2 moved. No worker is left running."""
    async with serving([find_game("elementar")]):
        stream = await client.create_match(
            "elementar", [ANN, BOB], setup={"factions": ["air", "water"]}, seed=7
        )
        for command in (
            {"type": "move", "unit": "A1", "to": [2, 0]},
            {"type": "undo"},
            {"type": "move", "unit": "A2", "to": [1, 1]},
        ):
            assert (await client.send(stream, command, actor=ANN)).ok
    return stream
