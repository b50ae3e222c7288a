"""The small game that `runebus bench` plays: two seats take turns to add to a total, up to a goal."""

from typing import Annotated

from msgspec import Meta, Struct

from runebus_domain.kernel import Command, Event, Game, Refusal, Result, Turn, show_event, show_state

__all__ = ["GAME"]

MOST = 9


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    goal: Annotated[int, Meta(ge=1, le=10**9)] = 100


class State(Struct, frozen=True):
    goal: int = 1
    total: int = 0
    to_move: int = 0


class Add(Command, frozen=True):
    amount: int


class GoalSet(Event, frozen=True):
    goal: int


class Added(Event, frozen=True):
    seat: int
    amount: int
    total: int


def decide(state: State, command: Add, turn: Turn[None]) -> list[Event] | Refusal:
    if turn.seat != state.to_move:
        return Refusal("not_your_turn", "it is the other seat's turn")
    if not 1 <= command.amount <= MOST:
        return Refusal("bad_amount", f"add 1 to {MOST}")
    return [Added(turn.seat, command.amount, state.total + command.amount)]


def evolve(state: State, event: Added | GoalSet) -> State:
    if isinstance(event, Added):
        return State(state.goal, event.total, 1 - event.seat)
    return State(event.goal)


def result(state: State) -> Result | None:
    if state.total < state.goal:
        return None
    return Result((2, 1) if state.to_move == 0 else (1, 2), "goal")


GAME: Game[State, None] = Game(
    name="race",
    listed=False,
    state=State,
    commands=(Add,),
    events=(GoalSet, Added),
    initial=lambda seats: State(),
    options=Options,
    setup=lambda options, opening: [GoalSet(options.goal)],
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=lambda state, seat, content: map(Add, range(1, MOST + 1)) if seat == state.to_move else (),
    view=show_state,
    redact=show_event,
)
