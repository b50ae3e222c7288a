"""Giving, taking, equipping, selling and using up items."""

from runebus_contracts import inventory as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.inventory import InventoryCode, Item
from runebus_contracts.messages import Event
from runebus_domain.inventory.catalogue import Catalogue
from runebus_domain.inventory.state import Inventory, evolve
from runebus_domain.kernel import Context, acting_operator


def give(command: messages.GiveBundle) -> list[Event]:
    """It reads no content, so that no publish can make it refuse what is owed."""
    return [
        messages.BundleGiven(
            command.bundle, command.cause, command.purpose, command.account, command.by, command.reason
        )
    ]


def take_back(inventory: Inventory, command: messages.TakeBackBundle) -> list[Event]:
    gone = {id: count - inventory.held(id) for id, count in command.bundle.items.items()}
    taken = messages.BundleTakenBack(
        command.bundle,
        command.cause,
        command.purpose,
        {id: count for id, count in gone.items() if count > 0},
        command.account,
        command.by,
        command.reason,
    )
    return _losing(inventory, taken)


def revoke(inventory: Inventory, command: messages.RevokeItems, context: Context) -> list[Event] | Refusal:
    if isinstance(by := acting_operator(command.by, context), Refusal):
        return by
    if (held := inventory.held(command.item)) < command.count:
        cause = f"the player has {held:,} of {command.item}, and not {command.count:,}"
        return Refusal(InventoryCode.NOT_ENOUGH_ITEMS, cause)
    return _losing(inventory, messages.ItemsRevoked(command.item, command.count, by, command.reason))


def consume(inventory: Inventory, command: messages.ConsumeItems, catalogue: Catalogue) -> list[Event]:
    asked = (command.item, command.count, command.purpose, command.cause)
    held, item = inventory.held(command.item), catalogue.items.get(command.item)
    if item is not None and item.unique:
        return [messages.ConsumeDeclined(*asked, InventoryCode.NOT_STACKABLE, held)]
    if held < command.count:
        return [messages.ConsumeDeclined(*asked, InventoryCode.NOT_ENOUGH_ITEMS, held)]
    return _losing(inventory, messages.ItemsConsumed(*asked))


def sellable(item: Item, held: int) -> int:
    return max(held - item.unique, 0) if item.sell_price else 0


def sell(inventory: Inventory, command: messages.SellItems, item: Item, order: str) -> list[Event] | Refusal:
    if not item.sell_price:
        return Refusal(InventoryCode.NOT_SELLABLE, f"{item.name} can't be sold")
    if (most := sellable(item, inventory.held(command.item))) < command.count:
        what = f"spare copies of {item.name}" if item.unique else f"of {item.name}"
        return Refusal(InventoryCode.NOT_ENOUGH_ITEMS, f"you have {most:,} {what}, and not {command.count:,}")
    price = {currency: amount * command.count for currency, amount in item.sell_price.items()}
    return _losing(inventory, messages.ItemsSold(order, command.item, command.count, price))


def equip(inventory: Inventory, id: str, item: Item) -> list[Event] | Refusal:
    if item.slot is None:
        return Refusal(InventoryCode.NOT_EQUIPPABLE, f"{item.name} can't be equipped")
    if not inventory.held(id):
        return Refusal(InventoryCode.NOT_ENOUGH_ITEMS, f"you don't own {item.name}")
    # Content may have moved the item since it was last equipped.
    before = [slot for slot, each in inventory.equipped.items() if each == id and slot != item.slot]
    return [*(messages.SlotEmptied(slot, id) for slot in before), messages.ItemEquipped(item.slot, id)]


def empty_slot(inventory: Inventory, slot: str) -> list[Event] | Refusal:
    if slot not in inventory.equipped:
        return Refusal(InventoryCode.NOTHING_EQUIPPED, f"nothing is equipped in the slot {slot}")
    return [messages.SlotEmptied(slot, inventory.equipped[slot])]


def _losing(inventory: Inventory, loss: Event) -> list[Event]:
    """An item whose last copy goes leaves its slot too."""
    after = evolve(inventory, loss)
    return [
        loss,
        *(messages.SlotEmptied(slot, id) for slot, id in after.equipped.items() if not after.held(id)),
    ]
