import asyncio

import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.worker.reading import AggregateReader
from runebus.features.gacha.service import SERVICE as GACHA
from runebus.features.inventory.service import SERVICE, inventory_service
from runebus.features.ledger.service import SERVICE as LEDGER
from runebus.host.running import hosting
from runebus_contracts import bundles, ledger
from runebus_contracts import inventory as m
from runebus_contracts.bundles import Bundle
from runebus_domain import inventory
from runebus_domain import ledger as wallets
from runebus_domain.kernel import events_in
from tests.inventory.shop import ALBUM, ANN, EVE, INVENTORY, WALLET, Shop
from tests.support.jobs import jobs_of
from tests.support.waiting import eventually

PRIZE = Bundle({"runes": 500, "gems": 7}, {"potion": 3, "plate_tide": 1}, {"standard": 2})


@pytest.fixture
def shop(project_content):
    return Shop()


def test_a_cause_gives_once_however_often_and_with_whatever_it_is_sent(shop):
    assert not shop.publish(bundles.give(ANN, PRIZE, "quest:1", "quest")).retry
    shop.advance(400 * 24 * 60 * 60)
    assert shop.publish(bundles.give(ANN, PRIZE, "quest:1", "quest")).retry
    assert shop.audit() == []
    assert shop.publish(bundles.give(ANN, Bundle({"runes": 9}), "quest:1", "gift")).error.code == "id_reused"

    assert shop.state(INVENTORY).items == PRIZE.items
    assert shop.balances() == (10_500, 107)
    assert [event["packs"] for event in shop.events(ALBUM, "packs_granted")] == [2]


def test_a_bundle_is_given_whole_when_the_content_no_longer_has_its_currency():
    shop = Shop()
    shop.publish(bundles.give(ANN, PRIZE, "prize", "prize"))
    assert (shop.balances(), shop.audit()) == ((10_500, 7), [])


def test_taking_back_what_was_never_given_is_a_difference_in_the_audit(shop):
    shop.publish(bundles.take_back(ANN, PRIZE, "prize"))
    assert any("taken back that it hadn't given" in each for each in shop.audit())


def test_the_longest_cause_gives_to_each_player(shop):
    for player in (ANN, "player.0.bob"):
        assert shop.publish(bundles.give(player, PRIZE, "x" * 200, "gift")).events


def test_taking_back_takes_what_is_left_once_and_records_the_rest(shop):
    shop.publish(bundles.give(ANN, PRIZE, "pay:1", "payment"))
    shop.ask(m.EquipItem("plate_tide"))
    shop.ask(m.ConsumeItems("potion", 2, "heal", "c"), "service.quests")
    shop.ask(ledger.Debit(10_400, "shop", "test", "c"), "service.quests", WALLET)

    for _ in range(2):
        shop.publish(bundles.take_back(ANN, PRIZE, "pay:1"))

    assert shop.state(INVENTORY) == inventory.Inventory()
    assert shop.balances() == (0, 100)
    assert [event["shortfall"] for event in shop.events(INVENTORY, "bundle_taken_back")] == [{"potion": 2}]
    assert [event["shortfall"] for event in shop.events(WALLET, "taken_back")] == [{"runes": 400}]
    assert [event["packs"] for event in shop.events(ALBUM, "packs_revoked")] == [2]
    assert shop.audit() == []


def test_taking_back_a_spare_leaves_the_copy_that_another_cause_gave(shop):
    plate = Bundle(items={"plate_tide": 1})
    for cause in ("first", "second"):
        shop.publish(bundles.give(ANN, plate, cause, "gift"))
    shop.ask(m.EquipItem("plate_tide"))
    shop.publish(bundles.take_back(ANN, plate, "first"))
    assert shop.state(INVENTORY) == inventory.Inventory(plate.items, {"nameplate": "plate_tide"})


