"""What analysts get of inventories."""

from collections.abc import AsyncIterator

from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Shown, StoredTable, Time, View
from runebus_contracts import inventory as messages
from runebus_contracts.players import owner_of
from runebus_domain.inventory.state import item_changes

_FIELDS = "account bundle by cause code count held item offer order price purpose reason shortfall slot"
SHOWN = Shown(_FIELDS.split())

_BUNDLES = (messages.BundleGiven, messages.BundleTakenBack)
_ITEMS = (*_BUNDLES, messages.ItemsSold, messages.ItemsConsumed, messages.ItemsRevoked)
_STEPS: dict[type[messages.OrderEvent], str] = {
    messages.OfferOrdered: "ordered",
    messages.OfferDelivered: "delivered",
    messages.OfferCancelled: "cancelled",
    messages.OfferRefunded: "refunded",
}


class ItemRow(Struct, frozen=True):
    player: str
    time: Time
    item: str
    change: int
    purpose: str
    cause: str


class BundleRow(Struct, frozen=True):
    player: str
    time: Time
    cause: str
    purpose: str
    taken_back: bool
    part: str
    id: str
    amount: int


class StepRow(Struct, frozen=True):
    player: str
    order_id: str
    time: Time
    version: int
    offer: str
    step: str
    currencies: list[str] | None
    amounts: list[int] | None


async def item_rows(record: Record, store: Store) -> AsyncIterator[ItemRow]:
    for event in events_in(record, *_ITEMS):
        if isinstance(event, messages.BundleGiven | messages.BundleTakenBack | messages.ItemsConsumed):
            purpose, cause = event.purpose, event.cause
        else:
            purpose, cause = (
                messages.SALE if isinstance(event, messages.ItemsSold) else "revoked",
                record.cause(),
            )
        for item, change in item_changes(event).items():
            if change:
                yield ItemRow(owner_of(record.stream), Time(record.at), item, change, purpose, cause)


async def bundle_rows(record: Record, store: Store) -> AsyncIterator[BundleRow]:
    player, time = owner_of(record.stream), Time(record.at)
    for event in events_in(record, *_BUNDLES):
        assert isinstance(event, _BUNDLES)
        bundle, is_taken = event.bundle, isinstance(event, messages.BundleTakenBack)
        for part, amounts in (
            ("currency", bundle.currencies),
            ("item", bundle.items),
            ("pack", bundle.packs),
        ):
            for id, amount in amounts.items():
                yield BundleRow(player, time, event.cause, event.purpose, is_taken, part, id, amount)


async def step_rows(record: Record, store: Store) -> AsyncIterator[StepRow]:
    player, time = owner_of(record.stream), Time(record.at)
    for event in events_in(record, *_STEPS):
        price = event.price if isinstance(event, messages.OfferOrdered) else {}
        amounts = (list(price), list(price.values())) if price else (None, None)
        yield StepRow(player, event.order, time, record.version, event.offer, _STEPS[type(event)], *amounts)


TABLES: list[StoredTable | View] = [
    StoredTable(
        "item_changes",
        "each gain or loss of an item, with its purpose and cause",
        row=ItemRow,
        kind=messages.KIND,
        rows=item_rows,
        events=_ITEMS,
    ),
    StoredTable(
        "bundles",
        "each currency, item or pack of each bundle that was given or asked back",
        row=BundleRow,
        kind=messages.KIND,
        rows=bundle_rows,
        events=_BUNDLES,
    ),
    StoredTable(
        "offer_steps",
        "each step of each order",
        row=StepRow,
        kind=messages.KIND,
        rows=step_rows,
        events=list(_STEPS),
        listed=False,
    ),
    View(
        "item_holdings",
        "how many of each item each player has",
        "SELECT player, item, sum(change)::BIGINT AS held FROM item_changes GROUP BY ALL HAVING held > 0",
    ),
    View(
        "offer_orders",
        "each order of an offer, with its price by currency and what became of it",
        """SELECT player, order_id, offer, min(time) AS time, arg_max(step, version) AS status,
            map(coalesce(any_value(currencies), []), coalesce(any_value(amounts), [])) AS price
        FROM stored.offer_steps GROUP BY player, order_id, offer""",
    ),
]
