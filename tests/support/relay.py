"""A staked game for two teams. Seats take turns to add 1 or 2, and the team that reaches the goal wins."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import Command, Event, Game, Refusal, Result, Stakes, show_event, show_state


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    goal: int = 9
    stake: int | None = None


class Step(Command, frozen=True):
    length: int


class Opened(Event, frozen=True):
    goal: int
    stake: int


class Stepped(Event, frozen=True):
    length: int


class State(Struct, frozen=True):
    seats: int
    to_go: int = 1
    stake: int = 0
    steps: int = 0


def legal_moves(state, seat, content):
    return [Step(1), Step(2)] if seat == state.steps % state.seats else []


def decide(state, command, turn):
    is_legal = command in legal_moves(state, turn.seat, None)
    return [Stepped(command.length)] if is_legal else Refusal("illegal", "step 1 or 2, in your turn")


def evolve(state, event):
    if isinstance(event, Opened):
        return State(state.seats, event.goal, event.stake)
    return replace(state, to_go=state.to_go - event.length, steps=state.steps + 1)


def teams(seats):
    return [seat % 2 for seat in range(seats)]


def result(state):
    if state.to_go > 0:
        return None
    last = (state.steps - 1) % state.seats
    won = [team == last % 2 for team in teams(state.seats)]
    share, rest = divmod(state.stake * state.seats, sum(won))
    payouts = tuple(share * each + rest * (seat == last) for seat, each in enumerate(won))
    return Result(tuple(2 - each for each in won), "goal", payouts, tuple(5 * each for each in won))


GAME = Game(
    name="relay",
    listed=False,
    max_seats=16,
    teams=teams,
    stand_in="short",
    state=State,
    commands=(Step,),
    events=(Opened, Stepped),
    initial=State,
    options=Options,
    setup=lambda options, opening: [Opened(options.goal, options.stake or 100)],
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=legal_moves,
    view=show_state,
    redact=show_event,
    bots={"short": lambda turn: Step(1), "long": lambda turn: Step(2)},
    stakes=Stakes(minimum=lambda content: 100, cap_percent=lambda content: 75),
)
