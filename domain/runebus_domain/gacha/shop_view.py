"""The shop as one player sees it: what is on sale, their unopened packs, the odds and their own pity."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct

from runebus_contracts.decks import DeckCard
from runebus_contracts.errors import Refusal
from runebus_domain.gacha.album.decks import starter_cards
from runebus_domain.gacha.album.pulls import opens_as
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.content import NO_GAME, Cost, Material, Shop
from runebus_domain.gacha.shop.goods import Goods, current_goods
from runebus_domain.gacha.shop.odds import TierOdds, tier_odds
from runebus_domain.gacha.shop.rates import SCALE, Rates
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.stockroom import Stockroom
from runebus_domain.gacha.shop.table import PoolItem, Table
from runebus_domain.kernel import ContentError, Sources


class CardOdds(Struct, frozen=True):
    """The rates hold while the pool does: a `single` leaves it once it is owned."""

    card: int
    name: str
    rarity: str
    single: bool
    base_rate: float
    long_run_rate: float


class ItemOdds(Struct, frozen=True):
    """One draw gives `count` of it. A `unique` item stays in the pool, and a second is a spare."""

    item: str
    count: int
    name: str
    rarity: str
    unique: bool
    base_rate: float
    long_run_rate: float


class Pity(Struct, frozen=True):
    """`count` is the cards since the last hit. Hard pity is due on the `due_in`th card from now."""

    tier: str
    count: int
    due_in: int | None
    next_rate: float


class BannerView(Struct, frozen=True):
    """`closes_at` is in ms since 1970, and null for a banner that doesn't close or isn't on sale.

    `game` is whose its cards are, and null if it has only items. `currency_name` is to follow an amount.
    """

    id: str
    name: str
    price: int
    pack_size: int
    closes_at: int | None
    tiers: tuple[TierOdds, ...]
    pity: tuple[Pity, ...]
    cards: tuple[CardOdds, ...]
    items: tuple[ItemOdds, ...]
    game: str | None
    currency: str
    currency_name: str


class PacksView(Struct, frozen=True):
    """A player's unopened packs of one banner. `opens_as` is null while they can't be opened here."""

    banner: str
    count: int
    opens_as: BannerView | None


class ShopView(Struct, frozen=True):
    """`starter_cards` counts what the starter pack gives this player, and `obtainable` is what any pack can.

    `faces` has the player's starred and upgraded cards as a match deals them.
    `changes_at` is when a banner next closes or opens, in ms since 1970.

    The starter pack, `obtainable` and `faces` are those of `game`, which is null in a shop with no cards.
    `banners` and `packs` are of all `games`. `starter_packs` has those whose starter pack is still to be had.
    """

    game: str | None
    starter_pack: bool
    banners: tuple[BannerView, ...]
    materials: Mapping[str, Material]
    upgrades: Mapping[str, tuple[Cost, ...]]
    starter_cards: int
    obtainable: tuple[int, ...]
    faces: Mapping[int, Mapping[str, Any]]
    changes_at: int | None
    games: tuple[str, ...]
    default_game: str | None
    starter_packs: tuple[str, ...]
    packs: tuple[PacksView, ...]


class Outline(Struct, frozen=True):
    """`games` are those whose cards can be collected. A shop that has no game and no items isn't open."""

    is_open: bool
    games: tuple[str, ...]


def outline(stockroom: Stockroom, shop: Shop, hidden: Collection[str] = ()) -> Outline:
    games = tuple(game for game in shop.games if game in stockroom.games and game not in hidden)
    has_items = stockroom.has_items and any(shop.game_of(name) == NO_GAME for name in shop.banners)
    return Outline(bool(games) or has_items, games)


def shop_view(
    stockroom: Stockroom,
    game: str | None,
    album: Album,
    at: int,
    sources: Sources,
    hidden: Collection[str] = (),
) -> ShopView | Refusal:
    """Give `Album()` for the shop that a new player sees."""
    if isinstance(stock := stockroom.current(sources, game), Refusal):
        return stock
    shop, goods = stock.shop, current_goods(sources, stockroom.has_items)

    def shown(own: Stock | Refusal, id: str, closes_at: int | None = None) -> BannerView | None:
        """None for a banner that can't be pulled from here."""
        if isinstance(own, Refusal) or own.game in hidden:
            return None
        if own.shop.banners[id].items and not stockroom.has_items:
            return None
        try:
            return _banner_view(own, goods, album, id, closes_at)
        except ContentError:
            return None

    def packs(id: str) -> PacksView:
        found = opens_as(stockroom, album, id, sources)
        return PacksView(id, album.packs[id].count, None if isinstance(found, Refusal) else shown(*found))

    banners = (
        shown(stockroom.current(sources, shop.game_of(id)), id, closes_at)
        for id, closes_at in shop.on_sale(at).items()
    )
    games, collected = outline(stockroom, shop, hidden).games, album.of(stock.game_in_events)
    starters = tuple(
        game for game in games if not album.of(None if game == shop.default_game else game).starter_taken
    )
    default_game = shop.default_game if shop.default_game in games else None
    return ShopView(
        stock.game or None,
        stock.game in starters,
        tuple(filter(None, banners)),
        shop.settings.materials if games else {},
        shop.settings.upgrades if games else {},
        len(starter_cards(collected, stock)),
        tuple(sorted(stock.obtainable)),
        _faces(stock, collected),
        shop.changes_at(at),
        games,
        default_game,
        starters,
        tuple(map(packs, album.packs)),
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
        if isinstance(id, int)
    )


def item_odds(goods: Goods, table: Table, owned: Collection[int] = ()) -> tuple[ItemOdds, ...]:
    return tuple(
        ItemOdds(
            each.item,
            each.count,
            goods.item(each.item).name,
            tier.name,
            goods.item(each.item).unique,
            tier.base_rate / len(pool),
            tier.long_run_rate / len(pool),
        )
        for tier, pool in zip(tier_odds(table.tiers), table.pools_without(owned), strict=True)
        for each in pool
        if isinstance(each, PoolItem)
    )


def _banner_view(stock: Stock, goods: Goods, album: Album, id: str, closes_at: int | None) -> BannerView:
    banner, table = stock.shop.banners[id], stock.table(id)
    assert banner.price is not None
    rates = Rates(table.tiers)
    counts = rates.counts_of(album.pity)
    pity = tuple(
        Pity(tier.name, count, tier.hard_pity and max(tier.hard_pity - count, 1), chance / SCALE)
        for tier, count, chance in zip(table.tiers, counts, rates.chances(counts), strict=True)
        if tier.has_pity
    )
    collected = album.of(stock.game_in_events)
    owned = [card for card in table.singles if collected.owned(card).copies]
    return BannerView(
        id,
        stock.banner_name(id),
        banner.price,
        table.pack_size,
        closes_at,
        tier_odds(table.tiers),
        pity,
        card_odds(stock, table, owned),
        item_odds(goods, table, owned),
        stock.game or None,
        banner.paid_in,
        goods.currency(banner.paid_in),
    )
