"""What is done to copies at once: selling, starring up, and an operator's grants and corrections."""

from runebus_contracts import gacha
from runebus_contracts.decks import MAX_STARS
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode
from runebus_contracts.messages import Event
from runebus_domain.gacha.album.orders import order_id
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.content import MAX_PRICE
from runebus_domain.kernel import Card, Context, acting_operator

STAR_COSTS = tuple(range(1, MAX_STARS + 1))


def sell(album: Album, card: Card, copies: int, context: Context) -> list[Event] | Refusal:
    # A price that no wallet would take must not cost the player a card.
    if card.sell_price is None or not 0 <= card.sell_price <= MAX_PRICE:
        return Refusal(GachaCode.NOT_SELLABLE, f"{card.name} can't be sold")
    if album.is_upgrading(card.id) and copies == album.owned(card.id).copies:
        return Refusal(GachaCode.UPGRADE_PENDING, f"{card.name} is being upgraded")
    return _why_not_spare(album, card, copies, keep=0) or [
        gacha.CardsSold(order_id(context), card.id, copies, card.sell_price * copies)
    ]


def star_up(album: Album, card: Card) -> list[Event] | Refusal:
    star = album.owned(card.id).stars + 1
    if star > MAX_STARS:
        return Refusal(GachaCode.MAX_STARS, f"{card.name} has all {MAX_STARS} stars")
    cost = STAR_COSTS[star - 1]
    return _why_not_spare(album, card, cost, keep=1) or [gacha.CardStarred(card.id, star, cost)]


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


def _why_not_spare(album: Album, card: Card, copies: int, keep: int) -> Refusal | None:
    owned = album.owned(card.id).copies
    if owned < copies + keep:
        cause = f"this needs {copies + keep} of {card.name}, and the album has {owned}"
        return Refusal(GachaCode.NOT_ENOUGH_COPIES, cause)
    for name, deck in album.decks.items():
        for entry in deck:
            if entry.card == card.id and owned - copies < entry.copies:
                return Refusal(
                    GachaCode.NEEDED_BY_DECK, f"the deck {name!r} needs {entry.copies} of {card.name}"
                )
    return None
