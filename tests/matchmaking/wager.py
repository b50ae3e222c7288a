"""A staked game of one move: whoever plays it declares the result. `tug` is the same for two teams."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import Arena, Command, Event, Game, Result, Stakes, show_event, show_state


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    stake: int = 2_000


class Declare(Command, frozen=True):
    """The `winner` takes the pot, and `extra` on top. With none it is a draw."""

    winner: int | None
    loot: int = 0
    extra: int = 0


class Opened(Event, frozen=True):
    stake: int


class Declared(Event, frozen=True):
    winner: int | None
    loot: int
    extra: int


class State(Struct, frozen=True):
    seats: int
    stake: int = 0
    end: Declared | None = None


def evolve(state, event):
    return (
        State(state.seats, event.stake)
        if isinstance(event, Opened)
        else State(state.seats, state.stake, event)
    )


def result(state):
    if (end := state.end) is None:
        return None
    if end.winner is None:
        return Result((1,) * state.seats, "declared", (state.stake,) * state.seats)
    won = [seat == end.winner for seat in range(state.seats)]
    pot = state.stake * state.seats + end.extra
    return Result(
        tuple(2 - each for each in won),
        "declared",
        tuple(pot * each for each in won),
        tuple(end.loot * each for each in won),
    )


GAME = Game(
    name="wager",
    max_seats=4,
    state=State,
    commands=(Declare,),
    events=(Opened, Declared),
    initial=State,
    options=Options,
    setup=lambda options, opening: [Opened(options.stake)],
    decide=lambda state, command, turn: [Declared(command.winner, command.loot, command.extra)],
    evolve=evolve,
    result=result,
    legal_moves=lambda state, seat, content: [Declare(seat, loot=100)],
    view=show_state,
    redact=show_event,
    stakes=Stakes(
        minimum=lambda content: 500,
        cap_percent=lambda content: 75,
        arenas=lambda content: [Arena("Shore", 0, True), Arena("Gate", 50, True), Arena("Hill", 80, False)],
    ),
)


def halves(seats):
    return tuple(seat % 2 for seat in range(seats))


def team_result(state):
    if state.end is None or state.end.winner is None:
        return result(state)
    won = [team == state.end.winner % 2 for team in halves(state.seats)]
    share = state.stake * state.seats // sum(won)
    return Result(tuple(2 - each for each in won), "declared", tuple(share * each for each in won))


TEAM_GAME = replace(
    GAME, name="tug", min_seats=4, max_seats=16, teams=halves, stand_in="random", result=team_result
)
