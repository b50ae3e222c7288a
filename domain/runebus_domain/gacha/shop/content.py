"""The shop's content: `shop.toml`, and a file for each banner in `banners/`."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from runebus_contracts.decks import MAX_LEVEL
from runebus_contracts.gacha import CardId, Quantity
from runebus_contracts.ids import Token
from runebus_contracts.ledger import RUNES
from runebus_domain.gacha.shop.rates import Tiers
from runebus_domain.gacha.shop.table import PackSize

NAME = "shop"
DAY_MS = 24 * 60 * 60 * 1000
# Times the most that one order may hold, this is still an amount that a wallet takes.
MAX_PRICE = 10**9
MAX_BANNER_ITEMS = 500
MAX_LISTED = 32
# The game of a banner that holds only items, and the default game of a shop that has no cards.
NO_GAME = ""

Price = Annotated[int, Meta(ge=1, le=MAX_PRICE)]
_Name = Annotated[str, Meta(max_length=80)]


class Pool(Struct, frozen=True, forbid_unknown_fields=True):
    """The cards that are in `areas` and `categories`, if either is given, and `cards`, less `without`."""

    areas: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    cards: tuple[CardId, ...] = ()
    without: tuple[CardId, ...] = ()


class BannerItem(Struct, frozen=True, forbid_unknown_fields=True):
    """One draw gives `count` of it."""

    tier: str
    count: Quantity = 1


# Here and in `Settings`, an unset key isn't stored, so content that does without it keeps its hash.
class Banner(Struct, frozen=True, forbid_unknown_fields=True):
    """Only `runebus odds` takes one without a `price`, or with neither a `pool` nor `items`."""

    tiers: Tiers
    name: _Name = ""
    price: Price | None = None
    pack_size: PackSize = 5
    pool: Pool | None = None
    game: Token | UnsetType = UNSET
    currency: Token | UnsetType = UNSET
    items: Annotated[dict[Token, BannerItem], Meta(max_length=MAX_BANNER_ITEMS)] | UnsetType = UNSET

    @property
    def paid_in(self) -> str:
        return self.currency or RUNES


class Rotation(Struct, frozen=True, forbid_unknown_fields=True):
    """The `banners` take turns, for `days` each. The first one's turn begins `starts` UTC days after 1970."""

    banners: Annotated[tuple[Token, ...], Meta(min_length=1)]
    days: Annotated[int, Meta(ge=1, le=3_650)]
    starts: Annotated[int, Meta(ge=0, le=100_000)] = 0


class Material(Struct, frozen=True, forbid_unknown_fields=True):
    name: _Name
    price: Price


class Cost(Struct, frozen=True, forbid_unknown_fields=True):
    runes: Annotated[int, Meta(ge=0, le=MAX_PRICE)] = 0
    materials: dict[Token, Quantity] = {}


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`upgrades` has, for each kind, the cost of level 1, of level 2 and so on."""

    game: Token | UnsetType = UNSET
    standard: Token
    rotation: Rotation | None = None
    materials: dict[Token, Material] = {}
    upgrades: dict[Token, Annotated[tuple[Cost, ...], Meta(max_length=MAX_LEVEL)]] = {}
    other_games: Annotated[tuple[Token, ...], Meta(max_length=MAX_LISTED)] | UnsetType = UNSET
    always: Annotated[tuple[Token, ...], Meta(max_length=MAX_LISTED)] | UnsetType = UNSET


class Shop(Struct, frozen=True, forbid_unknown_fields=True):
    settings: Settings
    banners: Mapping[str, Banner]

    @property
    def default_game(self) -> str:
        return self.settings.game or NO_GAME

    @property
    def games(self) -> tuple[str, ...]:
        """Those whose cards a player can collect, the default one first."""
        named = (self.default_game, *(self.settings.other_games or ()), *map(self.game_of, self.banners))
        return tuple(game for game in dict.fromkeys(named) if game != NO_GAME)

    @property
    def ever_on_sale(self) -> tuple[str, ...]:
        settings = self.settings
        rotating = settings.rotation.banners if settings.rotation else ()
        return (settings.standard, *(settings.always or ()), *rotating)

    def game_of(self, banner: str) -> str:
        found = self.banners[banner]
        return NO_GAME if found.pool is None else found.game or self.default_game

    def banner_name(self, id: str) -> str:
        return self.banners[id].name or id

    def where_named(self, game: str) -> tuple[str, str]:
        """The file and the key that bring this game into the shop."""
        if game == self.default_game:
            return "shop.toml", "game"
        files = (f"banners/{name}.toml" for name, banner in self.banners.items() if banner.game == game)
        return (file, "game") if (file := next(files, None)) else ("shop.toml", "other_games")

    def on_sale(self, at: int) -> dict[str, int | None]:
        """The banners that can be bought at this time, each with the time at which it closes."""
        banners: dict[str, int | None] = dict.fromkeys(
            (self.settings.standard, *(self.settings.always or ()))
        )
        if (rotation := self.settings.rotation) and (day := at // DAY_MS) >= rotation.starts:
            turn = (day - rotation.starts) // rotation.days
            closes = (rotation.starts + (turn + 1) * rotation.days) * DAY_MS
            banners[rotation.banners[turn % len(rotation.banners)]] = closes
        return banners

    def changes_at(self, at: int) -> int | None:
        """When a banner next closes or opens."""
        if (rotation := self.settings.rotation) and at < rotation.starts * DAY_MS:
            return rotation.starts * DAY_MS
        return min(filter(None, self.on_sale(at).values()), default=None)
