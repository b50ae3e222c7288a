"""What a command would do if the album got it now, and whether its player should be asked first."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import gacha
from runebus_contracts.decks import DeckCard
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import LedgerCode
from runebus_contracts.messages import Event
from runebus_domain.gacha.album.cards import decks_needing
from runebus_domain.gacha.album.decider import decide
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.files import fold
from runebus_domain.gacha.shop.stock import Stock, Stockroom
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


def quote(stockroom: Stockroom, album: Album, runes: int, command: Quotable, context: Context) -> Quote:
    """`runes` is what the player's wallet has free to spend."""
    stock = stockroom.current(context.sources)
    if isinstance(stock, Refusal):
        return Quote(stock, None, ())
    if isinstance(command, gacha.SellCards):
        is_needed = bool(decks_needing(album, command.card, command.copies))
        command = replace(command, break_decks=is_needed)
    changes = _changes(stock, album, command)
    # Opening an album would draw a secret.
    outcome = decide(stockroom, replace(album, opened=True), command, context)
    if isinstance(outcome, Refusal):
        return Quote(outcome, None, changes)
    event = outcome[-1]
    if isinstance(event, gacha.OrderPlaced) and event.price > runes:
        cause = f"this costs {event.price:,} runes, and you have {runes:,} to spend"
        return Quote(Refusal(LedgerCode.INSUFFICIENT_RUNES, cause), None, changes)
    words = _question(stock, album, runes, event, changes)
    return Quote(None, Confirmation(*words, command) if words else None, changes)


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
    stock: Stock, album: Album, runes: int, event: Event, changes: tuple[FigureChange, ...]
) -> tuple[str, str, str] | None:
    if isinstance(event, gacha.CardsSold):
        return _about_sale(stock, album, event)
    if isinstance(event, gacha.OrderPlaced) and _is_large(stock, event.price, runes):
        detail = f"It costs {event.price:,} of your {runes:,} runes, and leaves {runes - event.price:,}."
        return _about_order(stock, event), detail, f"Pay {event.price:,} runes"
    if isinstance(event, gacha.CardStarred) and stock.collection.as_played and not changes:
        detail = "This star is too small to change any of its numbers. It only brings a later star nearer."
        return f"Star up {stock.name(event.card)}?", detail, "Star up anyway"
    return None


def _is_large(stock: Stock, price: int, runes: int) -> bool:
    return price * 2 > runes or price > (stock.shop.banners[stock.shop.settings.standard].price or 0)


def _is_rare(stock: Stock, card: Card) -> bool:
    """It is in none of the commoner half of the standard banner's tiers, or no pack would bring it back."""
    tiers = [tier.name for tier in stock.shop.banners[stock.shop.settings.standard].tiers]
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
