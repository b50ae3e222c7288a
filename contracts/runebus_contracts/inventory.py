"""An inventory's commands and events: a player's items, what they have equipped, and their orders."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, field

from runebus_contracts.bundles import KIND as KIND
from runebus_contracts.bundles import MAX_ENTRIES, Bundle, Count
from runebus_contracts.bundles import GiveBundle as GiveBundle
from runebus_contracts.bundles import TakeBackBundle as TakeBackBundle
from runebus_contracts.ids import CommandId, Token
from runebus_contracts.ledger import MINT, Amount
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

SERVICE = "inventory"

MAX_OPEN_ORDERS = 32

# The purposes of the inventory's own movements.
OFFER = "offer"
REFUND = "refund"
SPARE = "spare"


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
    NO_SPARE = "no_spare"
    CANNOT_PAY = "cannot_pay"


class BuyOffer(PlayerCommand, frozen=True, omit_defaults=True):
    """With `price`, refuse unless that is still the offer's price."""

    offer: Token
    price: Annotated[dict[Token, Amount], Meta(max_length=MAX_ENTRIES)] | None = None


class EquipItem(PlayerCommand, frozen=True):
    """It goes in the slot that the catalogue gives it, in place of what was there."""

    item: Token


class EmptySlot(PlayerCommand, frozen=True):
    slot: Token


class SellSpare(PlayerCommand, frozen=True):
    """Sell a second copy of a unique item, for its `spare_price`."""

    item: Token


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
    """Undo a delivered order. The other fields are those of its `offer_ordered`."""

    order: CommandId
    offer: Token
    price: dict[Token, Amount]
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


class OfferOrdered(Event, frozen=True):
    """`order` is `<inventory>@<version>`, and is the `cause` of the payment and of the bundle."""

    order: str
    offer: str
    price: dict[str, int]
    bundle: Bundle


class OfferDelivered(Event, frozen=True):
    """A `bundle_given` follows."""

    order: str
    offer: str


class OfferCancelled(Event, frozen=True):
    order: str
    offer: str
    code: str


class OfferRefunded(Event, frozen=True):
    """A `bundle_taken_back` follows, and the wallet gets `price` back."""

    order: str
    offer: str
    price: dict[str, int]
    by: str
    reason: str


class ItemEquipped(Event, frozen=True):
    slot: str
    item: str


class SlotEmptied(Event, frozen=True):
    slot: str
    item: str


class SpareSold(Event, frozen=True):
    """The wallet is credited with `price`, under the cause `order`."""

    order: str
    item: str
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


COMMANDS: tuple[type[Command], ...] = (
    BuyOffer,
    EquipItem,
    EmptySlot,
    SellSpare,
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
    SpareSold,
    ItemsConsumed,
    ConsumeDeclined,
    ItemsRevoked,
)
