"""The deck. A card is its rank and its suit: "QS" is the queen of spades, and "TH" the ten of hearts."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

Card: TypeAlias = str
Hand: TypeAlias = tuple[Card, ...]

RANKS = "23456789TJQKA"
SPADES = "S"
# Red and black take turns, so that a sorted hand is easy to read.
SUITS = {"D": "diamonds", "C": "clubs", "H": "hearts", SPADES: "spades"}
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
FACE_DOWN: Card = "??"

_PLACES = {card: place for place, card in enumerate(DECK)}


def suit_of(card: Card) -> str:
    return card[1]


def rank_of(card: Card) -> int:
    return RANKS.index(card[0])


def deck_for(cards_each: int) -> Hand:
    """The highest cards of each suit, so that four hands use them all."""
    return tuple(card for card in DECK if rank_of(card) >= len(RANKS) - cards_each)


def in_order(cards: Iterable[Card]) -> Hand:
    return tuple(sorted(cards, key=_PLACES.__getitem__))


def best_of(trick: Sequence[Card]) -> Card:
    """The highest spade, or else the highest card of the suit that was led."""
    rivals = [card for card in trick if suit_of(card) in (suit_of(trick[0]), SPADES)]
    # Spades come last in the deck.
    return max(rivals, key=_PLACES.__getitem__)
