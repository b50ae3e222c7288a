"""What a seat may ask for, and what is stored."""

from typing import TypeAlias

from msgspec import Struct

from runebus_domain.kernel import Command, Event
from spades.cards import Card, Hand
from spades.terms import Length

NIL = 0


class Bid(Command, frozen=True):
    tricks: int


class PlayCard(Command, frozen=True):
    card: Card


class Trick(Struct, frozen=True):
    """`cards` are in the order of play."""

    leader: int
    cards: tuple[Card, ...]
    winner: int


class Score(Struct, frozen=True):
    """One team's hand. `bids` and `tricks` are by partner, and `total` and `bags` are carried forward."""

    bids: tuple[int, ...]
    tricks: tuple[int, ...]
    points: int
    total: int
    bags: int


class LengthSet(Event, frozen=True):
    length: Length


class HandDealt(Event, frozen=True):
    number: int
    leader: int
    hands: tuple[Hand, ...]


class BidMade(Event, frozen=True):
    seat: int
    tricks: int


class CardPlayed(Event, frozen=True):
    seat: int
    card: Card


class TrickWon(Event, frozen=True):
    trick: Trick


class HandScored(Event, frozen=True):
    scores: tuple[Score, ...]


class PlayEnded(Event, frozen=True):
    """`winner` is a team, or None for a draw."""

    winner: int | None
    reason: str


AnyEvent: TypeAlias = LengthSet | HandDealt | BidMade | CardPlayed | TrickWon | HandScored | PlayEnded
