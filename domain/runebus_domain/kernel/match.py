"""A match's state: the game's own, and the kernel's part around it."""

from collections.abc import Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts.match import (
    EVENTS,
    MatchCreated,
    MatchDeadlineSet,
    MatchFinished,
    MatchSeatTakenOver,
    MatchTimedOut,
    Reversed,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel import undo
from runebus_domain.kernel.attendance import (
    Attendance,
    SeatAttendance,
    with_moves,
    with_stand_in,
    with_timeout,
    with_turn_ended,
)
from runebus_domain.kernel.bank_state import BankState, after_deadline
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.side_state import SIDE_EVENTS, SideState, after_play, after_side_event

S = TypeVar("S")
E = TypeVar("E", bound=Event)

KERNEL_EVENTS = frozenset(EVENTS)


class MatchOf(Struct, Generic[S, E], frozen=True, gc=False):
    created: MatchCreated
    state: S
    history: undo.UndoHistory[E]
    finished: MatchFinished | None = None
    deadline: MatchDeadlineSet | None = None
    attendance: Attendance = ()
    # The seats that a bot has taken over.
    left: tuple[int, ...] = ()
    bank: BankState | None = None
    side: SideState | None = None

    @property
    def dice(self) -> Dice:
        assert self.created.seed is not None, "only a redacted event lacks the seed"
        return Dice(self.created.seed)


Match: TypeAlias = MatchOf[Any, Event]


def stand_in_actor(created: MatchCreated, seat: int) -> str:
    return f"bot.{created.stand_in}.{seat}.stand-in"


def seat_behind(created: MatchCreated, actor: str) -> int | None:
    """The seat for which the actor is the player or the stand-in, at whatever time."""
    if actor in created.seats:
        return created.seats.index(actor)
    seats = range(len(created.seats)) if created.stand_in else ()
    return next((seat for seat in seats if stand_in_actor(created, seat) == actor), None)


def fold_game(game: AnyGame, state: Any, events: Iterable[Event]) -> Any:
    """Fold the game's own events and their reversals. The kernel's events leave its state alone."""
    for event in events:
        if type(event) not in KERNEL_EVENTS:
            state = game.evolve(state, event)
        elif isinstance(event, Reversed):
            if game.revert is None:
                raise ValueError(f"{game.name} has no `revert`, but a stored event was reversed")
            state = game.revert(state, event.event)
    return state


def new_match(game: AnyGame, created: MatchCreated) -> Match:
    """The match before any event of the game."""
    seats = len(created.seats)
    return MatchOf(created, game.initial(seats), undo.EMPTY, attendance=(SeatAttendance(),) * seats)


def advance_match(game: AnyGame, match: Match, change: Change) -> Match:
    created, events = match.created, change.events
    last = events[-1] if events else None
    if type(last) in SIDE_EVENTS:
        return replace(match, side=after_side_event(match.side, change, len(created.seats)))
    seat = seat_behind(created, change.actor)
    deadline, attendance, left = match.deadline, match.attendance, match.left
    if created.turn_seconds is not None or created.bank is not None:
        if isinstance(last, MatchDeadlineSet):
            # A deadline is no part of the move, so it is never reversed.
            deadline, events = last, events[:-1]
            if last.banks is not None and last.banks.same_turn:
                # Undo and attendance take a change with a deadline as the start of a turn.
                change = replace(change, events=events)
        attendance = _attendance_after(game, match, change, events, seat)
    if created.stand_in is not None:
        for event in events:
            if isinstance(event, MatchSeatTakenOver):
                left, attendance = (*left, event.seat), with_stand_in(attendance, event.seat)

    if game.undo.reversible and created.undo and seat is not None:
        history = undo.remember(match.history, change, events, seat, game.undo)
    else:
        # A deadline that is only extended is no barrier.
        history = undo.EMPTY if events else match.history
    state = fold_game(game, match.state, events)
    if type(last) is MatchFinished:
        return MatchOf(created, state, undo.EMPTY, last, None, attendance, left=left)
    bank, side = match.bank, match.side
    if created.bank is not None and isinstance(last, MatchDeadlineSet):
        bank = after_deadline(bank, match.deadline, last, change, history)
    if side is not None:
        side = after_play(side, events, seat)
    return MatchOf(created, state, history, None, deadline, attendance, left, bank, side)


def _attendance_after(
    game: AnyGame, match: Match, change: Change, events: tuple[Event, ...], seat: int | None
) -> Attendance:
    """`events` are those of the change, without its deadline."""
    attendance, created = match.attendance, match.created
    if seat is None:
        for event in events:
            if isinstance(event, MatchTimedOut):
                attendance = with_timeout(attendance, event.seat)
    elif created.kernel_rules == 1 or (events and change.undoes is None):
        attendance = with_moves(attendance, seat, 1)
    elif events and match.history.done:
        attendance = with_moves(attendance, match.history.done[-1].seat, -1)
    if created.min_turns and 0 < len(events) < len(change.events):
        is_shared = seat is not None and game.turn is not None and not match.history.turns_back
        attendance = with_turn_ended(
            attendance, game.waiting(match.state) if game.waiting is not None and is_shared else ()
        )
    return attendance
