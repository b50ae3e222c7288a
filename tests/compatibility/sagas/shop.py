"""The sagas of albums, inventories and payments."""

from runebus_contracts import bundles
from runebus_contracts.payments import payment_stream
from runebus_contracts.players import stream_of
from tests.compatibility.driving import order
from tests.compatibility.mid_saga_logs import ending
from tests.compatibility.sagas.stage import OPERATOR, WHY, Saga, own, sent

LONGSWORD, FIRE_POT = 418, 410
PULL = {"type": "pull", "banner": "standard", "seed": "s"}
TRINKETS = PULL | {"banner": "trinkets"}
KIT = {"currencies": {"gems": 50, "runes": 500}, "items": {"golden_rune": 1}, "packs": {"trinkets": 1}}


def arrivals(player, **fields):
    """Of a `KIT`."""
    return [
        ending(stream_of(player, "inventory"), "bundle_given", **fields),
        ending(stream_of(player, "wallet"), "runes_credited", amount=500),
        ending(stream_of(player, "wallet"), "currency_credited", amount=50),
        ending(stream_of(player, "album"), "packs_granted"),
    ]


async def album_orders(stage):
    player = await stage.collector()
    album, wallet = stream_of(player, "album"), stream_of(player, "wallet")
    await stage.operate(album, {"type": "grant_cards", "card": FIRE_POT, "copies": 2, **WHY})
    stones = {"type": "buy_materials", "material": "smithing_stone", "amount": 3}
    await order(stage.client, player, stones, "materials_delivered")
    commands = (
        PULL,
        stones | {"material": "glovewort"},
        {"type": "upgrade_card", "card": LONGSWORD},
        {"type": "sell_cards", "card": FIRE_POT},
    )
    ends = [
        *(ending(album, each) for each in ("pull_delivered", "card_upgraded", "cards_sold")),
        ending(album, "materials_delivered", material="glovewort"),
        ending(wallet, "runes_credited", purpose="sale"),
    ]
    return Saga([own(player, "album", each) for each in commands], ends)


async def unpaid_pull(stage):
    player = stage.player()
    await stage.do(player, "album", {"type": "open_album"})
    cancelled = ending(stream_of(player, "album"), "order_cancelled")
    return Saga([own(player, "album", PULL | {"packs": 10})], [cancelled])


async def items_pulled_for_gems(stage):
    player = stage.player()
    await stage.do(player, "album", {"type": "open_album"})
    ends = [
        ending(stream_of(player, "wallet"), "currency_debited"),
        ending(stream_of(player, "inventory"), "bundle_given"),
    ]
    return Saga([own(player, "album", TRINKETS)], ends)


async def given_pack_opened(stage):
    player = await stage.owner({"packs": {"trinkets": 1}})
    drawn = ending(stream_of(player, "inventory"), "bundle_given", purpose="pull")
    return Saga([own(player, "album", TRINKETS | {"unopened": True})], [drawn])


async def offer_bought(stage):
    player = stage.player()
    ends = [
        ending(stream_of(player, "wallet"), "price_paid"),
        ending(stream_of(player, "inventory"), "offer_delivered"),
        ending(stream_of(player, "album"), "packs_granted"),
    ]
    return Saga([own(player, "inventory", {"type": "buy_offer", "offer": "welcome"})], ends)


async def unpaid_offer(stage):
    player = stage.player()
    correct = {"type": "correct_runes", "direction": "debit", "amount": 9_000, **WHY}
    await stage.do(player, "wallet", {"type": "open_wallet"})
    await stage.operate(stream_of(player, "wallet"), correct)
    cancelled = ending(stream_of(player, "inventory"), "offer_cancelled")
    return Saga([own(player, "inventory", {"type": "buy_offer", "offer": "welcome"})], [cancelled])


async def offer_refunded(stage):
    player = stage.player()
    ordered = await stage.do(player, "inventory", {"type": "buy_offer", "offer": "welcome"})
    await stage.until(player, "album", "packs_granted")
    bought = {field: ordered[field] for field in ("order", "offer", "price", "bundle")}
    refund = {"type": "refund_offer", **bought, "by": OPERATOR, **WHY}
    ends = [
        ending(stream_of(player, "wallet"), "runes_credited", purpose="refund"),
        ending(stream_of(player, "album"), "packs_revoked"),
    ]
    return Saga([sent(stream_of(player, "inventory"), refund, bundles.ACTOR)], ends)


async def items_sold_and_equipped(stage):
    player = await stage.owner({"items": {"golden_rune": 1, "plate_ember": 1}})
    commands = {"type": "sell_items", "item": "golden_rune"}, {"type": "equip_item", "item": "plate_ember"}
    ends = [
        ending(stream_of(player, "wallet"), "runes_credited", amount=250),
        ending(stream_of(player, "profile"), "equipment_noted"),
    ]
    return Saga([own(player, "inventory", each) for each in commands], ends)


def _payment(stage):
    player, paid = stage.player(), {"provider": "test", "transaction": stage.name("t")}
    report = {"type": "report_payment", **paid, "player": player, "product": "kit"}
    return player, payment_stream(**paid), report, {"type": "refund_payment", **paid}


async def payment(stage):
    player, stream, report, _ = _payment(stage)
    listed = ending(stream_of(player, "payer"), "payment_listed")
    return Saga([sent(stream, report)], [*arrivals(player), listed])


async def refund_with_shortfalls(stage):
    """The item, the pack and the gems have been used, so each of their streams has a shortfall to tell."""
    player, stream, report, refund = _payment(stage)
    await stage.operate(stream, report)
    await stage.until(player, "album", "packs_granted")
    await stage.until(player, "wallet", "currency_credited", amount=50)
    await stage.do(player, "album", TRINKETS | {"unopened": True})
    await stage.until(player, "inventory", "bundle_given", purpose="pull")
    await stage.do(player, "inventory", {"type": "sell_items", "item": "golden_rune", "count": 3})
    spend = {"type": "correct_runes", "direction": "debit", "amount": 1_050, "currency": "gems", **WHY}
    await stage.operate(stream_of(player, "wallet"), spend)
    shortfalls = {**KIT, "currencies": {"gems": 50}}
    ends = [ending(stream, "shortfall_recorded", shortfall={part: lost}) for part, lost in shortfalls.items()]
    return Saga([sent(stream, refund)], [*ends, ending(stream_of(player, "wallet"), "taken_back")])


STEPS = {
    album_orders: 3,
    unpaid_pull: 3,
    items_pulled_for_gems: 4,
    given_pack_opened: 2,
    offer_bought: 4,
    unpaid_offer: 3,
    offer_refunded: 2,
    items_sold_and_equipped: 2,
    payment: 3,
    refund_with_shortfalls: 4,
}
