"""Undo by event reversal, written once for every game: one stack of moves done, and one of moves undone."""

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


class History(Struct, Generic[E], frozen=True):
    done: tuple[Move[E], ...] = ()
    undone: tuple[Move[E], ...] = ()


EMPTY: History[Event] = History()


def decide_undo(history: History[Event], seat: int, policy: UndoPolicy) -> Decision | Refusal:
    if not history.done:
        return Refusal(Code.NOTHING_TO_UNDO, "there is no move that can be undone")
    move = history.done[-1]
    if move.seat != seat and not policy.shared:
        return Refusal(Code.NOTHING_TO_UNDO, "the last move was another seat's")
    return Decision([Reversed(event) for event in reversed(move.events)], undoes=move.version)


def decide_redo(history: History[Event], seat: int, policy: UndoPolicy) -> Decision | Refusal:
    if not history.undone:
        return Refusal(Code.NOTHING_TO_REDO, "there is no undone move to redo")
    move = history.undone[-1]
    if move.seat != seat and not policy.shared:
        return Refusal(Code.NOTHING_TO_REDO, "the undone move was another seat's")
    return Decision(move.events, redoes=move.version)


def remember(
    history: History[Event], change: Change, events: tuple[Event, ...], seat: int, policy: UndoPolicy
) -> History[Event]:
    """`events` are those of the change that make up the move."""
    # Slices, not indexes: a record from a time when the policy was more generous must still fold.
    if change.undoes is not None:
        return History(history.done[:-1], history.undone + history.done[-1:])
    if change.redoes is not None:
        return History(history.done + history.undone[-1:], history.undone[:-1])
    for event in events:
        if type(event) not in policy.reversible:
            return EMPTY
    done = history.done
    if done and done[-1].seat != seat and not policy.shared:
        done = ()
    return History((*done, Move(change.version, seat, events))[-policy.depth :])
