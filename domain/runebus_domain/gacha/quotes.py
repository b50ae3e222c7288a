"""What a command would do if the album got it now, and whether its player should be asked first."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import gacha
from runebus_contracts.decks import DeckCard
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import RUNES, LedgerCode
from runebus_contracts.messages import Event
from runebus_domain.gacha.album import orders
from runebus_domain.gacha.album.cards import decks_needing
from runebus_domain.gacha.album.decider import decide, other_game
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.files import fold
from runebus_domain.gacha.shop.goods import Goods
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.stockroom import Stockroom
from runebus_domain.kernel import Card, Context

Quotable = (
    gacha.Pull | gacha.BuyMaterials | gacha.UpgradeCard | gacha.StarUp | gacha.SellCards | gacha.SaveDeck
)


class FigureChange(Struct, frozen=True):
    name: str
    before: int
    after: int


class Confirmation(Struct, frozen=True):
    """`action` is the words on the button that goes ahead, and `command` is what to send then."""

    question: str
    detail: str
    action: str
    command: Quotable


class Quote(Struct, frozen=True):
    """`changes` are what the card's next star or level does in a match, even if it can't be afforded yet."""

    refusal: Refusal | None
    confirmation: Confirmation | None
    changes: tuple[FigureChange, ...]


class Purse(Struct, frozen=True):
    """What the player's wallet has free to spend, by currency."""

    available: Mapping[str, int]
    goods: Goods = Goods()


def quote(stockroom: Stockroom, album: Album, purse: Purse, command: Quotable, context: Context) -> Quote:
    # Opening an album would draw a secret.
    whole = replace(album, opened=True)
    if isinstance(command, gacha.Pull):
        return _quote_pull(stockroom, whole, purse, command, context)
    album = whole.of(other_game(command, context.sources))
    stock = stockroom.current(context.sources, album.game)
    if isinstance(stock, Refusal):
        return Quote(stock, None, ())
    if isinstance(command, gacha.SellCards):
        is_needed = bool(decks_needing(album, command.card, command.copies))
        command = replace(command, break_decks=is_needed)
    changes = _changes(stock, album, command)
    outcome = decide(stockroom, whole, command, context)
    if isinstance(outcome, Refusal):
        return Quote(outcome, None, changes)
    if isinstance(event := outcome[-1], gacha.OrderPlaced):
        return replace(_quote_order(stock, purse, command, event, RUNES), changes=changes)
    words = _question(stock, album, event, changes)
    return Quote(None, Confirmation(*words, command) if words else None, changes)


def _quote_pull(
    stockroom: Stockroom, album: Album, purse: Purse, pull: gacha.Pull, context: Context
) -> Quote:
    outcome = orders.pull(album, pull, stockroom, context)
    if isinstance(outcome, Refusal):
        return Quote(outcome, None, ())
    order = outcome[0]
    assert isinstance(order, gacha.PullRequested)
    return _quote_order(stockroom.of_order(context.sources, order), purse, pull, order, order.currency)


def _quote_order(
    stock: Stock, purse: Purse, command: Quotable, order: gacha.OrderPlaced, currency: str
) -> Quote:
    available, price = purse.available.get(currency, 0), purse.goods.amount(order.price, currency)
    if order.price > available:
        cause = f"this costs {price}, and you have {available:,} to spend"
        return Quote(Refusal(LedgerCode.INSUFFICIENT_RUNES, cause), None, ())
    if not _is_large(stock, order, currency, available):
        return Quote(None, None, ())
    held = purse.goods.amount(available, currency)
    detail = f"It costs {order.price:,} of your {held}, and leaves {available - order.price:,}."
    return Quote(None, Confirmation(_about_order(stock, order), detail, f"Pay {price}", command), ())


def _changes(stock: Stock, album: Album, command: Quotable) -> tuple[FigureChange, ...]:
    if not isinstance(command, gacha.StarUp | gacha.UpgradeCard) or command.card not in stock.cards:
        return ()
    owned, is_star = album.owned(command.card), isinstance(command, gacha.StarUp)
    now = DeckCard(command.card, stars=owned.stars, level=owned.level)
    then = replace(now, stars=now.stars + 1) if is_star else replace(now, level=now.level + 1)
    before, after = stock.as_played(now), stock.as_played(then)
    if before is None or after is None:
        return ()
    pairs = ((name, before.figures.get(name, 0), value) for name, value in after.figures.items())
    return tuple(FigureChange(name, old, new) for name, old, new in pairs if old != new)


def _question(
    stock: Stock, album: Album, event: Event, changes: tuple[FigureChange, ...]
) -> tuple[str, str, str] | None:
    if isinstance(event, gacha.CardsSold):
        return _about_sale(stock, album, event)
    if isinstance(event, gacha.CardStarred) and stock.collection.as_played and not changes:
        detail = "This star is too small to change any of its numbers. It only brings a later star nearer."
        return f"Star up {stock.name(event.card)}?", detail, "Star up anyway"
    return None


def _is_large(stock: Stock, order: gacha.OrderPlaced, currency: str, available: int) -> bool:
    """It takes over half of what the player has, or more than a standard pack, or is of several packs."""
    standard = stock.shop.banners[stock.shop.settings.standard]
    if order.price * 2 > available:
        return True
    if standard.paid_in == currency:
        return order.price > (standard.price or 0)
    return isinstance(order, gacha.PullRequested) and order.price > 0 and order.packs > 1


def _is_rare(stock: Stock, card: Card) -> bool:
    """It is in none of the commoner half of the tiers of its game's first banner, or no pack has it."""
    first = [name for name in stock.shop.ever_on_sale if name in stock.banners][:1]
    tiers = [tier.name for name in first for tier in stock.shop.banners[name].tiers]
    return not card.find or fold(card.rarity) not in tiers[(len(tiers) + 1) // 2 :] + tiers[-1:]


def _about_order(stock: Stock, order: gacha.OrderPlaced) -> str:
    if isinstance(order, gacha.PullRequested):
        packs = "a pack" if order.packs == 1 else f"{order.packs} packs"
        return f"Open {packs} of {stock.banner_name(order.banner)}?"
    if isinstance(order, gacha.MaterialsRequested):
        return f"Buy {stock.materials(order.material, order.amount)}?"
    assert isinstance(order, gacha.UpgradeRequested)
    return f"Raise {stock.name(order.card)} to level {order.level}?"


def _about_sale(stock: Stock, album: Album, sale: gacha.CardsSold) -> tuple[str, str, str] | None:
    card, left = stock.cards[sale.card], album.owned(sale.card).copies - sale.copies
    warnings = [
        f"The deck “{name}” needs {copies}, and can't be played until you change it."
        for name, copies in decks_needing(album, sale.card, sale.copies).items()
    ]
    if _is_rare(stock, card):
        warnings.insert(0, f"This card is {card.rarity}." if card.find else "No pack holds this card.")
    if not warnings:
        return None
    what = card.name if sale.copies == 1 else f"{sale.copies} copies of {card.name}"
    detail = " ".join([*warnings, f"You will have {left or 'none'} left."])
    return f"Sell {what}?", detail, f"Sell for {sale.price:,} runes"
