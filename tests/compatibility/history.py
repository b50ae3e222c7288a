"""All that happens in a release's store. When Runebus learns to store something new, add it to `topics`."""

import asyncio
import os
import re

import msgspec
from redis.asyncio import Redis

from runebus.client import BusClient
from runebus.client.gateway import GatewayClient
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import Redo, Undo
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.compatibility.command_line import cli
from tests.compatibility.driving import PASSWORD, accepted, event_in, every_service, order
from tests.compatibility.playing import PlayedMatch
from tests.compatibility.resting import archive_the_idle
from tests.compatibility.stage import BY, CAST, WEEK, Stage, publish_with
from tests.compatibility.topics import TOPICS, idle_player, sign_in
from tests.support.processes import runebus
from tests.support.waiting import eventually

LOGIN_DAYS = 3_650
SETUPS = {"elementar": {"factions": ["fire", "water"]}, "army": {"formation": "three_wide"}, "tcg": None}
# For each name: a file, and the change to it. The ladder's turns must outlast any test.
CHANGES = {
    "elementar": ("units.toml", r"(?m)^attack = \d+$", "attack = 30"),
    "matchmaking": ("terms.toml", r"(?m)^ladder = \d+$", f"ladder = {WEEK}"),
    "shop": ("shop.toml", r"price = \d+ }", "price = 150 }"),
    "ledger": ("terms.toml", r"(?m)^claim_runes = .*$", "claim_runes = 900"),
}
LONGSWORD, VAGABOND, WOLF, FIRE_POT = 418, 605, 106, 410


def live_through(url, data, drafts):
    """Fill the embedded store of `data`, which is at `url`. Returns what a test needs to know of it."""
    for name, (file, old, new) in CHANGES.items():
        cli("content", "export", name, drafts / name, "--bundled")
        path = drafts / name / file
        text, count = re.subn(old, new, path.read_text())
        assert count, f"{name}/{file} has nothing like {old}"
        path.write_text(text)
        cli("content", "publish", name, drafts / name, *BY, "--redis", url)
    cli("content", "rollback", "ledger", *BY, "--redis", url)
    for topic in TOPICS.values():
        for name, additions in getattr(topic, "CONTENT", {}).items():
            publish_with(url, name, additions)
    runebus("player", "create", "test-operator", "--role", "operator", *BY, "--redis", url, stdin=PASSWORD)

    history = History(url)
    flags = ("--data", data, "--snapshot-every", 10, "--login-days", LOGIN_DAYS, *sign_in.FLAGS)
    hasty = {**os.environ, "RUNEBUS_RETAIN_SECONDS": "0", "RUNEBUS_SWEEP_SECONDS": "1"}
    with every_service(*flags, env=hasty) as history.gateway:
        asyncio.run(history.sign_up())
        asyncio.run(history.connected(history.long_ago))
    asyncio.run(archive_the_idle(url))
    with every_service(*flags) as history.gateway:
        asyncio.run(history.connected(history.topics))
        asyncio.run(history.connected(history.lately))
    asyncio.run(history.connected(history.while_stopped))
    cli("player", "erase", "test-erased", *BY, "--redis", url)
    cli("player", "suspend", "test-suspended", *BY, "--redis", url)
    return history.facts


