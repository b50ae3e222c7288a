"""An inventory's commands and events: a player's items, what they have equipped, and their orders."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from runebus_contracts.bundles import KIND as KIND
from runebus_contracts.bundles import Bundle, Count, take_back
from runebus_contracts.bundles import GiveBundle as GiveBundle
from runebus_contracts.bundles import TakeBackBundle as TakeBackBundle
from runebus_contracts.envelope import SendCommand
from runebus_contracts.ids import CommandId, Token
from runebus_contracts.ledger import MINT, Price
from runebus_contracts.match_items import Look, Traits
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason, owner_of

# The name of the service, and of its content.
SERVICE = "inventory"

MAX_OPEN_ORDERS = 32

# The purposes of the inventory's own movements.
OFFER = "offer"
REFUND = "refund"
SALE = "item_sale"

Name = Annotated[str, Meta(min_length=1, max_length=80)]
Description = Annotated[str, Meta(max_length=400)]


class InventoryCode(StrEnum):
    UNKNOWN_ITEM = "unknown_item"
    UNKNOWN_OFFER = "unknown_offer"
    UNKNOWN_ORDER = "unknown_order"
    OFFER_CLOSED = "offer_closed"
    OFFER_CHANGED = "offer_changed"
    LIMIT_REACHED = "limit_reached"
    ALREADY_OWNED = "already_owned"
    TOO_MANY_ORDERS = "too_many_orders"
    NOT_ENOUGH_ITEMS = "not_enough_items"
    NOT_STACKABLE = "not_stackable"
    NOT_EQUIPPABLE = "not_equippable"
    NOTHING_EQUIPPED = "nothing_equipped"
    NOT_SELLABLE = "not_sellable"
    CANNOT_PAY = "cannot_pay"


class Item(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One table of `items.toml`. A player needs a `unique` item only once, so a second copy is a spare."""

    name: Name
    description: Description = ""
    unique: bool = False
    slot: Token | None = None
    look: Look | None = None
    traits: Traits = {}
    sell_price: Price = {}


class Items(Struct, frozen=True):
    """What other services read of the content `inventory`, as in `sources.content(digest, Items)`."""

    items: dict[str, Item] = {}


class BuyOffer(PlayerCommand, frozen=True, omit_defaults=True):
    """With `price`, refuse unless that is still the offer's price."""

    offer: Token
    price: Price | None = None


class EquipItem(PlayerCommand, frozen=True):
    """It goes in the slot that the catalogue gives it, in place of what was there."""

    item: Token


class EmptySlot(PlayerCommand, frozen=True):
    slot: Token


class SellItems(PlayerCommand, frozen=True, omit_defaults=True):
    """For their `sell_price`. Of a unique item, only spares are sold."""

    item: Token
    count: Count = 1


class ConsumeItems(Command, frozen=True):
    """Use up some of a stackable item. It is answered by `items_consumed` or `consume_declined`."""

    item: Token
    count: Count
    purpose: Token
    cause: CommandId


class DeliverOffer(Command, frozen=True):
    order: CommandId


class CancelOffer(Command, frozen=True):
    order: CommandId
    code: Token


class RefundOffer(Command, frozen=True):
    """Undo a delivered order. Build it with `refund`."""

    order: CommandId
    offer: Token
    price: Price
    bundle: Bundle
    by: OperatorName
    reason: Reason


class RevokeItems(Command, frozen=True, omit_defaults=True):
    item: Token
    reason: Reason
    count: Count = 1
    by: OperatorName | None = None


class BundleGiven(Event, frozen=True, omit_defaults=True):
    """The items are the player's. The wallet and the album get the rest next, under the same `cause`."""

    bundle: Bundle
    cause: str
    purpose: str
    account: str = MINT
    by: str | None = None
    reason: str | None = None


class BundleTakenBack(Event, frozen=True, omit_defaults=True):
    """`shortfall` has the items that were gone. The wallet and the album record their own shortfalls."""

    bundle: Bundle
    cause: str
    purpose: str
    shortfall: dict[str, int] = field(default_factory=dict)
    account: str = MINT
    by: str | None = None
    reason: str | None = None


class OrderEvent(Event, frozen=True):
    """`order` is `<inventory>@<version>`, and is the `cause` of the payment and of the bundle."""

    order: str
    offer: str


class OfferOrdered(OrderEvent, frozen=True):
    """It pins the price and the bundle, whatever is published while the wallet pays."""

    price: dict[str, int]
    bundle: Bundle


class OfferDelivered(OrderEvent, frozen=True):
    """A `bundle_given` follows."""


class OfferCancelled(OrderEvent, frozen=True):
    code: str


class OfferRefunded(OrderEvent, frozen=True):
    """A `bundle_taken_back` follows, and the wallet gets `price` back."""

    price: dict[str, int]
    by: str
    reason: str


class ItemEquipped(Event, frozen=True):
    slot: str
    item: str


class SlotEmptied(Event, frozen=True):
    slot: str
    item: str


class ItemsSold(Event, frozen=True):
    """The wallet is credited with `price`, for all the copies, under the cause `order`."""

    order: str
    item: str
    count: int
    price: dict[str, int]


class ItemsConsumed(Event, frozen=True):
    item: str
    count: int
    purpose: str
    cause: str


class ConsumeDeclined(Event, frozen=True):
    """`code` is `not_enough_items` or `not_stackable`."""

    item: str
    count: int
    purpose: str
    cause: str
    code: str
    held: int


class ItemsRevoked(Event, frozen=True):
    item: str
    count: int
    by: str
    reason: str


def refund(order: OfferOrdered, by: str, reason: str) -> SendCommand:
    """Give back the price of an order that was delivered, and take back what is left of its bundle.

    It has the id of `take_back` for that order, so only one of the two ever happens, and only once.
    """
    taking = take_back(owner_of(order.order.partition("@")[0]), order.bundle, order.order)
    return replace(
        taking, command=RefundOffer(order.order, order.offer, order.price, order.bundle, by, reason)
    )


COMMANDS: tuple[type[Command], ...] = (
    BuyOffer,
    EquipItem,
    EmptySlot,
    SellItems,
    GiveBundle,
    TakeBackBundle,
    ConsumeItems,
    DeliverOffer,
    CancelOffer,
    RefundOffer,
    RevokeItems,
)
EVENTS: tuple[type[Event], ...] = (
    BundleGiven,
    BundleTakenBack,
    OfferOrdered,
    OfferDelivered,
    OfferCancelled,
    OfferRefunded,
    ItemEquipped,
    SlotEmptied,
    ItemsSold,
    ItemsConsumed,
    ConsumeDeclined,
    ItemsRevoked,
)
