"""A match's state: the game's own, and the kernel's part around it."""

from collections.abc import Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from msgspec import Struct

from runebus_contracts.match import (
    EVENTS,
    MatchCreated,
    MatchDeadlineSet,
    MatchFinished,
    MatchTimedOut,
    Reversed,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel import undo
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame

S = TypeVar("S")
E = TypeVar("E", bound=Event)

KERNEL_EVENTS = frozenset(EVENTS)


class MatchOf(Struct, Generic[S, E], frozen=True, gc=False):
    created: MatchCreated
    state: S
    history: undo.History[E]
    finished: MatchFinished | None = None
    deadline: MatchDeadlineSet | None = None
    # By seat, the turns in a row that it has let run out.
    timeouts: tuple[int, ...] = ()

    @property
    def dice(self) -> Dice:
        assert self.created.seed is not None, "only a redacted event lacks the seed"
        return Dice(self.created.seed)


Match: TypeAlias = MatchOf[Any, Event]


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
    return MatchOf(created, game.initial(seats), undo.EMPTY, timeouts=(0,) * seats)


def advance_match(game: AnyGame, match: Match, change: Change) -> Match:
    created, events = match.created, change.events
    last = events[-1] if events else None
    deadline, timeouts = match.deadline, match.timeouts
    if created.turn_seconds is not None:
        seat = created.seats.index(change.actor) if change.actor in created.seats else None
        late = [event.seat for event in events if isinstance(event, MatchTimedOut)]
        timeouts = tuple(
            0 if each == seat else count + late.count(each) for each, count in enumerate(timeouts)
        )
        if isinstance(last, MatchDeadlineSet):
            # A deadline is no part of the move, so it is never reversed.
            deadline, events = last, events[:-1]

    if game.undo.reversible and created.undo and change.actor in created.seats:
        history = undo.remember(match.history, change, events, created.seats.index(change.actor), game.undo)
    else:
        # A deadline that is only extended is no barrier.
        history = undo.EMPTY if events else match.history
    state = fold_game(game, match.state, events)
    if type(last) is MatchFinished:
        return MatchOf(created, state, undo.EMPTY, last, None, timeouts)
    return MatchOf(created, state, history, None, deadline, timeouts)
