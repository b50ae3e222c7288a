"""Payments in real money: delivered, pending, failed, disputed, and refunded with a shortfall."""

from runebus_contracts.payments import payment_stream

CONTENT = {
    "payments": {
        "products.toml": """
[kit]
name = "Kit"
bundle = { currencies = { gems = 40 }, items = { golden_rune = 2 }, packs = { standard = 2 } }
"""
    }
}
TRANSACTIONS = ("kept", "pending", "failed", "refunded")
TABLES = {
    "payments": "payment, player, status, amount, amount_refunded",
    "payment_shortfalls": "payment, sort, id, amount",
}


async def live_through(stage):
    await _buy(stage, "refunded")
    await stage.sees("dan", "album", "packs_granted")
    await stage.does("dan", "inventory", "sell_items", item="golden_rune")
    await stage.operate("payment", "refund", "test", "refunded")
    await stage.event(payment_stream("test", "refunded"), "shortfall_recorded")
    await _buy(stage, "kept")
    await _report(stage, "kept", "report_dispute", dispute="first", status="open")
    for status in ("pending", "failed"):
        await _buy(stage, status, status=status)
    return {}


def questions(cast, facts):
    return [
        *(("payment", "show", "test", transaction) for transaction in TRANSACTIONS),
        ("payment", "list", cast["dan"]),
    ]


async def carry_on(stage, facts):
    repeat = {"type": "report_payment", "provider": "test", "transaction": "kept", **_purchase(stage)}
    assert (await stage.client.send(payment_stream("test", "kept"), repeat)).error.code == "already_known"
    paid = await _buy(stage, "pending")
    await stage.sees("dan", "inventory", "bundle_given", cause=paid.stream)
    lost = await _report(stage, "kept", "report_dispute", dispute="first", status="lost")
    await stage.sees("dan", "inventory", "bundle_taken_back", cause=lost.stream)


def _purchase(stage):
    return {"player": stage.cast["dan"], "product": "kit", "amount": 499, "currency": "USD"}


async def _buy(stage, transaction, **fields):
    return await _report(stage, transaction, "report_payment", **_purchase(stage), **fields)


async def _report(stage, transaction, command, **fields):
    stream = payment_stream("test", transaction)
    return await stage.send(stream, command, provider="test", transaction=transaction, **fields)
