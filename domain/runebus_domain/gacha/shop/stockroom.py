"""Finds each game's stock, for the content in force or for the content that an order has pinned."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode, PullRequested
from runebus_domain.gacha.shop.content import NAME, NO_GAME, Shop
from runebus_domain.gacha.shop.files import CONTENT
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.kernel import AnyGame, Collection, ContentError, ContentFolder, Sources

STOCKS_KEPT = 64

_NO_CARDS: Collection[None] = Collection(
    cards=lambda content: (), check_deck=lambda deck, content: None, starter_deck=lambda content: ()
)


class Stockroom:
    """A hash's meaning never changes, so it keeps a few stocks. Items need the inventory to deliver them."""

    def __init__(self, games: Mapping[str, AnyGame], has_items: bool = True) -> None:
        self.all_games = games
        self.has_items = has_items
        self._stocks: dict[tuple[str, str, str], Stock] = {}

    @cached_property
    def games(self) -> Mapping[str, AnyGame]:
        return {name: game for name, game in self.all_games.items() if game.collection is not None}

    @property
    def folders(self) -> dict[str, ContentFolder[Any]]:
        """All the content that it may ask for, by name."""
        return {NAME: CONTENT} | {name: game.content for name, game in self.games.items() if game.content}

    def unpublished(self, content: Mapping[str, Any], game: str | None = None) -> Stock:
        """The stock that this content, by name, would make. Raises `ContentError`."""
        shop: Shop = content[NAME]
        game = shop.default_game if game is None else game
        if game != NO_GAME and game not in self.games:
            file, key = shop.where_named(game)
            raise ContentError(file, f"{key}: {_no_such_game(game)}")
        has_content = game != NO_GAME and self.games[game].content
        return Stock(shop, game, self._collection(game), content[game] if has_content else None, ("", ""))

    def current(self, sources: Sources, game: str | None = None) -> Stock | Refusal:
        """The stock of one of the shop's games, or of `NO_GAME`. None is the shop's default game."""
        shop_hash = sources.current_content(NAME)
        shop = sources.content(shop_hash, Shop)
        if game is None:
            game = shop.default_game
        elif game != NO_GAME and game not in shop.games:
            others = f"; it has those of {', '.join(shop.games)}" if shop.games else ""
            return Refusal(GachaCode.UNKNOWN_COLLECTION, f"the shop has no cards of {game}{others}")
        return self.with_current_cards(sources, shop_hash, game)

    def with_current_cards(self, sources: Sources, shop_hash: str, game: str) -> Stock | Refusal:
        if game == NO_GAME:
            return self._pinned(sources, shop_hash, game, "")
        if game not in self.games:
            return Refusal(GachaCode.SHOP_UNAVAILABLE, _no_such_game(game))
        game_hash = sources.current_content(game) if self.games[game].content else ""
        return self._pinned(sources, shop_hash, game, game_hash)

    def of_order(self, sources: Sources, order: PullRequested) -> Stock:
        game = sources.content(order.shop, Shop).game_of(order.banner)
        return self._pinned(sources, order.shop, game, order.collection)

    def _pinned(self, sources: Sources, shop_hash: str, game: str, game_hash: str) -> Stock:
        # Even for a stock that is kept, so that a simulated run reads the same whatever ran before it.
        shop = sources.content(shop_hash, Shop)
        folder = None if game == NO_GAME else self.games[game].content
        content = sources.content(game_hash, folder.type) if folder else None
        key = (shop_hash, game, game_hash)
        if key not in self._stocks:
            if len(self._stocks) >= STOCKS_KEPT:
                del self._stocks[next(iter(self._stocks))]
            self._stocks[key] = Stock(shop, game, self._collection(game), content, (shop_hash, game_hash))
        return self._stocks[key]

    def _collection(self, game: str) -> Collection[Any]:
        collection = _NO_CARDS if game == NO_GAME else self.games[game].collection
        assert collection is not None
        return collection


def current_shop(sources: Sources) -> Shop:
    return sources.content(sources.current_content(NAME), Shop)


# `deck_copy_declined` stores these words, so `audit` needs them to stay as they are.
def _no_such_game(name: str) -> str:
    return f"the shop is for {name}, and no installed game of that name has a collection"
