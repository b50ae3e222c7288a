"""An album's commands and events. An order is whatever waits for a wallet to pay for it.

An album has a collection for each of the shop's games. A message with no `game` is about the default one.
"""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.decks import MAX_DECK_ENTRIES, Deck
from runebus_contracts.ids import CommandId, Token, whole
from runebus_contracts.ledger import RUNES
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

KIND = "album"
SERVICE = "gacha"

MAX_PACKS = 10
MAX_QUANTITY = 1_000
MAX_OPEN_ORDERS = 128
MAX_DECKS = 32
STARTER_DECK = "starter"

CardId = Annotated[int, Meta(ge=0, le=10**9)]
Quantity = Annotated[int, Meta(ge=1, le=MAX_QUANTITY)]
PackCount = Annotated[int, Meta(ge=1, le=10**9)]
MAX_DECK_NAME_CHARS = 40
# As it was typed. The album tidies it, and then it may have `MAX_DECK_NAME_CHARS`.
DeckName = Annotated[str, Meta(min_length=1, max_length=200)]
PlayerSeed = Annotated[str, Meta(pattern=whole(r"[ -~]{1,64}", "1 to 64 printable ASCII characters"))]
SeedHash = Annotated[str, Meta(pattern=whole(r"[0-9a-f]{64}", "a hash of 64 of 0-9 and a-f"))]
_Word = Annotated[str, Meta(max_length=64)]


class GachaCode(StrEnum):
    SHOP_UNAVAILABLE = "shop_unavailable"
    UNKNOWN_COLLECTION = "unknown_collection"
    UNKNOWN_BANNER = "unknown_banner"
    BANNER_CLOSED = "banner_closed"
    NOT_ENOUGH_PACKS = "not_enough_packs"
    SEED_NOT_COMMITTED = "seed_not_committed"
    STALE_SEED = "stale_seed"
    PULL_PENDING = "pull_pending"
    TOO_MANY_ORDERS = "too_many_orders"
    UNKNOWN_ORDER = "unknown_order"
    STARTER_TAKEN = "starter_taken"
    UNKNOWN_CARD = "unknown_card"
    NOT_ENOUGH_COPIES = "not_enough_copies"
    NEEDED_BY_DECK = "needed_by_deck"
    SINGLE_COPY = "single_copy"
    NOT_SELLABLE = "not_sellable"
    MAX_STARS = "max_stars"
    NOTHING_TO_GAIN = "nothing_to_gain"
    NOT_UPGRADABLE = "not_upgradable"
    MAX_LEVEL = "max_level"
    UPGRADE_PENDING = "upgrade_pending"
    UNKNOWN_MATERIAL = "unknown_material"
    NOT_ENOUGH_MATERIALS = "not_enough_materials"
    UNKNOWN_DECK = "unknown_deck"
    BAD_DECK = "bad_deck"
    TOO_MANY_DECKS = "too_many_decks"


class DeckEntry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a player says of a card in a deck. Stars and levels come from the album."""

    card: CardId
    copies: Annotated[int, Meta(ge=1, le=100)] = 1
    choices: Annotated[dict[_Word, _Word], Meta(max_length=8)] = {}


class OpenAlbum(PlayerCommand, frozen=True):
    """Any accepted command opens an album, and so commits to a seed. This one does nothing else."""


class TakeStarterPack(PlayerCommand, frozen=True, omit_defaults=True):
    game: Token | None = None


class Pull(PlayerCommand, frozen=True, omit_defaults=True):
    """`seed` is the player's own. With `seed_hash`, refuse unless that is still the secret seed's hash.

    With `unopened`, it opens packs that the player was given, and never charges them.
    """

    banner: Token
    seed: PlayerSeed
    packs: Annotated[int, Meta(ge=1, le=MAX_PACKS)] = 1
    seed_hash: SeedHash | None = None
    unopened: bool = False


class RotateSeed(PlayerCommand, frozen=True):
    pass


class SellCards(PlayerCommand, frozen=True, omit_defaults=True):
    """With `break_decks`, sell even the copies that a saved deck needs."""

    card: CardId
    copies: Quantity = 1
    break_decks: bool = False
    game: Token | None = None


class StarUp(PlayerCommand, frozen=True, omit_defaults=True):
    card: CardId
    game: Token | None = None


class BuyMaterials(PlayerCommand, frozen=True):
    material: Token
    amount: Quantity = 1


class UpgradeCard(PlayerCommand, frozen=True, omit_defaults=True):
    card: CardId
    game: Token | None = None


class SaveDeck(PlayerCommand, frozen=True, omit_defaults=True):
    name: DeckName
    cards: Annotated[tuple[DeckEntry, ...], Meta(max_length=MAX_DECK_ENTRIES)]
    game: Token | None = None


class DeleteDeck(PlayerCommand, frozen=True, omit_defaults=True):
    name: DeckName
    game: Token | None = None


class CopyDeck(Command, frozen=True):
    """Check a deck for a match of `game`. It is answered by `deck_copied` or `deck_copy_declined`."""

    name: DeckName
    game: Token
    cause: CommandId


class DeliverOrder(Command, frozen=True):
    order: CommandId


class CancelOrder(Command, frozen=True):
    order: CommandId
    code: Token


class GrantCards(Command, frozen=True, omit_defaults=True):
    card: CardId
    reason: Reason
    copies: Quantity = 1
    by: OperatorName | None = None
    game: Token | None = None


class RevokeCards(Command, frozen=True, omit_defaults=True):
    card: CardId
    reason: Reason
    copies: Quantity = 1
    by: OperatorName | None = None
    game: Token | None = None


class GrantPacks(Command, frozen=True):
    """Add unopened packs, which the player opens by `pull` with `unopened`. No banner is refused."""

    banner: Token
    packs: PackCount
    cause: CommandId


class RevokePacks(Command, frozen=True):
    """Take back as many of these packs as are still unopened, and record the shortfall."""

    banner: Token
    packs: PackCount
    cause: CommandId


class AlbumOpened(Event, frozen=True):
    pass


class SeedCommitted(Event, frozen=True):
    """`seed` is null for everyone but operators: the player learns it from `seed_revealed`."""

    seed_hash: str
    seed: str | None


class SeedRevealed(Event, frozen=True):
    seed_hash: str
    seed: str


class StarterPackTaken(Event, frozen=True, omit_defaults=True):
    """`cards` has an id for each copy."""

    cards: tuple[int, ...]
    game: str | None = None


class OrderPlaced(Event, frozen=True):
    """`order` is `<album>@<version>`, and is the `cause` of the wallet's entry."""

    order: str
    price: int


