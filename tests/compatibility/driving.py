"""How a release's store is driven, both when it is written and when a later version opens it."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from runebus_contracts.players import stream_of
from tests.compatibility.command_line import cli
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import eventually, wait_until

STORES = Path(__file__).parent / "stores"
MID_SAGA_STORES = Path(__file__).parent / "mid_saga_stores"
PASSWORD = "only-a-test-password"


@contextmanager
def every_service(*flags, **options):
    """Gives the gateway's URL."""
    with until_ready(*RUNEBUS, "up", "--port", 0, "--log-level", "warning", *flags, **options) as process:
        yield process.ready.split("http=")[1].split()[0]
        process.terminate()
        process.wait()


@contextmanager
def embedded_store(data):
    """Keeps the server of a data directory up, with no service, and gives its URL."""
    socket = data / "redis" / "redis.sock"
    with subprocess.Popen([*RUNEBUS, "tail", "--data", data], stdout=subprocess.DEVNULL) as holder:
        try:
            wait_until(socket.exists)
            cli("matches", "--data", data)
            yield f"unix://{socket}"
        finally:
            holder.send_signal(signal.SIGINT)


async def accepted(client, stream, command, **options):
    record = await client.send(stream, command, **options)
    assert record.ok, f"{stream} refused {command}: {record.error}"
    return record


async def event_in(client, stream, kind, after=0, **fields):
    """Wait for the first such event."""

    async def look():
        events = [event for record in await client.read(stream, after=after) for event in record.events]
        return next((e for e in events if e["type"] == kind and fields.items() <= e.items()), None)

    return await eventually(look)


async def order(client, player, command, delivery):
    """Send a command to the player's album, and wait until the saga has delivered."""
    placed = await accepted(client, stream_of(player, "album"), command, actor=player)
    return await event_in(client, placed.stream, delivery, placed.version - 1)
