"""The rules, as pure functions: `decide` turns a command into events, and `evolve` applies each event."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from runebus_domain.kernel import Command, Event, Refusal, Result, Turn

FACES = 6


class Terms(Struct, frozen=True, forbid_unknown_fields=True):
    goal: Annotated[int, Meta(ge=1, le=1000)]
    bust: Annotated[int, Meta(ge=1, le=FACES)]


class Content(Struct, frozen=True):
    """Each field is read from the file of its name in content/. A match keeps the content it began with."""

    terms: Terms


class State(Struct, frozen=True):
    scores: tuple[int, ...]
    to_move: int = 0
    # What this turn has won so far, and could still lose.
    pot: int = 0
    face: int | None = None
    rolls: int = 0
    winner: int | None = None


class Roll(Command, frozen=True):
    pass


class Bank(Command, frozen=True):
    pass


class Rolled(Event, frozen=True):
    seat: int
    face: int


class Busted(Event, frozen=True):
    seat: int
    face: int


class Banked(Event, frozen=True):
    seat: int
    points: int
    wins: bool = False


def decide(state: State, command: Roll | Bank, turn: Turn[Content]) -> list[Event] | Refusal:
    seat, terms = turn.seat, turn.content.terms
    if seat != state.to_move:
        return Refusal("not_your_turn", "it is not your turn")
    if isinstance(command, Roll):
        # A roll is fixed by the match's seed and its label, so each needs a label of its own.
        face = 1 + turn.dice.below(FACES, "roll", state.rolls)
        return [Busted(seat, face) if face == terms.bust else Rolled(seat, face)]
    if state.pot == 0:
        return Refusal("nothing_to_bank", "roll before you bank")
    return [Banked(seat, state.pot, wins=state.scores[seat] + state.pot >= terms.goal)]


def evolve(state: State, event: Rolled | Busted | Banked) -> State:
    if isinstance(event, Rolled):
        return replace(state, pot=state.pot + event.face, face=event.face, rolls=state.rolls + 1)
    passed = replace(state, pot=0, to_move=(event.seat + 1) % len(state.scores))
    if isinstance(event, Busted):
        return replace(passed, face=event.face, rolls=state.rolls + 1)
    scores = tuple(score + event.points * (seat == event.seat) for seat, score in enumerate(state.scores))
    return replace(passed, scores=scores, winner=event.seat if event.wins else None)


def result(state: State) -> Result | None:
    if state.winner is None:
        return None
    return Result(tuple(1 + sum(other > score for other in state.scores) for score in state.scores), "goal")


def legal_moves(state: State, seat: int, content: Content) -> list[Command]:
    if seat != state.to_move:
        return []
    return [Roll(), Bank()] if state.pot else [Roll()]
