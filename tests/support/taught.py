"""A small game that uses all of `Teaching`: seats take from a heap in turn, and whoever takes 3 is out."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import (
    Caution,
    Command,
    Event,
    Game,
    Option,
    Refusal,
    Result,
    Teaching,
    Template,
    UndoPolicy,
    show_event,
    show_state,
)

COLOURS = ("Red", "Green", "Blue")


class State(Struct, frozen=True):
    seats: int
    heap: int = 20
    to_move: int = 0
    out: tuple[int, ...] = ()


class Take(Command, frozen=True):
    stones: tuple[str, ...] = ()


class Grab(Command, frozen=True):
    pass


class Taken(Event, frozen=True):
    seat: int
    count: int


def decide(state, command, turn):
    if turn.seat != state.to_move:
        return Refusal("not_your_turn", f"it is seat {state.to_move}'s turn")
    if isinstance(command, Grab):
        return [Taken(turn.seat, 3)]
    if not 1 <= len(command.stones) <= 2:
        return Refusal("bad_count", "take one stone or two")
    return [Taken(turn.seat, len(command.stones))]


def evolve(state, event):
    out = (*state.out, event.seat) if event.count == 3 else state.out
    order = [(event.seat + step) % state.seats for step in range(1, state.seats + 1)]
    return replace(
        state, heap=state.heap - event.count, out=out, to_move=next(each for each in order if each not in out)
    )


def result(state):
    if len(state.out) < state.seats - 1 and state.heap > 0:
        return None
    return Result(tuple(1 + (seat in state.out) for seat in range(state.seats)), "last_in")


STONES = Template(command=Take(), field="stones", options=(Option("flint", "Flint"),), fewest=1, most=2)

GAME = Game(
    name="heap",
    max_seats=3,
    state=State,
    commands=(Take, Grab),
    events=(Taken,),
    initial=State,
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=lambda state, seat, content: [Grab()] if seat == state.to_move else [],
    templates=lambda state, seat, content: [STONES] if seat == state.to_move else [],
    revert=lambda state, event: State(
        state.seats, state.heap + event.count, event.seat, state.out[: -(event.count == 3) or None]
    ),
    undo=UndoPolicy(reversible=(Taken,)),
    is_out=lambda state, seat: seat in state.out,
    view=show_state,
    redact=show_event,
    render=lambda state, content: f"The heap has {state.heap} stones.",
    describe=lambda event: f"Seat {event.seat} takes {event.count}.",
    web=Path(__file__).with_name("taught_web"),
    bots={"modest": lambda turn: Take(("flint",))},
    teaching=Teaching(
        label=lambda view, seat, content: COLOURS[seat],
        cautions=lambda view, seat, content: [Caution(Grab(), "Whoever grabs three is out.")],
        ending=lambda view, finished, content: f"Seat {view.out[-1]} grabbed three." if view.out else None,
        advice=lambda view, seat, move, content: "Take one stone",
        beginner_bot="modest",
    ),
)
