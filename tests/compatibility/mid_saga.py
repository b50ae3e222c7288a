"""Writes a store that was stopped with every kind of saga at every one of its steps.

It holds the leases of the workers and of the reactors in turn, so that each saga moves one step a round,
and starts one more of each kind in every round.
"""

import asyncio
import json
import secrets
from itertools import count

from redis import Redis as BlockingRedis
from redis.asyncio import Redis

from runebus.client import BusClient
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.compatibility.command_line import ask, cli
from tests.compatibility.driving import accepted, event_in, order
from tests.compatibility.store import insist_on_anonymous, let_expire
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import eventually

# A staked ladder match has the most steps.
ROUNDS = 12
LEASE_SECONDS = 0.6
SERVICES = ("match", "ledger", "gacha", "matchmaking")
LONGSWORD, FIRE_POT = 418, 410
LADDER = {"type": "join_queue", "game": "tcg", "mode": "ladder", "deck": "mine", "bid": 1_000}


def write_mid_saga_store(folder, url, scratch):
    flags = ("--redis", url, "--lease-seconds", LEASE_SECONDS, "--log-level", "warning")
    with until_ready(*RUNEBUS, "serve", *SERVICES, *flags):
        (status,) = ask("status", "--redis", url)
        duties = [(each["duty"], each["partition"]) for each in status["duties"] if each["owner"]]
        facts = asyncio.run(_stop_in_the_middle(url, duties))
    (folder / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")
    with BlockingRedis.from_url(url) as redis:
        let_expire(redis)
    cli("backup", folder / "store.backup", "--redis", url)
    insist_on_anonymous(folder.iterdir(), scratch)


async def _stop_in_the_middle(url, duties):
    async with BusClient(url, timeout=60) as client, Redis.from_url(url) as redis:
        sagas = Sagas(client, redis)
        waves = [await sagas.prepare() for _ in range(ROUNDS)]
        workers = Turns(redis, [each for each in duties if "." not in each[0]])
        reactors = Turns(redis, [each for each in duties if "." in each[0]])
        await reactors.stop()
        for wave in waves:
            await workers.stop()
            cursors = await reactors.cursors()
            await reactors.take_a_turn()
            for stream, actor, command in wave:
                await sagas.publish(stream, actor, command)
            await workers.take_a_turn()
        # As if each reactor had been killed after it published, and before it moved its cursor.
        for key, cursor in cursors.items():
            await redis.delete(key)
            if cursor:
                await redis.hset(key, mapping=cursor)
        return sagas.facts


class Turns:
    """A duty whose lease is held by somebody else does nothing."""

    def __init__(self, redis, duties):
        self.redis = redis
        self.duties = [(duty, PartitionKeys(partition_of(f"{partition}.any"))) for duty, partition in duties]

    async def stop(self):
        for duty, keys in self.duties:
            await self.redis.set(keys.lease(duty), "stopped", ex=3600)
        await asyncio.sleep(LEASE_SECONDS)

    async def take_a_turn(self):
        await self.redis.delete(*(keys.lease(duty) for duty, keys in self.duties))
        # Long enough for a queue's round, too.
        await asyncio.sleep(2 * LEASE_SECONDS)
        await eventually(self._have_caught_up)
        await self.stop()

    async def cursors(self):
        return {key: await self.redis.hgetall(key) for key, _ in self._places()}

    async def _have_caught_up(self):
        for key, source in self._places():
            if await self.redis.xrange(
                source, b"(" + (await self.redis.hget(key, "cursor") or b"0-0"), count=1
            ):
                return False
        return True

    def _places(self):
        for duty, keys in self.duties:
            name, is_reactor, _ = duty.partition(".")
            yield (keys.reader(name), keys.log) if is_reactor else (keys.position, keys.commands)


class Sagas:
    def __init__(self, client, redis):
        self.client = client
        self.redis = redis
        self.numbers = count()
        self.facts = {"orders": [], "unpaid": [], "resigned": [], "voided": []}

    async def prepare(self):
        """The commands that begin one saga of each kind, once all that they need is there."""
        shopper, pauper, host, guest, learner = [self._player() for _ in range(5)]
        await self._collect(shopper)
        album = stream_of(shopper, "album")
        await accepted(
            self.client, album, {"type": "grant_cards", "card": FIRE_POT, "copies": 2, "reason": "a test"}
        )
        stones = {"type": "buy_materials", "material": "smithing_stone", "amount": 3}
        await order(self.client, shopper, stones, "materials_delivered")
        await accepted(self.client, stream_of(pauper, "album"), {"type": "open_album"}, actor=pauper)
        invite = {"type": "invite", "game": "army"}
        invitation = await accepted(self.client, stream_of(host, "profile"), invite, actor=host)
        resigned, (loser, _) = await self._duel()
        voided, (first, _) = await self._duel()
        await accepted(self.client, voided, {"type": "resign"}, actor=first)
        await event_in(self.client, pairing_of(voided), "pairing_settled")
        climbers = [await self._collect(self._player()) for _ in range(2)]

        for fact, value in (
            ("orders", shopper),
            ("unpaid", pauper),
            ("resigned", resigned),
            ("voided", voided),
        ):
            self.facts[fact].append(value)
        pull = {"type": "pull", "banner": "standard", "seed": "s"}
        accept = {"type": "accept_invitation", "code": invitation.events[0]["code"]}
        own = [
            (shopper, "album", pull),
            (shopper, "album", stones),
            (shopper, "album", {"type": "upgrade_card", "card": LONGSWORD}),
            (shopper, "album", {"type": "sell_cards", "card": FIRE_POT}),
            (pauper, "album", pull | {"packs": 10}),
            (guest, "profile", accept),
            (learner, "profile", {"type": "play_bot", "game": "army"}),
            *((self._player(), "profile", {"type": "join_queue", "game": "army"}) for _ in range(2)),
            *((climber, "profile", LADDER) for climber in climbers),
        ]
        return [
            *((stream_of(player, kind), player, command) for player, kind, command in own),
            (resigned, loser, {"type": "resign"}),
            (pairing_of(voided), "operator.tester", {"type": "void_match", "reason": "a test"}),
        ]

    async def publish(self, stream, actor, command):
        envelope = {"id": secrets.token_hex(6), "stream": stream, "actor": actor, "command": command}
        await self.redis.xadd(PartitionKeys(partition_of(stream)).commands, {"json": json.dumps(envelope)})

    def _player(self):
        return f"player.0.p{next(self.numbers)}"

    async def _collect(self, player):
        grant = {"type": "grant_runes", "amount": 50_000, "reason": "a test"}
        await accepted(self.client, stream_of(player, "wallet"), grant)
        await accepted(self.client, stream_of(player, "profile"), {"type": "confirm_account"})
        starter = await order(self.client, player, {"type": "take_starter_pack"}, "deck_saved")
        await order(
            self.client,
            player,
            {"type": "save_deck", "name": "mine", "cards": starter["cards"]},
            "deck_saved",
        )
        return player

    async def _duel(self):
        players = [await self._collect(self._player()) for _ in range(2)]
        for player in players:
            await accepted(self.client, stream_of(player, "profile"), LADDER, actor=player)
        for player in players:
            matched = await event_in(self.client, stream_of(player, "profile"), "ticket_matched")
        return matched["match"], players
