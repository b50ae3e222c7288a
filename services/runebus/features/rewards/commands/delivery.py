"""A command waits until what it gave has arrived."""

from collections.abc import Collection
from functools import partial

from runebus.extension import Record, Store, events_in
from runebus.extension.cli import CliContext
from runebus_contracts import gacha, inventory, ledger
from runebus_contracts.ids import partition_of
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.rewards import RewardEarned

_RECORDS_SEARCHED = 100


async def wait_for_delivery(context: CliContext, records: Collection[Record]) -> None:
    """With no server up, nobody would deliver these rewards once the command had ended.

    A partition delivers in order, so it waits only for the last of each.
    """
    for record in {partition_of(each.stream): each for each in records if not each.retry}.values():
        for earned in events_in(record, RewardEarned):
            kinds = [inventory.KIND]
            kinds += [ledger.KIND] if earned.bundle.currencies else []
            kinds += [gacha.KIND] if earned.bundle.packs and gacha.SERVICE in context.services else []
            for kind in kinds:
                look = partial(_has_arrived, context.store, stream_of(owner_of(record.stream), kind), earned)
                await context.wait_for(look, "the rewards so far are on record")


async def _has_arrived(store: Store, stream: str, earned: RewardEarned) -> bool | None:
    after = max(await store.version(stream) - _RECORDS_SEARCHED, 0)
    causes = {event.get("cause") async for record in store.records(stream, after) for event in record.events}
    return earned.cause in causes or None
