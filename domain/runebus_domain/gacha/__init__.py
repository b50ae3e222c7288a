"""The rules of the shop and of each player's album."""

from runebus_domain.gacha.album.decider import album_decider
from runebus_domain.gacha.album.decks import named_deck
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.deliveries import Deliveries
from runebus_domain.gacha.quotes import Quotable, Quote, quote
from runebus_domain.gacha.receipt import Receipt, receipt_for, why_unproven
from runebus_domain.gacha.receipt_runs import check_runs
from runebus_domain.gacha.shop.content import NAME, Shop
from runebus_domain.gacha.shop.files import CONTENT
from runebus_domain.gacha.shop.odds import tier_odds
from runebus_domain.gacha.shop.stock import Stock, Stockroom, game_on_sale
from runebus_domain.gacha.shop_view import ShopView, card_odds, shop_view
from runebus_domain.gacha.viewer import AlbumView, redact, view

__all__ = [
    "CONTENT",
    "NAME",
    "Album",
    "AlbumView",
    "Deliveries",
    "Quotable",
    "Quote",
    "Receipt",
    "Shop",
    "ShopView",
    "Stock",
    "Stockroom",
    "album_decider",
    "card_odds",
    "check_runs",
    "game_on_sale",
    "named_deck",
    "quote",
    "receipt_for",
    "redact",
    "shop_view",
    "tier_odds",
    "view",
    "why_unproven",
]
