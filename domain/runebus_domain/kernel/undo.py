"""Undo by event reversal, written once for every game: one stack of moves done, and one of moves undone."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from msgspec import Struct

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import Reversed
from runebus_contracts.messages import Event
from runebus_domain.kernel.decider import Change, Decision
from runebus_domain.kernel.game import UndoPolicy

E = TypeVar("E", bound=Event)


class Move(Struct, Generic[E], frozen=True):
    """`version` is where the move was first made, however often it has been undone and redone since."""

    version: int
    seat: int
    events: tuple[E, ...]
    began_turn: bool = False


class UndoHistory(Struct, Generic[E], frozen=True):
    """`turns_back` counts the timed turns that were undone, and that play hasn't reached again."""

    done: tuple[Move[E], ...] = ()
    undone: tuple[Move[E], ...] = ()
    turns_back: int = 0


EMPTY: UndoHistory[Event] = UndoHistory()


def decide_undo(history: UndoHistory[Event], seat: int, policy: UndoPolicy) -> Decision | Refusal:
    if not history.done:
        return Refusal(Code.NOTHING_TO_UNDO, "there is no move that can be undone")
    move = history.done[-1]
    if move.seat != seat and not policy.shared:
        return Refusal(Code.NOTHING_TO_UNDO, "the last move was another player's")
    return Decision([Reversed(event) for event in reversed(move.events)], undoes=move.version)


def decide_redo(history: UndoHistory[Event], seat: int, policy: UndoPolicy) -> Decision | Refusal:
    if not history.undone:
        return Refusal(Code.NOTHING_TO_REDO, "there is no undone move to redo")
    move = history.undone[-1]
    if move.seat != seat and not policy.shared:
        return Refusal(Code.NOTHING_TO_REDO, "the undone move was another player's")
    return Decision(move.events, redoes=move.version)


def remember(
    history: UndoHistory[Event], change: Change, events: tuple[Event, ...], seat: int, policy: UndoPolicy
) -> UndoHistory[Event]:
    """`events` are those of the change that make up the move."""
    # Slices, not indexes: a record from a time when the policy was more generous must still fold.
    if change.undoes is not None:
        last = history.done[-1:]
        turns_back = history.turns_back + sum(move.began_turn for move in last)
        return UndoHistory(history.done[:-1], history.undone + last, turns_back)
    if change.redoes is not None:
        last = history.undone[-1:]
        turns_back = max(history.turns_back - sum(move.began_turn for move in last), 0)
        return UndoHistory(history.done + last, history.undone[:-1], turns_back)
    if not is_reversible(events, policy):
        return EMPTY
    done = history.done
    if done and done[-1].seat != seat and not policy.shared:
        done = ()
    # Only a deadline is left out of a move's events.
    move = Move(change.version, seat, events, began_turn=len(events) < len(change.events))
    return UndoHistory((*done, move)[-policy.depth :], (), max(history.turns_back - move.began_turn, 0))


def is_reversible(events: Iterable[Event], policy: UndoPolicy) -> bool:
    return all(type(event) in policy.reversible for event in events)
