"""The rules of the shop and of each player's album."""

from runebus_domain.gacha.album.decider import album_decider
from runebus_domain.gacha.album.decks import named_deck
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.audits import DrawnItems, UnopenedPacks
from runebus_domain.gacha.deliveries import Deliveries
from runebus_domain.gacha.quotes import Purse, Quotable, Quote, quote
from runebus_domain.gacha.receipt import Receipt, receipt_for, why_unproven
from runebus_domain.gacha.receipt_runs import check_runs
from runebus_domain.gacha.shop.checking import check_shop
from runebus_domain.gacha.shop.content import NAME, NO_GAME, Shop
from runebus_domain.gacha.shop.files import CONTENT
from runebus_domain.gacha.shop.goods import Goods, current_goods
from runebus_domain.gacha.shop.odds import tier_odds
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.stockroom import Stockroom, current_shop
from runebus_domain.gacha.shop_view import Outline, ShopView, card_odds, item_odds, outline, shop_view
from runebus_domain.gacha.viewer import AlbumView, redact, view

__all__ = [
    "CONTENT",
    "NAME",
    "NO_GAME",
    "Album",
    "AlbumView",
    "Deliveries",
    "DrawnItems",
    "Goods",
    "Outline",
    "Purse",
    "Quotable",
    "Quote",
    "Receipt",
    "Shop",
    "ShopView",
    "Stock",
    "Stockroom",
    "UnopenedPacks",
    "album_decider",
    "card_odds",
    "check_runs",
    "check_shop",
    "current_goods",
    "current_shop",
    "item_odds",
    "named_deck",
    "outline",
    "quote",
    "receipt_for",
    "redact",
    "shop_view",
    "tier_odds",
    "view",
    "why_unproven",
]
