"""The shop as one player sees it: what is on sale, the odds of each tier and card, and their own pity."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

from runebus_contracts.decks import DeckCard
from runebus_domain.gacha.album.decks import starter_cards
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.content import Cost, Material
from runebus_domain.gacha.shop.odds import TierOdds, tier_odds
from runebus_domain.gacha.shop.rates import SCALE, Rates
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.table import Table
from runebus_domain.kernel import ContentError


class CardOdds(Struct, frozen=True):
    """The rates hold while the pool does: a `single` leaves it once it is owned."""

    card: int
    name: str
    rarity: str
    single: bool
    base_rate: float
    long_run_rate: float


class Pity(Struct, frozen=True):
    """`count` is the cards since the last hit. Hard pity is due on the `due_in`th card from now."""

    tier: str
    count: int
    due_in: int | None
    next_rate: float


class BannerView(Struct, frozen=True):
    """`closes_at` is in ms since 1970, and null for the standard banner."""

    id: str
    name: str
    price: int
    pack_size: int
    closes_at: int | None
    tiers: tuple[TierOdds, ...]
    pity: tuple[Pity, ...]
    cards: tuple[CardOdds, ...]


class ShopView(Struct, frozen=True):
    """`starter_cards` counts what the starter pack gives this player, and `obtainable` is what any pack can.

    `faces` has the player's starred and upgraded cards as a match deals them.
    `changes_at` is when a banner next closes or opens, in ms since 1970.
    """

    game: str
    starter_pack: bool
    banners: tuple[BannerView, ...]
    materials: Mapping[str, Material]
    upgrades: Mapping[str, tuple[Cost, ...]]
    starter_cards: int
    obtainable: tuple[int, ...]
    faces: Mapping[int, Mapping[str, Any]]
    changes_at: int | None


def shop_view(stock: Stock, album: Album, at: int) -> ShopView:
    """Give `Album()` for the shop that a new player sees."""
    banners = []
    for id, closes_at in stock.shop.on_sale(at).items():
        # A banner that doesn't fit the cards isn't sold, so it isn't shown.
        with suppress(ContentError):
            banners.append(_banner_view(stock, album, id, closes_at))
    settings = stock.shop.settings
    return ShopView(
        settings.game,
        not album.starter_taken,
        tuple(banners),
        settings.materials,
        settings.upgrades,
        len(starter_cards(album, stock)),
        tuple(sorted(stock.obtainable)),
        _faces(stock, album),
        stock.shop.changes_at(at),
    )


def _faces(stock: Stock, album: Album) -> dict[int, Mapping[str, Any]]:
    improved = (
        DeckCard(id, stars=owned.stars, level=owned.level)
        for id, owned in album.cards.items()
        if (owned.stars or owned.level) and id in stock.cards
    )
    return {entry.card: played.face for entry in improved if (played := stock.as_played(entry))}


def card_odds(stock: Stock, table: Table, owned: Collection[int] = ()) -> tuple[CardOdds, ...]:
    return tuple(
        CardOdds(
            id,
            stock.name(id),
            tier.name,
            id in table.singles,
            tier.base_rate / len(pool),
            tier.long_run_rate / len(pool),
        )
        for tier, pool in zip(tier_odds(table.tiers), table.pools_without(owned), strict=True)
        for id in pool
    )


def _banner_view(stock: Stock, album: Album, id: str, closes_at: int | None) -> BannerView:
    banner, table = stock.shop.banners[id], stock.table(id)
    assert banner.price is not None
    rates = Rates(table.tiers)
    counts = rates.counts_of(album.pity)
    pity = tuple(
        Pity(tier.name, count, tier.hard_pity and max(tier.hard_pity - count, 1), chance / SCALE)
        for tier, count, chance in zip(table.tiers, counts, rates.chances(counts), strict=True)
        if tier.has_pity
    )
    cards = card_odds(stock, table, [card for card in table.singles if album.owned(card).copies])
    return BannerView(
        id,
        stock.banner_name(id),
        banner.price,
        table.pack_size,
        closes_at,
        tier_odds(table.tiers),
        pity,
        cards,
    )
