"""The gacha and the ledger together, on a real store."""

import asyncio
import json
from contextlib import asynccontextmanager

import msgspec
import pytest

from runebus.bus.content.store import ContentStore
from runebus.bus.cursor import Cursor
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.worker.reading import AggregateReader
from runebus.features.gacha.receipts import receipts
from runebus.features.gacha.service import gacha_service
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.host.running import hosting
from runebus.operations.audit import audit
from runebus_contracts import gacha as m
from runebus_contracts import ledger
from runebus_domain.gacha import Stockroom, why_unproven
from tests.gacha.trinkets import ALBUM, GAMES, KNIGHT, RAT, SHOP, WALLET, WOLF
from tests.ledger.wallets import ANN
from tests.support.jobs import jobs_of
from tests.support.store import store_on
from tests.support.waiting import eventually

GACHA, LEDGER = gacha_service(GAMES), LEDGER_SERVICE


class Economy:
    def __init__(self, url, redis, client):
        self.redis, self.client = redis, client
        self.bus = Bus(url, redis, BusSettings(snapshot_every=3))
        self.jobs = {
            job.name: job for service in (GACHA, LEDGER) for job in jobs_of(service, self.bus, GAMES)
        }

    def running(self, *names):
        return hosting(self.bus, [self.jobs[name] for name in names or self.jobs])

    async def album(self):
        return (await AggregateReader(self.redis).load(GACHA.deciders[0], ALBUM)).state

    async def balance(self):
        return (await AggregateReader(self.redis).load(LEDGER.deciders[0], WALLET)).state.balance

    async def differences(self, grace_seconds=-1):
        checks = [check() for check in (*GACHA.checks, *LEDGER.checks)]
        deciders = [*GACHA.deciders, *LEDGER.deciders]
        report = await audit(self.redis, deciders, checks=checks, grace_seconds=grace_seconds)
        return [difference.cause for difference in report.differences]

    async def settled(self):
        async def is_clean():
            return not await self.differences()

        await eventually(is_clean)


@pytest.fixture
async def economy(url, redis, client):
    await redis.hset("rb:{content}:current", "shop", await ContentStore(redis).put(msgspec.json.encode(SHOP)))
    return Economy(url, redis, client)


async def test_of_100_purchases_that_each_cost_the_whole_balance_one_succeeds(economy, client):
    async with economy.running():
        await client.send(ALBUM, m.OpenAlbum(), actor=ANN)
        pulls = [client.send(ALBUM, m.Pull("standard", f"s{n}", packs=2), actor=ANN) for n in range(100)]
        assert all(record.ok for record in await asyncio.gather(*pulls))
        await economy.settled()
    ends = [event["type"] for record in await client.read(ALBUM) for event in record.events]
    assert (ends.count("pull_delivered"), ends.count("order_cancelled")) == (1, 99)
    assert (
        await economy.balance(),
        sum(owned.copies for owned in (await economy.album()).cards.values()),
    ) == (0, 10)


@pytest.mark.parametrize(
    ("copies", "rivals"),
    [
        (1, [m.SellCards(RAT), m.SellCards(RAT)]),
        (2, [m.SellCards(RAT, 2), m.StarUp(RAT)]),
        (2, [m.StarUp(RAT), m.SellCards(RAT, 2)]),
    ],
)
async def test_a_copy_is_spent_once(economy, client, copies, rivals):
    async with economy.running():
        await client.send(WALLET, ledger.OpenWallet())
        await client.send(ALBUM, m.GrantCards(RAT, "a test", copies))
        records = await asyncio.gather(*(client.send(ALBUM, command, actor=ANN) for command in rivals))
        await economy.settled()
    assert sorted(record.ok for record in records) == [False, True]
    owned = (await economy.album()).owned(RAT)
    assert (owned.copies, owned.stars, await economy.balance()) in [
        (0, 0, 10_000 + 100 * copies),
        (1, 1, 10_000),
    ]


STEPS = ("album", "gacha.album", "wallet", "gacha.wallet", "album")


async def is_caught_up(economy, name):
    kind = name.rpartition(".")[2]
    source, position = ("commands", "position") if name == kind else ("log", "reader:gacha")
    last = await economy.redis.xrevrange(f"rb:{{{kind}.0}}:{source}", count=1)
    return not last or last[0][0] in str(await economy.redis.hgetall(f"rb:{{{kind}.0}}:{position}")).encode()


