from functools import partial

from runebus_contracts import bundles
from runebus_contracts import inventory as messages
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.inventory import InventoryCode
from runebus_contracts.messages import Command, Event, type_name
from runebus_domain.inventory import items, orders
from runebus_domain.inventory.catalogue import current_catalogue
from runebus_domain.inventory.reactions import ACTOR
from runebus_domain.inventory.state import Inventory, evolve
from runebus_domain.kernel import Context, OwnedDecider

# The bus's memory of ids makes the first three happen once, and it holds only for one actor. The other two
# follow from the wallet's answer, so anybody else's would give goods that aren't paid for, or the reverse.
_ONLY_FROM: dict[type[Command], str] = {
    messages.GiveBundle: bundles.ACTOR,
    messages.TakeBackBundle: bundles.ACTOR,
    messages.RefundOffer: bundles.ACTOR,
    messages.DeliverOffer: ACTOR,
    messages.CancelOffer: ACTOR,
}


def decide(
    has_packs: bool, inventory: Inventory, command: Command, context: Context
) -> list[Event] | Refusal:
    if (actor := _ONLY_FROM.get(type(command), context.actor)) != context.actor:
        return Refusal(Code.FORBIDDEN, f"only {actor} may send {type_name(command)}, so that it happens once")
    match command:
        case messages.GiveBundle():
            return items.give(command)
        case messages.TakeBackBundle():
            return items.take_back(inventory, command)
        case messages.DeliverOffer() | messages.CancelOffer():
            return orders.close(inventory, command)
        case messages.RefundOffer():
            return orders.refund(inventory, command)
        case messages.RevokeItems():
            return items.revoke(inventory, command, context)
        case messages.EmptySlot():
            return items.empty_slot(inventory, command.slot)
    return _with_catalogue(has_packs, inventory, command, context)


def _with_catalogue(
    has_packs: bool, inventory: Inventory, command: Command, context: Context
) -> list[Event] | Refusal:
    catalogue, order = current_catalogue(context.sources), f"{context.stream}@{context.version + 1}"
    if isinstance(command, messages.ConsumeItems):
        return items.consume(inventory, command, catalogue)
    if isinstance(command, messages.BuyOffer):
        offer = catalogue.offers.get(command.offer)
        # `audit` may run with other services than the order met.
        if offer and offer.bundle.packs and not (has_packs or context.stored):
            return Refusal(InventoryCode.OFFER_CLOSED, f"{offer.name} has packs, and this server has none")
        return orders.buy(inventory, command, catalogue, order, context.at)
    assert isinstance(command, messages.EquipItem | messages.SellItems)
    if (item := catalogue.items.get(command.item)) is None:
        return Refusal(InventoryCode.UNKNOWN_ITEM, f"the catalogue has no item called {command.item}")
    if isinstance(command, messages.EquipItem):
        return items.equip(inventory, command.item, item)
    return items.sell(inventory, command, item, order)


def inventory_decider(*, has_packs: bool = True) -> OwnedDecider[Inventory]:
    return OwnedDecider(
        kind=messages.KIND,
        initial=Inventory(),
        commands=messages.COMMANDS,
        events=messages.EVENTS,
        decide=partial(decide, has_packs),
        evolve=evolve,
        may_rest=lambda inventory: not inventory.orders,
    )


INVENTORY = inventory_decider()
