"""A running store as a topic sees it, both when it is written and when a later version carries on."""

import asyncio
import tempfile
import time
from pathlib import Path

from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.compatibility.command_line import ask, cli
from tests.compatibility.driving import accepted, event_in

WEEK = 7 * 24 * 60 * 60
BY = ("--by", "tester", "--why", "for the test")
# Nobody else is in a topic's matches or wallets, so the first release's checks hold beside them.
CAST = ("cat", "dan", "eve", "idle", "gone", "benched")


class Stage:
    """`cast` has the actor of each of `CAST`, whose account is named as in `test-cat`."""

    def __init__(self, url, client, gateway, cast):
        self.url, self.client, self.gateway, self.cast = url, client, gateway, cast

    def stream(self, name, kind):
        return stream_of(self.cast[name], kind)

    async def send(self, stream, command, /, *, actor=None, **fields):
        """As the player of that name, or else as an operator."""
        sender = {"actor": self.cast[actor]} if actor else {}
        return await accepted(self.client, stream, {"type": command, **fields}, **sender)

    async def does(self, name, kind, command, /, *, until=None, **fields):
        """The player commands their own stream. Gives the event `until`, once it has followed."""
        record = await self.send(self.stream(name, kind), command, actor=name, **fields)
        return until and await event_in(self.client, record.stream, until, record.version - 1)

    async def sees(self, name, kind, event, /, **fields):
        return await event_in(self.client, self.stream(name, kind), event, **fields)

    async def event(self, stream, event, /, **fields):
        return await event_in(self.client, stream, event, **fields)

    async def ask(self, *words):
        # In a thread, since this loop may be serving a mock.
        return (await asyncio.to_thread(ask, *words, "--redis", self.url))[0]

    async def operate(self, *words):
        return await self.ask(*words, *BY)

    async def start_match(self, token, *names, **terms):
        seats = [self.cast[name] for name in names]
        pairing = f"pairing.0.mm-{token}"
        await self.send(pairing, "start_match", game="elementar", seats=seats, **terms)
        await self.event(pairing, "players_seated")
        return f"match.0.mm-{token}"

    async def resign(self, match, name):
        await self.send(match, "resign", actor=name)
        await self.event(pairing_of(match), "pairing_settled")


def publish_with(url, name, additions):
    """Publish the store's content of that name again, with text added to these files."""
    with tempfile.TemporaryDirectory() as drafts:
        folder = Path(drafts) / name
        cli("content", "export", name, folder, "--redis", url)
        for file, text in additions.items():
            with (folder / file).open("a") as opened:
                opened.write(f"\n{text}\n")
        cli("content", "publish", name, folder, *BY, "--redis", url)


def still_lasts(until):
    """Whether what runs out at `until`, in ms, outlasts a test. The last minutes before it are waited out."""
    left = until / 1000 - time.time()
    if 0 < left <= 120:
        time.sleep(left)
    return left > 120
