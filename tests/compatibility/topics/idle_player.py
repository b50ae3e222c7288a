"""A player who has a stream of each kind that may rest, and all of them in the archive."""

from runebus.host.deployment import find_deployment
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.payments import payment_stream

PAYMENT = {"provider": "test", "transaction": "long-ago"}


async def long_ago(stage):
    idle = stage.cast["idle"]
    await stage.does("idle", "album", "take_starter_pack")
    await stage.does("idle", "rewards", "claim_streak")
    await stage.does("idle", "inventory", "buy_offer", offer="plate_tide", until="offer_delivered")
    await stage.send(
        payment_stream(**PAYMENT), "report_payment", **PAYMENT, player=idle, product="runes_small"
    )
    await stage.does("cat", "social", "add_friend", player=idle)
    await stage.sees("idle", "inbox", "notification_added")
    await stage.sees("idle", "payer", "payment_listed")
    await stage.sees("idle", "wallet", "runes_credited", amount=10_000, cause=payment_stream(**PAYMENT))


async def live_through(stage):
    kinds = [each.kind for each in find_deployment().deciders if each.lifetime.may_rest]
    streams = [payment_stream(**PAYMENT) if k == "payment" else stage.stream("idle", k) for k in kinds]
    return {"versions": {stream: len(await stage.client.read(stream)) for stream in streams}}


async def insist_on_archived(redis, facts):
    for stream, version in facts["versions"].items():
        assert version, f"the idle player has no {stream}"
        assert not await redis.exists(PartitionKeys(partition_of(stream)).stream(stream)), stream


def questions(cast, facts):
    reports = (("ledger", "statement"), ("inventory", "show"), ("payment", "list"), ("album", "show"))
    return [(*report, cast["idle"]) for report in reports]


async def carry_on(stage, facts):
    for stream, version in facts["versions"].items():
        assert len(await stage.client.read(stream)) >= version, stream
    await stage.does("idle", "inventory", "equip_item", item="plate_tide")
    await stage.sees("idle", "profile", "equipment_noted", item="plate_tide")
    await stage.does("idle", "social", "add_friend", player=stage.cast["cat"], until="friend_added")
    await stage.send(payment_stream(**PAYMENT), "refund_payment", **PAYMENT)
    taken = await stage.sees("idle", "wallet", "runes_debited", cause=payment_stream(**PAYMENT))
    assert taken["amount"] == 10_000
