"""What a saga is prepared with, and how it is described."""

import asyncio
import json
import secrets
from itertools import count
from typing import NamedTuple

from runebus_contracts import bundles
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.matchmaking_pairing import match_of
from runebus_contracts.players import stream_of
from tests.compatibility.driving import accepted, event_in, order

OPERATOR = "operator.tester"
WHY = {"reason": "a test"}
# No turn runs out while the store is being written.
TURN_SECONDS = 3_600
# Its first move wins it.
SHORT_RACE = {"game": "race", "setup": {"goal": 1}, "turn_seconds": TURN_SECONDS}
WINNING_MOVE = {"type": "add", "amount": 1}


class Saga(NamedTuple):
    """`begins` has the entries that begin it, each with its key.

    It must reach each of `ends` exactly once, however much later the store is opened. It reaches `passes`
    only if nothing expires first, so those are checked only while the store is written.
    """

    begins: list
    ends: list
    passes: list = []  # noqa: RUF012


def sent(stream, command, actor=OPERATOR):
    envelope = {"id": secrets.token_hex(6), "stream": stream, "actor": actor, "command": command}
    return PartitionKeys(partition_of(stream)).commands, {"json": json.dumps(envelope)}


def own(player, kind, command):
    return sent(stream_of(player, kind), command, player)


class Stage:
    def __init__(self, client, content):
        self.client = client
        self.content = content
        # A queue pairs whoever is in it.
        self.queue = asyncio.Lock()
        self._numbers = count()

    def name(self, prefix):
        return f"{prefix}{next(self._numbers)}"

    def player(self):
        return self.name("player.0.p")

    async def do(self, player, kind, command):
        """Gives the first event."""
        return (await accepted(self.client, stream_of(player, kind), command, actor=player)).events[0]

    async def operate(self, stream, command):
        return (await accepted(self.client, stream, command)).events[0]

    async def until(self, player, kind, event, **fields):
        return await event_in(self.client, stream_of(player, kind), event, **fields)

    async def named(self):
        player = self.player()
        await self.operate(stream_of(player, "profile"), {"type": "confirm_account"})
        return player

    async def collector(self):
        """A named player with the starter deck."""
        player = await self.named()
        await order(self.client, player, {"type": "take_starter_pack"}, "deck_saved")
        return player

    async def owner(self, bundle):
        """A player who has been given this."""
        player = self.player()
        give = {"type": "give_bundle", "bundle": bundle, "cause": "earlier", "purpose": "earlier"}
        await accepted(self.client, stream_of(player, "inventory"), give, actor=bundles.ACTOR)
        if "packs" in bundle:
            await self.until(player, "album", "packs_granted")
        return player

    async def race(self, **terms):
        """A running match that a server has started: its pairing, its stream and its players."""
        pairing, players = self.name("pairing.0.mm-s"), [self.player(), self.player()]
        await self.operate(pairing, {"type": "start_match", "seats": players, **SHORT_RACE, **terms})
        await event_in(self.client, pairing, "players_seated")
        return pairing, match_of(pairing), players

    async def win(self, match, player):
        await accepted(self.client, match, WINNING_MOVE, actor=player)