@asynccontextmanager
async def dying_before_its_cursor_moves(monkeypatch):
    """A reactor that has published, and then dies."""
    died = asyncio.Event()

    async def die(*_):
        died.set()
        raise ConnectionResetError

    with monkeypatch.context() as patch:
        patch.setattr(Cursor, "advance", die)
        yield died


async def test_stopped_after_every_step_with_every_message_twice_each_order_ends_one_way(
    economy, client, redis, monkeypatch
):
    async with economy.running():
        await client.send(ALBUM, m.TakeStarterPack(), actor=ANN)
        await client.send(ALBUM, m.GrantCards(WOLF, "a test", 2))
        await client.send(ALBUM, m.BuyMaterials("stone", 3), actor=ANN)
        await economy.settled()
        for name in STEPS:
            await eventually(lambda name=name: is_caught_up(economy, name))
    # A pull, a sale and an upgrade that go through, then a pull and an upgrade that the wallet declines.
    commands = [
        m.Pull("standard", "a"),
        m.SellCards(WOLF),
        m.UpgradeCard(KNIGHT),
        m.Pull("standard", "b"),
        m.UpgradeCard(WOLF),
    ]
    for number, command in enumerate(commands * 2):
        envelope = {
            "id": f"c{number % 5}",
            "stream": ALBUM,
            "actor": ANN,
            "command": msgspec.to_builtins(command),
        }
        await redis.xadd("rb:{album.0}:commands", {"json": json.dumps(envelope)})

    for number, name in enumerate(STEPS, 1):
        if "." in name:
            async with dying_before_its_cursor_moves(monkeypatch) as died, economy.running(name):
                await died.wait()
        async with economy.running(name):
            await eventually(lambda name=name: is_caught_up(economy, name))
        assert await economy.differences(grace_seconds=60) == []
        assert bool(await economy.differences()) == (number < len(STEPS))

    for kind, least in (("album", 9), ("wallet", 5)):
        log = [json.loads(fields[b"json"]) for _, fields in await redis.xrange(f"rb:{{{kind}.0}}:log")]
        assert sum("retry" in record for record in log) >= least
    album = await economy.album()
    assert await economy.balance() == 10_000 - 600 - 5_000 + 400 - 500
    assert sum(owned.copies for owned in album.cards.values()) == 3 + 2 + 5 - 1
    assert (album.owned(KNIGHT).level, album.owned(WOLF).level, album.materials) == (1, 0, {"stone": 3})


async def test_the_audit_names_each_way_in_which_goods_and_runes_part(economy, client):
    async with economy.running("album", "wallet"):
        await client.send(ALBUM, m.GrantCards(RAT, "a test"))
        for _ in range(4):
            await client.send(ALBUM, m.BuyMaterials("stone"))
        await client.send(ALBUM, m.SellCards(RAT))
        for version in (3, 4, 9):
            await client.send(WALLET, ledger.Debit(200, "shop", "materials", f"{ALBUM}@{version}"))
        await client.send(ALBUM, m.CancelOrder(f"{ALBUM}@4", "oops"))
        await client.send(ALBUM, m.DeliverOrder(f"{ALBUM}@5"))
    assert await economy.differences() == [
        "it is stuck: neither paid nor cancelled",
        "it is stuck: paid, and not delivered",
        "it was cancelled, so the wallet should show +0 runes, not -200",
        "it was delivered, so the wallet should show -200 runes, not +0",
        "the cards were sold, so the wallet should show +100 runes, not +0",
        "no order is known, so the wallet should show +0 runes, not -200",
    ]


async def test_receipts_carry_a_seed_only_once_it_is_revealed(economy, client, redis):
    async with economy.running():
        for command in (m.OpenAlbum(), m.Pull("standard", "a"), m.RotateSeed(), m.Pull("standard", "b")):
            assert (await client.send(ALBUM, command, actor=ANN)).ok
            await economy.settled()
    found = [receipt async for receipt in receipts(store_on(redis), Stockroom(GAMES), ALBUM)]
    assert [why_unproven(receipt) for receipt in found] == [None, "the secret seed has not been revealed"]
