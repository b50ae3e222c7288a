"""What is done to copies at once: selling, starring up, and an operator's grants and corrections."""

from msgspec.structs import replace

from runebus_contracts import gacha
from runebus_contracts.decks import MAX_STARS, DeckCard
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode
from runebus_contracts.messages import Event
from runebus_domain.gacha.album.pulls import order_id
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.content import MAX_PRICE
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.kernel import Card, Context, acting_operator

STAR_COSTS = tuple(range(1, MAX_STARS + 1))


def sell(album: Album, card: Card, command: gacha.SellCards, context: Context) -> list[Event] | Refusal:
    copies = command.copies
    # A price that no wallet would take must not cost the player a card.
    if card.sell_price is None or not 0 <= card.sell_price <= MAX_PRICE:
        return Refusal(GachaCode.NOT_SELLABLE, f"{card.name} can't be sold")
    if album.is_upgrading(card.id) and copies == album.owned(card.id).copies:
        return Refusal(GachaCode.UPGRADE_PENDING, f"{card.name} is being upgraded")
    if (owned := album.owned(card.id).copies) < copies:
        return Refusal(GachaCode.NOT_ENOUGH_COPIES, f"you have {owned} of {card.name}, not {copies}")
    if not command.break_decks and (refusal := _why_needed(album, card, copies)):
        return refusal
    return [gacha.CardsSold(order_id(context), card.id, copies, card.sell_price * copies)]


def star_up(album: Album, card: Card, stock: Stock, context: Context) -> list[Event] | Refusal:
    owned = album.owned(card.id)
    star = owned.stars + 1
    if star > MAX_STARS:
        return Refusal(GachaCode.MAX_STARS, f"{card.name} has all {MAX_STARS} stars")
    now = DeckCard(card.id, stars=owned.stars, level=owned.level)
    # 0.1.0 gave such stars, and `audit` must come to the same events.
    if not context.stored and stock.plays_alike(now, replace(now, stars=MAX_STARS)):
        return Refusal(GachaCode.NOTHING_TO_GAIN, f"no star would change what {card.name} does")
    if owned.copies <= (cost := STAR_COSTS[star - 1]):
        cause = f"star {star} needs {cost + 1} copies of {card.name}, and you have {owned.copies}"
        if not card.dupl:
            cause = f"a star uses up a duplicate, and you can own only one {card.name}"
        return Refusal(GachaCode.NOT_ENOUGH_COPIES, cause)
    return _why_needed(album, card, cost) or [gacha.CardStarred(card.id, star, cost)]


def grant(album: Album, card: Card, command: gacha.GrantCards, context: Context) -> list[Event] | Refusal:
    by = acting_operator(command.by, context)
    if isinstance(by, Refusal):
        return by
    if not card.dupl and album.owned(card.id).copies + command.copies > 1:
        return Refusal(GachaCode.SINGLE_COPY, f"a player can own only one {card.name}")
    return [gacha.CardsGranted(card.id, command.copies, by, command.reason)]


def revoke(album: Album, command: gacha.RevokeCards, context: Context) -> list[Event] | Refusal:
    """It works on a card that a deck needs, and on one that has left the set."""
    by = acting_operator(command.by, context)
    if isinstance(by, Refusal):
        return by
    if (owned := album.owned(command.card).copies) < command.copies:
        return Refusal(GachaCode.NOT_ENOUGH_COPIES, f"the album has {owned} of card {command.card}")
    return [gacha.CardsRevoked(command.card, command.copies, by, command.reason)]


def decks_needing(album: Album, card: int, copies: int) -> dict[str, int]:
    """The decks that would be short of the card without these copies, each with how many it has."""
    left = album.owned(card).copies - copies
    return {
        name: entry.copies
        for name, deck in album.decks.items()
        for entry in deck
        if entry.card == card and left < entry.copies
    }


def _why_needed(album: Album, card: Card, copies: int) -> Refusal | None:
    for name, needed in decks_needing(album, card.id, copies).items():
        return Refusal(GachaCode.NEEDED_BY_DECK, f"the deck “{name}” needs {needed} of {card.name}")
    return None
