"""A match's state: the game's own, and the kernel's part around it."""

from collections.abc import Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from msgspec import Struct

from runebus_contracts.match import MatchCreated, MatchFinished, Reversed, SeatResigned
from runebus_contracts.messages import Event
from runebus_domain.kernel import undo
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame

S = TypeVar("S")
E = TypeVar("E", bound=Event)


class MatchOf(Struct, Generic[S, E], frozen=True):
    created: MatchCreated
    state: S
    history: undo.History[E]
    finished: MatchFinished | None = None

    @property
    def dice(self) -> Dice:
        assert self.created.seed is not None, "only a redacted event lacks the seed"
        return Dice(self.created.seed)


Match: TypeAlias = MatchOf[Any, Event]


def fold_game(game: AnyGame, state: Any, events: Iterable[Event]) -> Any:
    """Fold the game's own events and their reversals. The kernel's events leave its state alone."""
    for event in events:
        if type(event) not in _KERNEL_EVENTS:
            state = game.evolve(state, event)
        elif isinstance(event, Reversed):
            if game.revert is None:
                raise ValueError(f"{game.name} has no `revert`, but a stored event was reversed")
            state = game.revert(state, event.event)
    return state


def open_match(game: AnyGame, created: MatchCreated, change: Change) -> Match:
    state = fold_game(game, game.initial(len(created.seats)), change.events)
    return MatchOf(created, state, undo.EMPTY, _finish_in(change))


def advance_match(game: AnyGame, match: Match, change: Change) -> Match:
    created = match.created
    history = undo.EMPTY
    if created.undo and game.undo.reversible and change.actor in created.seats:
        history = undo.remember(match.history, change, created.seats.index(change.actor), game.undo)
    return MatchOf(created, fold_game(game, match.state, change.events), history, _finish_in(change))


def _finish_in(change: Change) -> MatchFinished | None:
    last = change.events[-1] if change.events else None
    return last if isinstance(last, MatchFinished) else None


_KERNEL_EVENTS = frozenset({MatchCreated, MatchFinished, Reversed, SeatResigned})
