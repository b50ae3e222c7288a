"""A trivial game for the bus's tests and benchmarks: seats add to a total until it reaches a goal."""

from msgspec import Struct

from runebus_domain.kernel import Command, Event, Game, Refusal, Result, UndoPolicy, show_event, show_state


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    goal: int = 10**9


class State(Struct, frozen=True):
    seats: int
    goal: int = 0
    total: int = 0


class Add(Command, frozen=True):
    amount: int = 1


class Roll(Command, frozen=True):
    pass


class Crash(Command, frozen=True):
    pass


class GoalSet(Event, frozen=True):
    goal: int


class Added(Event, frozen=True):
    amount: int
    total: int


class Rolled(Event, frozen=True):
    amount: int


def decide(state, command, turn):
    match command:
        case Add(amount) if 1 <= amount <= 9:
            return [Added(amount, state.total + amount)]
        case Add():
            return Refusal("bad_amount", "add 1 to 9")
        case Roll():
            return [Rolled(1 + turn.dice.below(10**6, "roll", state.total))]
    raise ZeroDivisionError("the rules have a bug")


def evolve(state, event):
    if isinstance(event, GoalSet):
        return State(state.seats, event.goal)
    return State(state.seats, state.goal, state.total + event.amount)


GAME = Game(
    name="tally",
    max_seats=8,
    state=State,
    commands=(Add, Roll, Crash),
    events=(GoalSet, Added, Rolled),
    initial=State,
    options=Options,
    setup=lambda options, opening: [GoalSet(options.goal)],
    decide=decide,
    evolve=evolve,
    revert=lambda state, event: State(state.seats, state.goal, state.total - event.amount),
    undo=UndoPolicy(reversible=(Added,)),
    result=lambda state: Result((1,) * state.seats, "goal") if state.total >= state.goal else None,
    legal_moves=lambda state, seat, content: [*(Add(amount) for amount in range(1, 10)), Roll()],
    view=show_state,
    redact=show_event,
)
