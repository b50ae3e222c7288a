"""A match as it stands, and how each event changes it."""

from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import Result
from spades import messages
from spades.cards import SPADES, Card, Hand, suit_of
from spades.messages import PlayEnded, Score, Trick
from spades.terms import Length

T = TypeVar("T")

SEATS = range(4)
# Partners sit opposite each other.
TEAMS = (0, 1, 0, 1)
PARTNERS = ((0, 2), (1, 3))


class State(Struct, frozen=True):
    length: Length = Length(target=1, floor=-1, hands=1, cards=1)  # Until the first event sets it.
    # Each finished hand, by team.
    sheet: tuple[tuple[Score, ...], ...] = ()
    ending: PlayEnded | None = None

    number: int = 0
    hands: tuple[Hand, ...] = ((),) * len(SEATS)
    bids: tuple[int | None, ...] = (None,) * len(SEATS)
    tricks: tuple[Trick, ...] = ()
    spades_broken: bool = False

    leader: int = 0
    trick: tuple[Card, ...] = ()
    to_move: int = 0

    @property
    def is_bidding(self) -> bool:
        return None in self.bids


def left_of(seat: int, places: int = 1) -> int:
    return (seat + places) % len(SEATS)


def tricks_taken(state: State, seat: int) -> int:
    return sum(trick.winner == seat for trick in state.tricks)


def evolve(state: State, event: messages.AnyEvent) -> State:
    match event:
        case messages.CardPlayed(seat, card):
            hand = state.hands[seat]
            place = hand.index(card)
            return replace(
                state,
                hands=_put(state.hands, seat, hand[:place] + hand[place + 1 :]),
                trick=(*state.trick, card),
                spades_broken=state.spades_broken or suit_of(card) == SPADES,
                to_move=left_of(seat),
            )
        case messages.TrickWon(trick):
            winner = trick.winner
            return replace(state, tricks=(*state.tricks, trick), trick=(), leader=winner, to_move=winner)
        case messages.BidMade(seat, tricks):
            return replace(state, bids=_put(state.bids, seat, tricks), to_move=left_of(seat))
        case messages.HandDealt(number, leader, hands):
            return State(state.length, state.sheet, number=number, hands=hands, leader=leader, to_move=leader)
        case messages.HandScored(scores):
            return replace(state, sheet=(*state.sheet, scores))
        case messages.LengthSet(length):
            return replace(state, length=length)
        case messages.PlayEnded():
            return replace(state, ending=event)


def result(state: State) -> Result | None:
    if (ending := state.ending) is None:
        return None
    return Result(tuple(1 if ending.winner in (team, None) else 2 for team in TEAMS), ending.reason)


def _put(values: tuple[T, ...], seat: int, value: T) -> tuple[T, ...]:
    return (*values[:seat], value, *values[seat + 1 :])
