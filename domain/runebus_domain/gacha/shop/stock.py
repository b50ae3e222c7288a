"""The shop joined to a game's cards. The gacha reaches a game only through its `Collection`."""

from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

from runebus_contracts.decks import DeckCard
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode
from runebus_contracts.ledger import RUNES
from runebus_domain.gacha.shop.content import MAX_PRICE, NO_GAME, Banner, Pool, Shop
from runebus_domain.gacha.shop.files import fold
from runebus_domain.gacha.shop.odds import long_run_rates
from runebus_domain.gacha.shop.table import PoolItem, Table
from runebus_domain.kernel import Card, Collection, ContentError, PlayedCard


class Stock:
    """`hashes` are those of the shop's content and of the game's, which is empty if it has none.

    The stock of `NO_GAME` has no cards, and has the banners that hold only items.
    """

    def __init__(
        self, shop: Shop, game: str, collection: Collection[Any], content: Any, hashes: tuple[str, str]
    ) -> None:
        self.shop = shop
        self.game = game
        # Events leave the default game unnamed.
        self.game_in_events = None if game in (NO_GAME, shop.default_game) else game
        self.banners = [name for name in shop.banners if shop.game_of(name) == game]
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
        return self.shop.banner_name(id)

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
        ids = {entry.card for entry in self.collection.starter_deck(self.content)}
        for name in set(self.banners).intersection(self.shop.ever_on_sale):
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
        """Every other banner of its game holds the standard one's cards too. Raises `ValueError`."""
        pool = banner.pool or Pool()
        ids = self._select(pool, {tier.name for tier in banner.tiers})
        if not is_standard and self.shop.settings.standard in self.banners and self.game != NO_GAME:
            standard = self.table(self.shop.settings.standard)
            ids |= {id for ids in standard.pools for id in ids if id not in pool.without}
        cards = [self.cards[id] for id in sorted(ids)]
        pools = tuple(
            tuple(card.id for card in cards if fold(card.rarity) == tier.name) for tier in banner.tiers
        )
        singles = tuple(sorted(id for ids in pools for id in ids if not self.cards[id].dupl))
        entries = sorted((banner.items or {}).items())
        items = tuple(
            tuple(PoolItem(id, each.count) for id, each in entries if each.tier == tier.name)
            for tier in banner.tiers
        )
        table = Table(banner.tiers, pools, singles, banner.pack_size, items if entries else ())
        # Cards sell for runes, so only a price in runes can be earned back.
        if banner.price and banner.paid_in == RUNES and (resale := self.resale(table)) * 2 > banner.price:
            raise ValueError(
                f"a pack resells for {float(resale):,.0f} runes on average, over half its `price`"
            )
        return table

    def resale(self, table: Table) -> Fraction:
        """What a pack sells for in the long run, for the player whose singles make that highest."""
        total = Fraction()
        for tier, (pool, rate) in enumerate(zip(table.pools, long_run_rates(table.tiers), strict=True)):
            cards = sorted((self.cards[id] for id in pool), key=lambda card: -(card.sell_price or 0))
            prices = [card.sell_price or 0 for card in cards if card.dupl]
            prices += [0] * len(table.items[tier] if table.items else ())
            for price in (card.sell_price or 0 for card in cards if not card.dupl):
                if price * len(prices) > sum(prices):
                    prices.append(price)
            total += rate * Fraction(sum(prices), len(prices))
        return total * table.pack_size

    def check(self) -> None:
        """Raises `ContentError` unless the shop and the cards fit each other."""
        for name in self.banners:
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
