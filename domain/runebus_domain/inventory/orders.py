"""An order of an offer. It pins the price and the bundle, waits for the wallet, and then ends either way."""

from runebus_contracts import inventory as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.inventory import MAX_OPEN_ORDERS, OFFER, REFUND, InventoryCode
from runebus_contracts.ledger import SHOP
from runebus_contracts.messages import Event
from runebus_domain.inventory import items
from runebus_domain.inventory.catalogue import Catalogue
from runebus_domain.inventory.state import Inventory


def why_not(inventory: Inventory, id: str, catalogue: Catalogue, at: int) -> Refusal | None:
    """Why the player can't buy the offer, whatever their wallet has."""
    offer = catalogue.offers[id]
    if not offer.is_open(at):
        has_ended = offer.closes is not None and at >= offer.closes
        return Refusal(
            InventoryCode.OFFER_CLOSED, f"{offer.name} is {'no longer' if has_ended else 'not yet'} on sale"
        )
    for each in offer.bundle.items:
        if not (item := catalogue.items[each]).unique:
            continue
        if inventory.held(each):
            return Refusal(InventoryCode.ALREADY_OWNED, f"you own {item.name} already")
        if any(each in order.bundle.items for order in inventory.orders.values()):
            return Refusal(InventoryCode.ALREADY_OWNED, f"you have {item.name} on order already")
    if offer.limit is not None and inventory.bought.get(id, 0) >= offer.limit:
        times = "once" if offer.limit == 1 else f"{offer.limit:,} times"
        return Refusal(InventoryCode.LIMIT_REACHED, f"each player can buy {offer.name} {times}, and you have")
    if len(inventory.orders) >= MAX_OPEN_ORDERS:
        return Refusal(InventoryCode.TOO_MANY_ORDERS, f"{MAX_OPEN_ORDERS} orders are waiting to be paid")
    return None


def buy(
    inventory: Inventory, command: messages.BuyOffer, catalogue: Catalogue, order: str, at: int
) -> list[Event] | Refusal:
    if (offer := catalogue.offers.get(command.offer)) is None:
        return Refusal(InventoryCode.UNKNOWN_OFFER, f"no offer is called {command.offer}")
    if refusal := why_not(inventory, command.offer, catalogue, at):
        return refusal
    if command.price not in (None, offer.price):
        return Refusal(
            InventoryCode.OFFER_CHANGED, f"the price of {offer.name} has changed; look at it again"
        )
    return [messages.OfferOrdered(order, command.offer, offer.price, offer.bundle)]


def close(
    inventory: Inventory, command: messages.DeliverOffer | messages.CancelOffer
) -> list[Event] | Refusal:
    if (order := inventory.orders.get(command.order)) is None:
        return Refusal(InventoryCode.UNKNOWN_ORDER, f"the order {command.order} isn't open")
    if isinstance(command, messages.CancelOffer):
        return [messages.OfferCancelled(order.order, order.offer, command.code)]
    return [
        messages.OfferDelivered(order.order, order.offer),
        messages.BundleGiven(order.bundle, order.order, OFFER, SHOP),
    ]


def refund(inventory: Inventory, command: messages.RefundOffer) -> list[Event]:
    order, by, reason = command.order, command.by, command.reason
    return [
        messages.OfferRefunded(order, command.offer, command.price, by, reason),
        *items.take_back(inventory, messages.TakeBackBundle(command.bundle, order, REFUND, SHOP, by, reason)),
    ]
