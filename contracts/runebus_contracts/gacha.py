"""An album's commands and events. An order is whatever waits for a wallet to pay for it."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.decks import MAX_DECK_ENTRIES, Deck
from runebus_contracts.ids import CommandId, Token, whole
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
    UNKNOWN_BANNER = "unknown_banner"
    BANNER_CLOSED = "banner_closed"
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


class TakeStarterPack(PlayerCommand, frozen=True):
    pass


class Pull(PlayerCommand, frozen=True, omit_defaults=True):
    """`seed` is the player's own. With `seed_hash`, refuse unless that is still the secret seed's hash."""

    banner: Token
    seed: PlayerSeed
    packs: Annotated[int, Meta(ge=1, le=MAX_PACKS)] = 1
    seed_hash: SeedHash | None = None


class RotateSeed(PlayerCommand, frozen=True):
    pass


class SellCards(PlayerCommand, frozen=True, omit_defaults=True):
    """With `break_decks`, sell even the copies that a saved deck needs."""

    card: CardId
    copies: Quantity = 1
    break_decks: bool = False


class StarUp(PlayerCommand, frozen=True):
    card: CardId


class BuyMaterials(PlayerCommand, frozen=True):
    material: Token
    amount: Quantity = 1


class UpgradeCard(PlayerCommand, frozen=True):
    card: CardId


class SaveDeck(PlayerCommand, frozen=True):
    name: DeckName
    cards: Annotated[tuple[DeckEntry, ...], Meta(max_length=MAX_DECK_ENTRIES)]


class DeleteDeck(PlayerCommand, frozen=True):
    name: DeckName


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


class RevokeCards(Command, frozen=True, omit_defaults=True):
    card: CardId
    reason: Reason
    copies: Quantity = 1
    by: OperatorName | None = None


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


class StarterPackTaken(Event, frozen=True):
    """`cards` has an id for each copy."""

    cards: tuple[int, ...]


class OrderPlaced(Event, frozen=True):
    """`order` is `<album>@<version>`, and is the `cause` of the wallet's entry."""

    order: str
    price: int


class PullRequested(OrderPlaced, frozen=True):
    """It pins all that the draw needs. `shop` and `collection` are content hashes."""

    banner: str
    packs: int
    shop: str
    collection: str
    seed_hash: str
    player_seed: str
    nonce: int


class MaterialsRequested(OrderPlaced, frozen=True):
    material: str
    amount: int


class UpgradeRequested(OrderPlaced, frozen=True):
    """The `materials` are taken now, and come back if the order is cancelled."""

    card: int
    level: int
    materials: dict[str, int]


class Drawn(Struct, frozen=True, forbid_unknown_fields=True):
    card: int
    rarity: str


class PullDelivered(Event, frozen=True):
    """`excluded` are the single-copy cards that the player owned. Pity counts each tier's misses."""

    order: str
    banner: str
    cards: tuple[Drawn, ...]
    excluded: tuple[int, ...]
    pity_before: dict[str, int]
    pity: dict[str, int]


class MaterialsDelivered(Event, frozen=True):
    order: str
    material: str
    amount: int


class CardUpgraded(Event, frozen=True):
    """An upgrade that costs no runes has no `order`, and takes its `materials` here."""

    order: str | None
    card: int
    level: int
    materials: dict[str, int]


class OrderCancelled(Event, frozen=True):
    order: str
    code: str


class CardsSold(Event, frozen=True):
    """The wallet is credited with `price`, for all the copies, under the cause `order`."""

    order: str
    card: int
    copies: int
    price: int


class CardStarred(Event, frozen=True):
    """`copies` were used up."""

    card: int
    stars: int
    copies: int


class CardsGranted(Event, frozen=True):
    card: int
    copies: int
    by: str
    reason: str


class CardsRevoked(Event, frozen=True):
    card: int
    copies: int
    by: str
    reason: str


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


class DeckSaved(Event, frozen=True):
    name: str
    cards: tuple[DeckEntry, ...]


class DeckDeleted(Event, frozen=True):
    name: str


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
    DeckSaved,
    DeckDeleted,
    DeckCopied,
    DeckCopyDeclined,
)