class History:
    def __init__(self, url):
        self.url = url
        self.players = {}
        self._undone_by = {}
        self.facts = {"players": self.players, "archived": [], "finished": [], "live": [], "retries": []}
        self.facts |= {"cast": {}, "topics": {}}

    async def connected(self, part):
        async with BusClient(self.url, timeout=60) as self.client, Redis.from_url(self.url) as self.redis:
            self.stage = Stage(self.url, self.client, self.gateway, self.facts["cast"])
            await part()

    async def sign_up(self):
        async with GatewayClient(self.gateway) as client:
            for name in CAST:
                self.facts["cast"][name] = (await client.register(f"test-{name}", PASSWORD)).account.actor
            for name in ("test-ann", "test-bob", "test-erased", "test-suspended"):
                self.players[name] = (await client.register(name, PASSWORD)).account.actor
            guest = await client.join_as_guest()
            self.players["guest"] = guest.account.actor
            self.facts["guest_login"] = {
                "refresh_token": guest.refresh_token,
                "lasts_until": guest.account.created_at // 1000 + LOGIN_DAYS * 24 * 60 * 60,
            }
            await client.log_in("test-operator", PASSWORD)
            login = await client.request("POST", "/v1/operator/logins", {"external_id": "test-studio-1"})
            self.players["external"] = login["account"]["actor"]
        self.duellists = [self.players["test-ann"], self.players["test-bob"]]

    async def long_ago(self):
        """What the archive holds."""
        for name in CAST:
            await self.stage.send(self.stage.stream(name, "profile"), "confirm_account")
        await idle_player.long_ago(self.stage)
        for player in (*self.duellists, self.players["test-erased"]):
            await self._collect(player)
        duel = await self._ladder_duel()
        await duel.play()
        await self._settled(duel)
        streams = [duel.stream]
        for game in ("elementar", "army"):
            live = await self._match(game, "archived")
            await self._take_back(live)
            await self._send_twice(live.stream, {"type": "undo"}, self.players["guest"])
            await self._send_twice(live.stream, {"type": "redo"}, self._undone_by[live.stream])
            await live.catch_up()
            await live.play()
            streams.append(live.stream)
        for stream in (*streams, pairing_of(duel.stream)):
            await eventually(lambda stream=stream: self._has_left_redis(stream))
        self.facts["archived"] = streams

    async def topics(self):
        for name, topic in TOPICS.items():
            self.facts["topics"][name] = await topic.live_through(self.stage)

    async def lately(self):
        """What is only in Redis."""
        client, facts = self.client, self.facts
        voided = await self._ladder_duel()
        for _ in range(4):
            await voided.move(voided.waiting[0], {"type": "plan"})
        await voided.move(1, {"type": "resign"})
        await self._settled(voided)
        await accepted(client, pairing_of(voided.stream), {"type": "void_match", "reason": "a test"})
        for player in self.duellists:
            await event_in(client, stream_of(player, "profile"), "result_voided")
        forfeited = await self._match("elementar", "forfeited", turn_seconds=1)
        await event_in(client, forfeited.stream, "match_finished")
        aborted = await self._match("army", "aborted")
        await accepted(client, aborted.stream, {"type": "abort_match", "reason": "a test"})
        facts["finished"] = [voided.stream, forfeited.stream, aborted.stream]

        duel = await self._ladder_duel()
        facts["staked"] = duel.stream
        timed = await self._match("elementar", "timed", turn_seconds=WEEK)
        await timed.play(lambda: timed.version >= 30)
        for live in (duel, timed, await self._match("army", "live")):
            await self._take_back(live)
            facts["live"].append({"match": live.stream, "may_redo": self._undone_by[live.stream]})
        assert await self.redis.exists(PartitionKeys(partition_of(timed.stream)).snapshot(timed.stream))
        origin = facts["archived"][1]
        fork = await client.fork_match(origin, len(await client.read(origin)) - 10)
        facts["live"].append({"match": fork, "may_redo": None})

        wallet = stream_of(self.duellists[0], "wallet")
        await self._send_twice(wallet, {"type": "grant_runes", "amount": 7, "reason": "ünïcode 🎲"})
        await self._send_twice(timed.stream, {"type": "end_turn"}, self._undone_by[timed.stream], expect=1)
        await order(client, self.duellists[1], _pull("unrevealed"), "pull_delivered")

    async def while_stopped(self):
        wallet = stream_of(self.players["guest"], "wallet")
        command = {"type": "grant_runes", "amount": 123, "reason": "sent while no worker ran"}
        envelope = {"id": "waiting", "stream": wallet, "actor": "operator.tester", "command": command}
        commands = PartitionKeys(partition_of(wallet)).commands
        await self.redis.xadd(commands, {"json": msgspec.json.encode(envelope)})
        self.facts["waiting"] = envelope
        await idle_player.insist_on_archived(self.redis, self.facts["topics"]["idle_player"])

    async def _collect(self, player):
        client, album = self.client, stream_of(player, "album")
        grant = {"type": "grant_runes", "amount": 50_000, "reason": "a test"}
        await accepted(client, stream_of(player, "wallet"), grant)
        await accepted(client, stream_of(player, "profile"), {"type": "confirm_account"})
        starter = await accepted(client, album, {"type": "take_starter_pack"}, actor=player)
        await order(client, player, _pull("first"), "pull_delivered")
        await order(client, player, {"type": "rotate_seed"}, "seed_revealed")
        stones = {"type": "buy_materials", "material": "smithing_stone", "amount": 3}
        await order(client, player, stones, "materials_delivered")
        for card in (LONGSWORD, VAGABOND):
            await order(client, player, {"type": "upgrade_card", "card": card}, "card_upgraded")
        for card in (WOLF, FIRE_POT):
            await accepted(
                client, album, {"type": "grant_cards", "card": card, "copies": 2, "reason": "a test"}
            )
        await order(client, player, {"type": "star_up", "card": WOLF}, "card_starred")
        await order(client, player, {"type": "sell_cards", "card": FIRE_POT}, "cards_sold")
        deck = {"type": "save_deck", "name": "mine", "cards": starter.events[-1]["cards"]}
        await order(client, player, deck, "deck_saved")

    async def _ladder_duel(self):
        join = {"type": "join_queue", "game": "tcg", "mode": "ladder", "deck": "mine", "bid": 1_000}
        tickets = [
            await accepted(self.client, stream_of(player, "profile"), join, actor=player)
            for player in self.duellists
        ]
        for ticket in tickets:
            matched = await event_in(self.client, ticket.stream, "ticket_matched", ticket.version)
        return await PlayedMatch.open(self.client, self.redis, matched["match"])

    async def _settled(self, duel):
        await event_in(self.client, pairing_of(duel.stream), "pairing_settled")

    async def _match(self, game, token, **terms):
        stream = f"match.0.{game}-{token}"
        seats = [self.players["test-ann"], self.players["test-erased"]]
        command = {"type": "create_match", "game": game, "seats": seats, "setup": SETUPS[game], "seed": 7}
        await accepted(self.client, stream, command | terms)
        return await PlayedMatch.open(self.client, self.redis, stream)

    async def _take_back(self, live):
        """Undo a move, redo it and undo it again, so that there is one to redo."""
        if live.game.name == "army":
            # Its bot would play the whole battle out in one move.
            await live.play(lambda: not live.state.is_recruiting)
            for _ in range(3):
                await live.move(0, {"type": "step"})
        await live.play(lambda: live.may_undo is not None)
        seat = live.may_undo
        for command in (Undo(), Redo(), Undo()):
            await live.move(seat, command)
        self._undone_by[live.stream] = live.seats[seat]

    async def _has_left_redis(self, stream):
        return not await self.redis.exists(PartitionKeys(partition_of(stream)).stream(stream))

    async def _send_twice(self, stream, command, actor="operator.tester", **options):
        sent = {"stream": stream, "command": command, "actor": actor, "id": "sent-twice", **options}
        await self.client.send(**sent)
        again = await self.client.send(**sent)
        outcome = {"retry": True, "version": again.version, "events": again.events}
        if again.error is not None:
            outcome["error"] = {"code": again.error.code}
        self.facts["retries"].append({"sent": sent, "outcome": outcome})


def _pull(seed):
    return {"type": "pull", "banner": "standard", "seed": seed}
