"""How a release's store is driven, both when it is written and when a later version opens it."""

import json
from contextlib import contextmanager, redirect_stdout
from io import BytesIO, TextIOWrapper
from pathlib import Path

from structlog.testing import capture_logs

from runebus.cli.main import build_app
from runebus.matches.live import LiveMatch
from runebus.matches.reader import MatchReader
from runebus_contracts.players import stream_of
from runebus_domain.kernel.bots import bots_of
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import eventually

STORES = Path(__file__).parent / "stores"
MID_SAGA_STORES = Path(__file__).parent / "mid_saga_stores"
PASSWORD = "only-a-test-password"


def cli(*arguments):
    """A command's output. It runs in this process, since starting one for each would take a minute."""
    words, output = [*map(str, arguments)], TextIOWrapper(BytesIO(), "utf-8", write_through=True)
    # Unless they are set up, logs go to standard output too.
    with redirect_stdout(output), capture_logs():
        status = build_app(words[0])(words)
    printed = output.buffer.getvalue().decode()
    assert not status, f"runebus {' '.join(words)} failed: {printed}"
    return printed


def ask(*arguments):
    return [json.loads(line) for line in cli(*arguments, "--json").splitlines()]


@contextmanager
def every_service(*flags, **options):
    """Gives the gateway's URL."""
    with until_ready(*RUNEBUS, "up", "--port", 0, "--log-level", "warning", *flags, **options) as process:
        yield process.ready.split("http=")[1].split()[0]
        process.terminate()
        process.wait()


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


async def open_match(client, redis, stream):
    return await LiveMatch.open(client, MatchReader(redis), stream)


async def move(client, live, seat, command):
    actor, version = live.match.created.seats[seat], live.step.record.version
    record = await accepted(client, live.stream, command, actor=actor, id=f"after-{version}")
    await live.catch_up()
    return record


async def play(client, live, until=lambda: False):
    """The game's best bot plays every seat, to the end of the match or until told."""
    bot = next(iter(bots_of(live.game)))
    while live.match.finished is None and not until():
        if live.waiting:
            await move(client, live, live.waiting[0], live.bot_move(live.waiting[0], bot, seed=1))
        else:
            await live.next_step()
