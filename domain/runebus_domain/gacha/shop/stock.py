"""The shop joined to a game's cards. The gacha reaches a game only through its `Collection`."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

from runebus_contracts.decks import DeckCard
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode
from runebus_domain.gacha.shop.content import MAX_PRICE, NAME, Banner, Pool, Shop
from runebus_domain.gacha.shop.files import CONTENT, fold
from runebus_domain.gacha.shop.odds import long_run_rates
from runebus_domain.gacha.shop.table import Table
from runebus_domain.kernel import AnyGame, Card, Collection, ContentError, ContentFolder, PlayedCard, Sources

STOCKS_KEPT = 16


class Stock:
    """`hashes` are those of the shop's content and of the game's, which is empty if it has none."""

    def __init__(
        self, shop: Shop, collection: Collection[Any], content: Any, hashes: tuple[str, str]
    ) -> None:
        self.shop = shop
        self.collection = collection
        self.content = content
        self.hashes = hashes
        self.cards = {card.id: card for card in collection.cards(content)}
        self._tables: dict[str, Table] = {}

    def card(self, id: int) -> Card | Refusal:
        return self.cards.get(id) or Refusal(GachaCode.UNKNOWN_CARD, f"no card has the id {id}")

    def name(self, id: int) -> str:
        """An album may own a card that has since left the set."""
        return self.cards[id].name if id in self.cards else f"card {id}"

    def banner_name(self, id: str) -> str:
        return self.shop.banners[id].name or id

    def materials(self, id: str, amount: int) -> str:
        """An amount of a material, in words. An album may hold one that the shop has dropped."""
        known = self.shop.settings.materials.get(id)
        return f"{amount:,} \N{MULTIPLICATION SIGN} {known.name if known else id}"

    def as_played(self, entry: DeckCard) -> PlayedCard | None:
        """None if the game doesn't say."""
        return self.collection.as_played(entry, self.content) if self.collection.as_played else None

    def plays_alike(self, one: DeckCard, other: DeckCard) -> bool:
        first, second = self.as_played(one), self.as_played(other)
        return first is not None and second is not None and first.figures == second.figures

    @cached_property
    def obtainable(self) -> frozenset[int]:
        """The cards of the starter pack, and of each banner that is or will be on sale."""
        settings = self.shop.settings
        ids = {entry.card for entry in self.collection.starter_deck(self.content)}
        for name in (settings.standard, *(settings.rotation.banners if settings.rotation else ())):
            with suppress(ContentError):
                ids.update(*self.table(name).pools)
        return frozenset(ids)

    def table(self, name: str) -> Table:
        """Raises `ContentError` for a banner that must not be sold."""
        if name not in self._tables:
            try:
                self._tables[name] = self.table_for(
                    self.shop.banners[name], name == self.shop.settings.standard
                )
            except ValueError as error:
                raise ContentError(f"banners/{name}.toml", str(error)) from None
        return self._tables[name]

    def table_for(self, banner: Banner, is_standard: bool) -> Table:
        """Every other banner holds the standard one's cards too. Raises `ValueError`."""
        pool = banner.pool or Pool()
        ids = self._select(pool, {tier.name for tier in banner.tiers})
        if not is_standard:
            standard = self.table(self.shop.settings.standard)
            ids |= {id for ids in standard.pools for id in ids if id not in pool.without}
        cards = [self.cards[id] for id in sorted(ids)]
        pools = tuple(
            tuple(card.id for card in cards if fold(card.rarity) == tier.name) for tier in banner.tiers
        )
        singles = tuple(sorted(id for ids in pools for id in ids if not self.cards[id].dupl))
        table = Table(banner.tiers, pools, singles, banner.pack_size)
        if banner.price is not None and (resale := self.resale(table)) * 2 > banner.price:
            raise ValueError(
                f"a pack resells for {float(resale):,.0f} runes on average, over half its `price`"
            )
        return table

    def resale(self, table: Table) -> Fraction:
        """What a pack sells for in the long run, for the player whose singles make that highest."""
        total = Fraction()
        for pool, rate in zip(table.pools, long_run_rates(table.tiers), strict=True):
            cards = sorted((self.cards[id] for id in pool), key=lambda card: -(card.sell_price or 0))
            prices = [card.sell_price or 0 for card in cards if card.dupl]
            for price in (card.sell_price or 0 for card in cards if not card.dupl):
                if price * len(prices) > sum(prices):
                    prices.append(price)
            total += rate * Fraction(sum(prices), len(prices))
        return total * table.pack_size

    def check(self) -> None:
        """Raises `ContentError` unless the shop and the cards fit each other."""
        for name in self.shop.banners:
            self.table(name)
        for card in self.cards.values():
            if card.upgrade is not None and card.upgrade not in self.shop.settings.upgrades:
                raise ContentError("shop.toml", f"`upgrades` has no {card.upgrade}, which {card.name} takes")
            if not 0 <= (card.sell_price or 0) <= MAX_PRICE:
                raise ContentError("", f"card {card.id} ({card.name}) must sell for 0 to {MAX_PRICE:,} runes")
        starter = self.collection.starter_deck(self.content)
        if unknown := [entry.card for entry in starter if entry.card not in self.cards]:
            raise ContentError("", f"the starter deck has the unknown card {unknown[0]}")
        if refusal := self.collection.check_deck(starter, self.content):
            raise ContentError("", f"the starter deck isn't legal: {refusal.message}")

    def _select(self, pool: Pool, rarities: set[str]) -> set[int]:
        cards = self.cards.values()
        for field, wanted, known in (
            ("areas", pool.areas, {fold(card.area) for card in cards}),
            ("categories", pool.categories, {fold(card.category) for card in cards}),
            ("cards", pool.cards, self.cards),
            ("without", pool.without, self.cards),
        ):
            if unknown := [each for each in wanted if each not in known]:
                raise ValueError(f"`pool.{field}` names {unknown[0]}, which no card has")
        for card in (self.cards[id] for id in pool.cards):
            if not card.find or fold(card.rarity) not in rarities:
                cause = f"no tier is {card.rarity}" if card.find else "its `find` is 0"
                raise ValueError(f"`pool.cards` names card {card.id} ({card.name}), but {cause}")
        chosen = {
            card.id
            for card in cards
            if card.find
            and (pool.areas or pool.categories)
            and (not pool.areas or fold(card.area) in pool.areas)
            and (not pool.categories or fold(card.category) in pool.categories)
        }
        return chosen.union(pool.cards).difference(pool.without)