def test_a_price_in_two_currencies_is_paid_whole_or_not_at_all(shop):
    shop.ask(m.BuyOffer("chest"))
    assert (shop.balances(), shop.state(INVENTORY).items) == ((9_000, 45), {"potion": 3})

    shop.ask(m.BuyOffer("chest"))
    assert (shop.balances(), shop.state(INVENTORY).items) == ((9_000, 45), {"potion": 3})
    assert [event["code"] for event in shop.events(INVENTORY, "offer_cancelled")] == ["cannot_pay"]
    assert shop.audit() == []


def test_a_refund_gives_the_price_back_once_and_lets_the_player_buy_again(shop):
    (order,) = events_in(shop.ask(m.BuyOffer("potions")), m.OfferOrdered)
    assert shop.publish(m.refund(order, EVE, "a slip")).ok
    assert shop.audit() == []
    assert shop.publish(m.refund(order, "operator.max", "again")).error.code == "id_reused"
    assert shop.publish(bundles.take_back(ANN, order.bundle, order.order)).error.code == "id_reused"
    assert (shop.balances()[0], shop.state(INVENTORY).items) == (10_000, {})
    assert shop.ask(m.BuyOffer("potions")).ok


def test_a_payment_by_anyone_else_delivers_no_order(project_content):
    shop = Shop(without=["inventory"])
    (order,) = events_in(shop.ask(m.BuyOffer("chest")), m.OfferOrdered)
    paid = shop.ask(ledger.Pay({"runes": 1}, "shop", "offer", order.order), "service.quests", WALLET)
    assert list(inventory.reactions.from_wallet(paid)) == []


def test_without_the_gacha_the_rest_of_a_bundle_is_given(project_content):
    shop = Shop(SERVICE)
    shop.publish(bundles.give(ANN, PRIZE, "prize", "prize"))
    assert (shop.balances(), shop.audit()) == ((10_500, 107), [])


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_or_doubled_whatever_goes_wrong(project_content, seed):
    shop = Shop(seed=seed, faults=True)
    assert shop.play_scenes(6) == [], shop.trace


async def test_a_hundred_purchases_at_once_of_a_one_each_offer_deliver_once(url, redis, client):
    bus = Bus(url, redis, BusSettings(batch_size=8))
    jobs = [job for service in (LEDGER, SERVICE, GACHA) for job in jobs_of(service, bus)]
    async with hosting(bus, jobs):
        await client.send(WALLET, ledger.GrantRunes(10**6, "enough for all"), actor=EVE)
        buying = (client.send(INVENTORY, m.BuyOffer("welcome"), actor=ANN) for _ in range(100))
        records = await asyncio.gather(*buying)
        await eventually(lambda: client.read(ALBUM))

    (order,) = (order for record in records for order in events_in(record, m.OfferOrdered))
    assert (await AggregateReader(redis).load(inventory.INVENTORY, INVENTORY)).state.items == {
        "mat_limgrave": 1
    }
    assert (
        await AggregateReader(redis).load(wallets.WALLET, WALLET)
    ).state.balance == 1_010_000 - order.price["runes"]
    assert len(await client.read(ALBUM)) == 1


async def test_packs_that_are_owed_while_the_gacha_is_left_out_come_when_it_returns(url, redis, client):
    bus, gift = (
        Bus(url, redis, BusSettings()),
        bundles.give(ANN, Bundle({"runes": 1}, packs={"standard": 2}), "c", "gift"),
    )
    async with hosting(bus, [*jobs_of(LEDGER, bus), *jobs_of(inventory_service(has_packs=False), bus)]):
        await client.send(gift.stream, gift.command, actor=gift.actor, id=gift.id)
        await eventually(lambda: client.read(WALLET))
    async with hosting(bus, [*jobs_of(GACHA, bus), *jobs_of(SERVICE, bus)]):
        (record,) = await eventually(lambda: client.read(ALBUM))
    assert record.command["packs"] == 2
