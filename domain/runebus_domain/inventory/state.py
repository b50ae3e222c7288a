"""An inventory's state. It grows with the catalogue, and never with the player's history."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import inventory as messages
from runebus_contracts.messages import Event

T = TypeVar("T")


class Inventory(Struct, frozen=True):
    """`items` counts a unique item's spares too. `bought` counts, by offer, the orders that stand."""

    items: Mapping[str, int] = {}
    equipped: Mapping[str, str] = {}
    orders: Mapping[str, messages.OfferOrdered] = {}
    bought: Mapping[str, int] = {}

    def held(self, item: str) -> int:
        return self.items.get(item, 0)


def item_changes(event: Event) -> dict[str, int]:
    """By item, what the player gains by the event, which is negative for a loss."""
    match event:
        case messages.BundleGiven():
            return event.bundle.items
        case messages.BundleTakenBack():
            return {id: event.shortfall.get(id, 0) - count for id, count in event.bundle.items.items()}
        case messages.ItemsSold() | messages.ItemsConsumed() | messages.ItemsRevoked():
            return {event.item: -event.count}
    return {}


def evolve(inventory: Inventory, event: Event) -> Inventory:
    orders, bought = inventory.orders, inventory.bought
    match event:
        case messages.OfferOrdered():
            return replace(
                inventory, orders={**orders, event.order: event}, bought=_add(bought, {event.offer: 1})
            )
        case messages.OfferDelivered():
            return replace(inventory, orders=_without(orders, event.order))
        case messages.OfferCancelled() | messages.OfferRefunded():
            return replace(
                inventory, orders=_without(orders, event.order), bought=_add(bought, {event.offer: -1})
            )
        case messages.ItemEquipped():
            return replace(inventory, equipped={**inventory.equipped, event.slot: event.item})
        case messages.SlotEmptied():
            return replace(inventory, equipped=_without(inventory.equipped, event.slot))
    changes = item_changes(event)
    return replace(inventory, items=_add(inventory.items, changes)) if changes else inventory


def _add(counts: Mapping[str, int], changes: Mapping[str, int]) -> dict[str, int]:
    added = dict(counts)
    for id, change in changes.items():
        added[id] = added.get(id, 0) + change
        if added[id] <= 0:
            del added[id]
    return added


def _without(entries: Mapping[str, T], key: str) -> dict[str, T]:
    return {each: value for each, value in entries.items() if each != key}
