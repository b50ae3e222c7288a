"""Reading orders back from an inventory's records, for players, operators and refunds."""

import re

from msgspec import Struct

from runebus.extension import RunebusError, Store, events_in
from runebus_contracts import inventory as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.ids import STREAM
from runebus_contracts.messages import Event

_ORDER = re.compile(rf"((?={messages.KIND}\.){STREAM})@([1-9][0-9]{{0,14}})")
_ENDS: dict[type[messages.OrderEvent], str] = {
    messages.OfferDelivered: "delivered",
    messages.OfferCancelled: "cancelled",
    messages.OfferRefunded: "refunded",
}
_PAGE = 200


class Order(Struct, frozen=True):
    """`status` is `open`, `delivered`, `cancelled` or `refunded`."""

    order: str
    at: int
    offer: str
    price: dict[str, int]
    bundle: Bundle
    status: str


async def latest_orders(store: Store, inventory: str, limit: int, before: int | None = None) -> list[Order]:
    """Newest first, of those that were placed before that version."""
    orders: list[Order] = []
    ends: dict[str, str] = {}
    until = await store.version(inventory)
    while until > 0 and len(orders) < limit:
        after = max(until - _PAGE, 0)
        for record in reversed([each async for each in store.records(inventory, after, until)]):
            for end in events_in(record, *_ENDS):
                ends.setdefault(end.order, _ENDS[type(end)])
            if before is not None and record.version >= before:
                continue
            for each in events_in(record, messages.OfferOrdered):
                status = ends.get(each.order, "open")
                orders.append(Order(each.order, record.at, each.offer, each.price, each.bundle, status))
        until = after
    return orders[:limit]


def place_of(order: str) -> tuple[str, int]:
    """The inventory, and the version at which the order was placed."""
    if (found := _ORDER.fullmatch(order.strip())) is None:
        raise RunebusError(f"an order's id looks like inventory.0.x7@12, not {order[:80]!r}")
    return found[1], int(found[2])


async def find_order(store: Store, order: str) -> tuple[messages.OfferOrdered, Event | None]:
    """The order, and its delivery or its cancellation if it has had one. It reads no further than that."""
    stream, version = place_of(order)
    placed = None
    async for record in store.records(stream, min(version - 1, await store.version(stream))):
        if (placed := placed or next(events_in(record, messages.OfferOrdered), None)) is None:
            break
        for end in events_in(record, *_ENDS):
            if end.order == placed.order:
                return placed, end
    if placed is None:
        raise RunebusError(f"there is no order {stream}@{version}")
    return placed, None


async def delivered_order(store: Store, order: str, *, unrefunded: bool) -> messages.OfferOrdered:
    """Raises unless the order was delivered, and if so asked, unless it still stands."""
    placed, end = await find_order(store, order)
    if not isinstance(end, messages.OfferDelivered):
        state = "is still waiting to be paid" if end is None else "was cancelled, and nothing was paid"
        raise RunebusError(f"the order {placed.order} {state}")
    if unrefunded:
        async for record in store.records(*place_of(order)):
            if any(each.cause == placed.order for each in events_in(record, messages.BundleTakenBack)):
                raise RunebusError(f"the order {placed.order} has been refunded or taken back already")
    return placed