class PullRequested(OrderPlaced, frozen=True, omit_defaults=True):
    """It pins all that the draw needs. `shop` and `collection` are content hashes.

    `unopened` is the banner whose unopened packs it uses up. It then costs nothing, and is delivered at once.
    """

    banner: str
    packs: int
    shop: str
    collection: str
    seed_hash: str
    player_seed: str
    nonce: int
    currency: str = RUNES
    unopened: str | None = None


class MaterialsRequested(OrderPlaced, frozen=True):
    material: str
    amount: int


class UpgradeRequested(OrderPlaced, frozen=True, omit_defaults=True):
    """The `materials` are taken now, and come back if the order is cancelled."""

    card: int
    level: int
    materials: dict[str, int]
    game: str | None = None


class Drawn(Struct, frozen=True, forbid_unknown_fields=True):
    card: int
    rarity: str


class DrawnItem(Struct, frozen=True, forbid_unknown_fields=True):
    """`number` is its place among the pull's draws, from 0. The cards fill the other places in order."""

    item: str
    count: int
    rarity: str
    number: int


class PullDelivered(Event, frozen=True, omit_defaults=True):
    """`excluded` are the single-copy cards that the player owned. Pity counts each tier's misses."""

    order: str
    banner: str
    cards: tuple[Drawn, ...]
    excluded: tuple[int, ...]
    pity_before: dict[str, int]
    pity: dict[str, int]
    items: tuple[DrawnItem, ...] = ()
    game: str | None = None


class ItemsDrawn(Event, frozen=True):
    """The totals of the `pull_delivered` before it, which the inventory gets next."""

    order: str
    items: dict[str, int]


class MaterialsDelivered(Event, frozen=True):
    order: str
    material: str
    amount: int


class CardUpgraded(Event, frozen=True, omit_defaults=True):
    """An upgrade that costs no runes has no `order`, and takes its `materials` here."""

    order: str | None
    card: int
    level: int
    materials: dict[str, int]
    game: str | None = None


class OrderCancelled(Event, frozen=True):
    order: str
    code: str


class CardsSold(Event, frozen=True, omit_defaults=True):
    """The wallet is credited with `price`, for all the copies, under the cause `order`."""

    order: str
    card: int
    copies: int
    price: int
    game: str | None = None


class CardStarred(Event, frozen=True, omit_defaults=True):
    """`copies` were used up."""

    card: int
    stars: int
    copies: int
    game: str | None = None


class CardsGranted(Event, frozen=True, omit_defaults=True):
    card: int
    copies: int
    by: str
    reason: str
    game: str | None = None


class CardsRevoked(Event, frozen=True, omit_defaults=True):
    card: int
    copies: int
    by: str
    reason: str
    game: str | None = None


class PacksGranted(Event, frozen=True):
    """`shop` is the hash of the shop's content, or null if that has no such banner."""

    banner: str
    packs: int
    cause: str
    shop: str | None


class PacksRevoked(Event, frozen=True):
    """`packs` were taken, and `shortfall` more were asked for."""

    banner: str
    packs: int
    shortfall: int
    cause: str


class DeckSaved(Event, frozen=True, omit_defaults=True):
    name: str
    cards: tuple[DeckEntry, ...]
    game: str | None = None


class DeckDeleted(Event, frozen=True, omit_defaults=True):
    name: str
    game: str | None = None


class DeckCopied(Event, frozen=True):
    name: str
    cards: Deck
    cause: str


class DeckCopyDeclined(Event, frozen=True):
    name: str
    code: str
    message: str
    cause: str


COMMANDS: tuple[type[Command], ...] = (
    OpenAlbum,
    TakeStarterPack,
    Pull,
    RotateSeed,
    SellCards,
    StarUp,
    BuyMaterials,
    UpgradeCard,
    SaveDeck,
    DeleteDeck,
    CopyDeck,
    DeliverOrder,
    CancelOrder,
    GrantCards,
    RevokeCards,
    GrantPacks,
    RevokePacks,
)
EVENTS: tuple[type[Event], ...] = (
    AlbumOpened,
    SeedCommitted,
    SeedRevealed,
    StarterPackTaken,
    PullRequested,
    MaterialsRequested,
    UpgradeRequested,
    PullDelivered,
    MaterialsDelivered,
    CardUpgraded,
    OrderCancelled,
    CardsSold,
    CardStarred,
    CardsGranted,
    CardsRevoked,
    PacksGranted,
    PacksRevoked,
    ItemsDrawn,
    DeckSaved,
    DeckDeleted,
    DeckCopied,
    DeckCopyDeclined,
)
