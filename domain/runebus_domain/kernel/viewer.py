"""What a seat or a spectator (a seat of None) may see of a match. They never get a record."""

from collections.abc import Iterable

from msgspec.structs import replace

from runebus_contracts.match import (
    MatchAbandoned,
    MatchAborted,
    MatchCreated,
    MatchDeadlineSet,
    MatchFinished,
    MatchSeatTakenOver,
    MatchStakesReturned,
    MatchTimedOut,
    Reversed,
    SeatResigned,
    Update,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import KERNEL_EVENTS, Match
from runebus_domain.kernel.side_state import SIDE_EVENTS


def redact(game: AnyGame, event: Event, seat: int | None) -> Event | None:
    if type(event) not in KERNEL_EVENTS:
        return game.redact(event, seat)
    match event:
        case MatchCreated():
            return replace(event, seed=None)
        case MatchAborted():
            return replace(event, by="operator")
        case Reversed():
            shown = game.redact(event.event, seat)
            return None if shown is None else Reversed(shown)
        case SeatResigned() | MatchDeadlineSet() | MatchTimedOut() | MatchFinished():
            return event
        case MatchAbandoned() | MatchStakesReturned() | MatchSeatTakenOver():
            return event
    return event if type(event) in SIDE_EVENTS else None


def visible_events(game: AnyGame, events: Iterable[Event], seat: int | None) -> tuple[Event, ...]:
    return tuple([shown for event in events if (shown := redact(game, event, seat)) is not None])


def update_for(game: AnyGame, stream: str, match: Match, change: Change, seat: int | None) -> Update:
    """One step as `seat` sees it. `match` is the state after `change`."""
    return Update(
        stream, change.version, visible_events(game, change.events, seat), game.view(match.state, seat)
    )
