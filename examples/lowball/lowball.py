"""Lowball: all seats bid at once, in secret, and the lowest bid that nobody else made takes the prize."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import Command, Event, Game, Refusal, Result, Turn, UndoPolicy

ROUNDS = 5
NUMBERS = range(1, 6)
HIDDEN = 0


class State(Struct, frozen=True):
    scores: tuple[int, ...]
    bids: tuple[int | None, ...]
    round: int = 1


class Bid(Command, frozen=True):
    number: int


class BidMade(Event, frozen=True):
    seat: int
    number: int


class RoundEnded(Event, frozen=True):
    bids: tuple[int | None, ...]
    winner: int | None
    prize: int


def put(values: tuple, seat: int, value: int | None) -> tuple:
    return (*values[:seat], value, *values[seat + 1 :])


def decide(state: State, bid: Bid, turn: Turn) -> list[Event] | Refusal:
    if state.bids[turn.seat] is not None:
        return Refusal("already_bid", "you have bid in this round")
    if bid.number not in NUMBERS:
        return Refusal("bad_number", f"bid {NUMBERS[0]} to {NUMBERS[-1]}")
    made = BidMade(turn.seat, bid.number)
    bids = put(state.bids, turn.seat, bid.number)
    if None in bids:
        return [made]
    alone = [number for number in bids if bids.count(number) == 1]
    winner = bids.index(min(alone)) if alone else None
    prize = min(alone) + turn.dice.below(3, "bonus", state.round) if alone else 0
    return [made, RoundEnded(bids, winner, prize)]


def evolve(state: State, event: BidMade | RoundEnded) -> State:
    if isinstance(event, BidMade):
        return replace(state, bids=put(state.bids, event.seat, event.number))
    scores = tuple(score + event.prize * (seat == event.winner) for seat, score in enumerate(state.scores))
    return State(scores, (None,) * len(scores), state.round + 1)


def result(state: State) -> Result | None:
    if state.round <= ROUNDS:
        return None
    return Result(tuple(1 + sum(other > score for other in state.scores) for score in state.scores), "score")


def legal_moves(state: State, seat: int, content: None) -> list[Bid]:
    return [Bid(number) for number in NUMBERS if state.bids[seat] is None]


def revert(state: State, event: BidMade) -> State:
    return replace(state, bids=put(state.bids, event.seat, None))


def view(state: State, seat: int | None) -> State:
    bids = tuple(bid if bid is None or each == seat else HIDDEN for each, bid in enumerate(state.bids))
    return replace(state, bids=bids)


def redact(event: Event, seat: int | None) -> Event:
    return BidMade(event.seat, HIDDEN) if isinstance(event, BidMade) and event.seat != seat else event


GAME = Game(
    name="lowball",
    max_seats=8,
    state=State,
    commands=(Bid,),
    events=(BidMade, RoundEnded),
    initial=lambda seats: State((0,) * seats, (None,) * seats),
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=legal_moves,
    revert=revert,
    undo=UndoPolicy(reversible=(BidMade,)),
    view=view,
    redact=redact,
    turn=lambda state: state.round,
    timeout=lambda state, seat, content: Bid(NUMBERS[-1]),
)
