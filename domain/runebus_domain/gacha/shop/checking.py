"""Whether the shop fits the rest of the content: each game's cards, the currencies and the items."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from runebus_contracts.ledger import RUNES
from runebus_domain.gacha.shop.content import NAME, NO_GAME, Banner, Shop
from runebus_domain.gacha.shop.goods import Goods, goods_in
from runebus_domain.gacha.shop.odds import long_run_rates
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.stockroom import Stockroom
from runebus_domain.gacha.shop.table import Table
from runebus_domain.kernel import ContentError


def check_shop(stockroom: Stockroom, content: Mapping[str, Any]) -> None:
    """`content` is all of it, by name. Raises `ContentError`."""
    shop: Shop = content[NAME]
    stocks = {game: stockroom.unpublished(content, game) for game in (*shop.games, NO_GAME)}
    for stock in stocks.values():
        stock.check()
    for name, banner in shop.banners.items():
        if not (banner.currency or banner.items):
            continue
        goods = goods_in(content, stockroom.has_items)
        fault = _unknown_currency(banner, goods)
        if banner.items and stockroom.has_items:
            fault = fault or _fault_in_items(banner, stocks[shop.game_of(name)], name, goods)
        if fault:
            raise ContentError(f"banners/{name}.toml", fault)


def _unknown_currency(banner: Banner, goods: Goods) -> str | None:
    if banner.paid_in in goods.currencies:
        return None
    return f"currency: no currency is called {banner.paid_in}; there are {', '.join(goods.currencies)}"


def _fault_in_items(banner: Banner, stock: Stock, name: str, goods: Goods) -> str | None:
    for id, entry in (banner.items or {}).items():
        if id not in goods.items:
            return f"items.{id}: the inventory's catalogue has no item with this id"
        if goods.items[id].unique and entry.count > 1:
            return f"items.{id}.count: {goods.items[id].name} is unique, so a draw gives one"
    assert banner.price is not None
    if (resale := _resale(stock, stock.table(name), goods, banner.paid_in)) * 2 > banner.price:
        amount = goods.amount(round(resale), banner.paid_in)
        return f"price: a pack resells for {amount} on average, which is over half of it"
    return None


def _resale(stock: Stock, table: Table, goods: Goods, currency: str) -> Fraction:
    """The most that a pack sells for in the long run: every unique item in it is then a spare."""
    total = Fraction()
    for pool, rate in zip(table.pools_without(table.singles), long_run_rates(table.tiers), strict=True):
        items = (each for each in pool if not isinstance(each, int))
        prices = (goods.item(each.item).sell_price.get(currency, 0) * each.count for each in items)
        total += rate * Fraction(sum(prices), len(pool))
    return total * table.pack_size + (stock.resale(table) if currency == RUNES else 0)
