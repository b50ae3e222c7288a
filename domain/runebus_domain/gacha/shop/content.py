"""The shop's content: `shop.toml`, and a file for each banner in `banners/`."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.decks import MAX_LEVEL
from runebus_contracts.gacha import CardId, Quantity
from runebus_contracts.ids import Token
from runebus_domain.gacha.shop.rates import Tiers
from runebus_domain.gacha.shop.table import PackSize

NAME = "shop"
DAY_MS = 24 * 60 * 60 * 1000
# Times the most that one order may hold, this is still an amount that a wallet takes.
MAX_PRICE = 10**9

Price = Annotated[int, Meta(ge=1, le=MAX_PRICE)]
_Name = Annotated[str, Meta(max_length=80)]


class Pool(Struct, frozen=True, forbid_unknown_fields=True):
    """The cards that are in `areas` and `categories`, if either is given, and `cards`, less `without`."""

    areas: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    cards: tuple[CardId, ...] = ()
    without: tuple[CardId, ...] = ()


class Banner(Struct, frozen=True, forbid_unknown_fields=True):
    """Only `runebus odds` takes one without a `price` and a `pool`."""

    tiers: Tiers
    name: _Name = ""
    price: Price | None = None
    pack_size: PackSize = 5
    pool: Pool | None = None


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


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """`upgrades` has, for each kind, the cost of level 1, of level 2 and so on."""

    game: Token
    standard: Token
    rotation: Rotation | None = None
    materials: dict[Token, Material] = {}
    upgrades: dict[Token, Annotated[tuple[Cost, ...], Meta(max_length=MAX_LEVEL)]] = {}


class Shop(Struct, frozen=True, forbid_unknown_fields=True):
    settings: Settings
    banners: Mapping[str, Banner]

    def on_sale(self, at: int) -> dict[str, int | None]:
        """The banners that can be bought at this time, each with the time at which it closes."""
        banners: dict[str, int | None] = {}
        if (rotation := self.settings.rotation) and (day := at // DAY_MS) >= rotation.starts:
            turn = (day - rotation.starts) // rotation.days
            closes = (rotation.starts + (turn + 1) * rotation.days) * DAY_MS
            banners[rotation.banners[turn % len(rotation.banners)]] = closes
        return {self.settings.standard: None} | banners

    def changes_at(self, at: int) -> int | None:
        """When a banner next closes or opens."""
        if (rotation := self.settings.rotation) and at < rotation.starts * DAY_MS:
            return rotation.starts * DAY_MS
        return min(filter(None, self.on_sale(at).values()), default=None)
