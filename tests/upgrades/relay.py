"""A game in two releases. Rules 2 have another state, command and event, and count each step twice."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import Command, Event, Game, Refusal, Result, show_event, show_state

GOAL = 8


class Step(Command, frozen=True):
    pass


class Leap(Command, frozen=True):
    pass


class Stepped(Event, frozen=True):
    total: int


class Ran(Event, frozen=True):
    metres: int


class Old(Struct, frozen=True):
    total: int = 0
    moves: int = 0


class New(Struct, frozen=True):
    metres: int = 0
    moves: int = 0


def in_turn(decide):
    return lambda state, command, turn: (
        [decide(state, command)] if turn.seat == state.moves % 2 else Refusal("not_your_turn", "wait")
    )


def last_mover_wins(state):
    return Result((1, 2) if state.moves % 2 else (2, 1), "goal")


FIRST = Game(
    name="relay",
    state=Old,
    commands=(Step,),
    events=(Stepped,),
    initial=lambda seats: Old(),
    decide=in_turn(lambda state, command: Stepped(state.total + 1)),
    evolve=lambda state, event: Old(event.total, state.moves + 1),
    result=lambda state: last_mover_wins(state) if state.total >= GOAL else None,
    legal_moves=lambda state, seat, content: [Step()] * (seat == state.moves % 2),
    view=show_state,
    redact=show_event,
)
ALONE = replace(
    FIRST,
    rules=2,
    state=New,
    commands=(Step, Leap),
    events=(Ran,),
    initial=lambda seats: New(),
    decide=in_turn(lambda state, command: Ran(state.metres + (3 if isinstance(command, Leap) else 2))),
    evolve=lambda state, event: New(event.metres, state.moves + 1),
    result=lambda state: last_mover_wins(state) if state.metres >= 2 * GOAL else None,
)
SECOND = replace(ALONE, earlier=(FIRST,))
# The same messages, so that it can take a match of the first rules over.
FASTER = replace(FIRST, rules=2, decide=in_turn(lambda state, command: Stepped(state.total + 2)))
