"""Fills a running deployment with all that makes the console's screens crowded, through its own commands."""

import asyncio
import itertools
import secrets
from types import SimpleNamespace

from runebus.client import BusClient
from runebus.client.gateway import GatewayClient
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.settings import GatewaySettings
from runebus.store.connection import connect
from runebus_contracts import ledger, payments
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.support.waiting import PATIENCE_SECONDS

GIVEN = ("Margit", "Søren", "Zoë", "太郎", "نور", "Bartholomew-Maximil", "<b>Eve", "Ana")
FAMILY = ("Fell", "Müller", "Okafor", "O'Neil", "Łuk", "Vance", "Ito")
VOID_REASON = "The two accounts belong to one person, who lost on purpose"
SUSPENSION_REASON = "Win trading, ticket 4711"


async def fill(site):
    """`site` has `.url` and `.redis`. Every name ends with `.tag`, so that a store can be filled twice.

    `.hero` has a little of everything, and is suspended. They won `.voided` against `.rival`, and had spent
    the winnings. `.crowded` is a match with as many seats as any game has, and `.operator` did all the deeds.
    """
    busy = SimpleNamespace(tag=secrets.token_hex(2))
    async with asyncio.timeout(PATIENCE_SECONDS), connect(site.redis) as redis, BusClient(site.redis) as bus:
        accounts, logins = Directory(redis), await Logins.open(redis, GatewaySettings())
        names = [f"{given} {family} {busy.tag}" for family, given in itertools.product(FAMILY, GIVEN)]
        busy.players = [await accounts.create(name) for name in names]
        busy.hero, busy.rival, *_ = busy.players
        busy.guest = await accounts.create()
        busy.operator = await accounts.create(f"Ada {busy.tag}", role="operator")
        busy.rivals_login = await logins.begin(busy.rival)
        async with GatewayClient(site.url, login=await logins.begin(busy.operator)) as staff:
            await asyncio.gather(_shop(bus, busy.hero.actor), _befriend(bus, busy), _play(bus, staff, busy))
            await _cheat_and_be_caught(bus, staff, busy)
    return busy


async def _send(bus, player, kind, type, /, **fields):
    record = await bus.send(stream_of(player, kind), {"type": type, **fields}, actor=player)
    assert record.ok, record.error
    return record


async def _until(bus, stream, type, after=0):
    async for record in bus.follow(stream, after=after):
        if any(event["type"] == type for event in record.events):
            return


async def _act(staff, name, subject, reason, **fields):
    request = {"id": secrets.token_hex(6), "subject": subject, "reason": reason, "fields": fields}
    await staff.request("POST", f"/v1/operator/actions/{name}", request)


async def _shop(bus, player):
    await bus.send(
        stream_of(player, ledger.KIND), ledger.GrantRunes(500_000, "A prize"), actor="operator.sam"
    )
    await _send(bus, player, "album", "open_album")
    for number in range(12):
        if number == 9:
            await _send(bus, player, "album", "rotate_seed")
        pull = await _send(bus, player, "album", "pull", banner="standard", seed="mine")
        await _until(bus, pull.stream, "pull_delivered", pull.version)
    order = await _send(bus, player, "inventory", "buy_offer", offer="plate_tide")
    await _until(bus, order.stream, "bundle_given", order.version)
    for status in ("pending", "paid"):
        report = payments.ReportPayment(
            "store", secrets.token_hex(12), player, "runes_large", 1, 499, "usd", status
        )
        stream = payments.payment_stream(report.provider, report.transaction)
        assert (await bus.send(stream, report, actor="service.store")).ok
    async for record in bus.follow(stream_of(player, ledger.KIND)):
        if any(event.get("cause") == stream for event in record.events):
            return


async def _befriend(bus, busy):
    for friend in busy.players[1:7]:
        await _send(bus, busy.hero.actor, "social", "add_friend", player=friend.actor)
        await _send(bus, friend.actor, "social", "add_friend", player=busy.hero.actor)
    await _send(bus, busy.hero.actor, "social", "block_player", player=busy.guest.actor)


async def _play(bus, staff, busy):
    actors, hero = [each.actor for each in busy.players], busy.hero.actor
    for other in actors[1:13]:
        await bus.send(await bus.create_match("army", [hero, other]), {"type": "resign"}, actor=other)
    widest = max(await staff.get("/v1/games"), key=lambda game: game["max_seats"])
    busy.crowded = await bus.create_match(widest["name"], actors[: widest["max_seats"]])
    await bus.create_match(widest["name"], [hero, actors[5], actors[13], busy.guest.actor])
    busy.against_bot = await bus.create_match("elementar", [hero, "bot.tactician.1"])
    await _act(staff, "abort", busy.against_bot, "The player asked for it after a power cut")


async def _cheat_and_be_caught(bus, staff, busy):
    hero, rival = busy.hero.actor, busy.rival.actor
    start = {"id": secrets.token_hex(4), "game": "tcg", "seats": [hero, rival], "stake": 5_000, "rated": True}
    started = await staff.request("POST", "/v1/operator/matches", start)
    assert started.get("match"), started
    busy.voided = started["match"]
    await bus.send(busy.voided, {"type": "resign"}, actor=rival)
    await _until(bus, pairing_of(busy.voided), "pairing_settled")
    balance = (await staff.get(f"/v1/streams/{stream_of(hero, ledger.KIND)}"))["view"]["balance"]
    await bus.send(
        stream_of(hero, ledger.KIND), ledger.Debit(balance - 100, ledger.SHOP, "materials", "spent")
    )
    await _act(staff, "void", busy.voided, VOID_REASON)
    await _act(staff, "suspend", hero, SUSPENSION_REASON, hours=168)
