"""What a match remembers of its asides and its offers of a draw. None of it is the game's state."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts.match import (
    MatchAsideMade,
    MatchDrawAccepted,
    MatchDrawDeclined,
    MatchDrawOffered,
    MatchTimedOut,
    SeatResigned,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel.decider import Change

# A record that ends with one of these has nothing else, and leaves the play as it was.
SIDE_EVENTS: frozenset[type[Event]] = frozenset(
    [MatchAsideMade, MatchDrawOffered, MatchDrawAccepted, MatchDrawDeclined]
)


class SeatTalk(Struct, frozen=True, gc=False):
    """`offered_after` is the version of the last play before the seat's last offer."""

    asides: int = 0
    last_aside_at: int = 0
    offers: int = 0
    offered_after: int = 0


class SideState(Struct, frozen=True, gc=False):
    """The records after version `played`, up to `latest`, are all beside the play.

    The `awaited` of an open `offer` has only the seats that have still to accept.
    """

    seats: tuple[SeatTalk, ...]
    played: int = 0
    latest: int = 0
    offer: MatchDrawOffered | None = None


def played_version(side: SideState | None, version: int) -> int:
    """The version of the last play, in a match that is at `version`."""
    return side.played if side is not None and side.latest == version else version


def after_side_event(side: SideState | None, change: Change, seats: int) -> SideState:
    played = played_version(side, change.version - 1)
    side = side or SideState((SeatTalk(),) * seats)
    talk, offer = list(side.seats), side.offer
    match event := change.events[-1]:
        case MatchAsideMade(seat=seat):
            talk[seat] = replace(talk[seat], asides=talk[seat].asides + 1, last_aside_at=change.at)
        case MatchDrawOffered(seat=seat):
            talk[seat], offer = replace(talk[seat], offers=talk[seat].offers + 1, offered_after=played), event
        case MatchDrawAccepted(seat=seat) if offer is not None:
            offer = replace(offer, awaited=tuple(each for each in offer.awaited if each != seat))
        case MatchDrawDeclined():
            offer = None
    return SideState(tuple(talk), played, change.version, offer)


def after_play(side: SideState, events: Sequence[Event], seat: int | None) -> SideState:
    """An offer lapses when a seat plays on without answering it, or any seat leaves or runs out of time."""
    if side.offer is not None and (
        seat in side.offer.awaited or any(isinstance(event, SeatResigned | MatchTimedOut) for event in events)
    ):
        return replace(side, offer=None)
    return side