class Stockroom:
    """Finds the stock for a pair of content hashes. Their meaning never changes, so it keeps a few."""

    def __init__(self, games: Mapping[str, AnyGame]) -> None:
        self.all_games = games
        self._stocks: dict[tuple[str, str], Stock] = {}

    @cached_property
    def games(self) -> Mapping[str, AnyGame]:
        return {name: game for name, game in self.all_games.items() if game.collection is not None}

    @property
    def folders(self) -> dict[str, ContentFolder[Any]]:
        """All the content that it may ask for, by name."""
        return {NAME: CONTENT} | {name: game.content for name, game in self.games.items() if game.content}

    def unpublished(self, content: Mapping[str, Any]) -> Stock:
        """The stock that this content, by name, would make. Raises `ContentError`."""
        shop: Shop = content[NAME]
        game = self.games.get(shop.settings.game)
        if game is None or game.collection is None:
            raise ContentError("shop.toml", _no_such_game(shop.settings.game))
        return Stock(shop, game.collection, content[game.name] if game.content else None, ("", ""))

    def current(self, sources: Sources) -> Stock | Refusal:
        shop_hash = sources.current_content(NAME)
        name = sources.content(shop_hash, Shop).settings.game
        if name not in self.games:
            return Refusal(GachaCode.SHOP_UNAVAILABLE, _no_such_game(name))
        return self.pinned(
            sources, shop_hash, sources.current_content(name) if self.games[name].content else ""
        )

    def pinned(self, sources: Sources, shop_hash: str, game_hash: str) -> Stock:
        hashes = (shop_hash, game_hash)
        if hashes not in self._stocks:
            shop = sources.content(shop_hash, Shop)
            game = self.games[shop.settings.game]
            assert game.collection is not None
            content = sources.content(game_hash, game.content.type) if game.content else None
            if len(self._stocks) >= STOCKS_KEPT:
                del self._stocks[next(iter(self._stocks))]
            self._stocks[hashes] = Stock(shop, game.collection, content, hashes)
        return self._stocks[hashes]


def game_on_sale(sources: Sources) -> str:
    return sources.content(sources.current_content(NAME), Shop).settings.game


def _no_such_game(name: str) -> str:
    return f"the shop is for {name}, and no installed game of that name has a collection"
