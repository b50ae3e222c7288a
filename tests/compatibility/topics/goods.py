"""Another currency, items, offers, unopened packs, and a banner of items."""

CONTENT = {
    "ledger": {"currencies.toml": '[gems]\nname = "Gems"\nstarting = 1_000'},
    "inventory": {
        "offers.toml": """
[pouch]
name = "Pouch"
price = { gems = 10, runes = 1_000 }
bundle = { items = { golden_rune = 3 } }

[too_dear]
name = "Too Dear"
price = { gems = 1_000_000 }
bundle = { items = { golden_rune = 1 } }
"""
    },
    "shop": {
        "banners/trinkets.toml": """
name = "Trinkets"
price = 50
currency = "gems"
pack_size = 1

[items]
golden_rune = "common"

[[tiers]]
name = "common"
"""
    },
}
TABLES = {
    "currency_movements": "currency, player, version, amount, balance",
    "item_holdings": "player, item, held",
    "packs": "player, banner, action, change",
    "offer_orders": "order_id, offer, status",
}


async def live_through(stage):
    inventory = stage.stream("cat", "inventory")
    await stage.operate("ledger", "grant", "test-cat", 500, "--currency", "gems")
    await stage.operate("ledger", "grant", "test-cat", 50_000)
    for offer in ("welcome", "plate_ember", "pouch"):
        delivered = await stage.does("cat", "inventory", "buy_offer", offer=offer, until="offer_delivered")
    await stage.does("cat", "inventory", "buy_offer", offer="too_dear", until="offer_cancelled")
    for item in ("plate_ember", "mat_limgrave"):
        await stage.does("cat", "inventory", "equip_item", item=item)
    await stage.does("cat", "inventory", "empty_slot", slot="playmat")
    await stage.does("cat", "inventory", "sell_items", item="golden_rune")
    for count in (1, 99):
        use = {"item": "golden_rune", "count": count, "purpose": "test", "cause": f"use-{count}"}
        await stage.send(inventory, "consume_items", **use)
    await stage.operate("offers", "refund", delivered["order"])
    await stage.operate("inventory", "grant", "test-cat", "golden_rune=5", "--pack", "trinkets=2")
    await stage.operate("inventory", "revoke", "test-cat", "golden_rune", 1)
    await stage.sees("cat", "album", "packs_granted", banner="trinkets")
    for banner in ("standard", "trinkets"):
        await _open_pack(stage, banner)
    kept = await stage.does("cat", "inventory", "buy_offer", offer="pouch", until="offer_delivered")
    return {"order": kept["order"]}


def questions(cast, facts):
    cat = cast["cat"]
    return [
        ("ledger", "currencies"),
        ("ledger", "statement", cat, "--currency", "gems"),
        ("ledger", "statement", cat),
        ("inventory", "show", cat),
        ("offers", "orders", cat),
        ("album", "show", cat),
        ("album", "receipts", cat),
    ]


async def carry_on(stage, facts):
    again = {"type": "buy_offer", "offer": "welcome"}
    refused = await stage.client.send(stage.stream("cat", "inventory"), again, actor=stage.cast["cat"])
    assert refused.error.code in ("already_owned", "limit_reached")
    await stage.does("cat", "inventory", "equip_item", item="mat_limgrave")
    assert len((await _open_pack(stage, "standard"))["cards"]) == 5
    await _open_pack(stage, "trinkets")
    await stage.operate("offers", "refund", facts["order"])
    refund = await stage.sees("cat", "inventory", "offer_refunded", order=facts["order"])
    assert refund["price"] == {"gems": 10, "runes": 1_000}


async def _open_pack(stage, banner):
    pull = {"banner": banner, "seed": "mine", "unopened": True}
    return await stage.does("cat", "album", "pull", **pull, until="pull_delivered")
