"""What an inventory's owner may see. Nobody else but an operator sees anything of it."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import inventory as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Event
from runebus_domain.inventory.catalogue import Catalogue, Offer
from runebus_domain.inventory.items import sellable
from runebus_domain.inventory.orders import why_not
from runebus_domain.inventory.state import Inventory
from runebus_domain.kernel import AnyGame


class HeldItem(Struct, frozen=True):
    """`count` is 1 for a unique item, whose other copies are `spares`. `sellable` copies can be sold.

    `definition` is null for an item that the catalogue no longer has.
    """

    item: str
    count: int
    spares: int
    sellable: int
    equipped: bool
    definition: messages.Item | None


class SlotView(Struct, frozen=True):
    """`games` are those that show or use what is in it."""

    slot: str
    name: str
    item: str | None
    games: tuple[str, ...]


class OfferView(Struct, frozen=True):
    """`left` is how many more the player may buy. `why_not` takes no account of their wallet."""

    offer: str
    name: str
    description: str
    price: dict[str, int]
    bundle: Bundle
    closes: int | None
    left: int | None
    why_not: Refusal | None


class InventoryView(Struct, frozen=True):
    """`offers` are those that are on sale. One opens or closes at `changes_at`."""

    items: tuple[HeldItem, ...]
    slots: tuple[SlotView, ...]
    offers: tuple[OfferView, ...]
    orders: tuple[messages.OfferOrdered, ...]
    changes_at: int | None


def games_needed(offer: Offer, catalogue: Catalogue, games: Mapping[str, AnyGame]) -> list[set[str]]:
    """For each part of the bundle that is of use only in some games, those games."""
    slots = (catalogue.items[id].slot for id in offer.bundle.items)
    needs = [{name for name, game in games.items() if slot in game.slots} for slot in slots]
    if offer.bundle.packs:
        needs.append({name for name, game in games.items() if game.collection})
    return [each for each in needs if each]


def view(
    inventory: Inventory,
    catalogue: Catalogue,
    now: int,
    games: Mapping[str, AnyGame],
    hidden: Collection[str] = (),
    *,
    has_packs: bool = True,
) -> InventoryView:
    offers = {
        id: offer
        for id, offer in catalogue.offers.items()
        if (has_packs or not offer.bundle.packs)
        and not any(needed <= set(hidden) for needed in games_needed(offer, catalogue, games))
    }
    items = tuple(_held(inventory, id, catalogue.items.get(id)) for id in sorted(inventory.items))
    equipped = {each.definition.slot: each.item for each in items if each.definition and each.equipped}
    slots = []
    for id, slot in catalogue.slots.items():
        users = [name for name, game in games.items() if id in game.slots]
        if (shown := tuple(name for name in users if name not in hidden)) or not users:
            slots.append(SlotView(id, slot.name, equipped.get(id), shown))
    times = (time for offer in offers.values() for time in (offer.opens, offer.closes))
    return InventoryView(
        items,
        tuple(slots),
        tuple(_offered(inventory, id, catalogue, now) for id, offer in offers.items() if offer.is_open(now)),
        tuple(inventory.orders.values()),
        min((time for time in times if time is not None and time > now), default=None),
    )


def _held(inventory: Inventory, id: str, item: messages.Item | None) -> HeldItem:
    held = inventory.held(id)
    if item is None:
        return HeldItem(id, held, 0, 0, False, None)
    spares = held - 1 if item.unique else 0
    is_equipped = item.slot is not None and inventory.equipped.get(item.slot) == id
    return HeldItem(id, held - spares, spares, sellable(item, held), is_equipped, item)


def _offered(inventory: Inventory, id: str, catalogue: Catalogue, now: int) -> OfferView:
    offer = catalogue.offers[id]
    left = None if offer.limit is None else max(offer.limit - inventory.bought.get(id, 0), 0)
    refusal = why_not(inventory, id, catalogue, now)
    return OfferView(
        id, offer.name, offer.description, offer.price, offer.bundle, offer.closes, left, refusal
    )


def redact(event: Event) -> Event | None:
    """The owner reads why an operator acted, but not who it was."""
    match event:
        case messages.BundleGiven() | messages.BundleTakenBack() if event.by is not None:
            return replace(event, by="operator")
        case messages.OfferRefunded() | messages.ItemsRevoked():
            return replace(event, by="operator")
    return event if isinstance(event, messages.EVENTS) else None
