"""Events in words, for replays and consoles."""

from runebus_contracts.match import (
    ABORTED,
    NO_CONTEST,
    MatchAbandoned,
    MatchAborted,
    MatchCreated,
    MatchDeadlineSet,
    MatchFinished,
    MatchStakesReturned,
    MatchTimedOut,
    Reversed,
    SeatResigned,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.text import Span, Text, plain


def narrate(game: AnyGame, event: Event, seats: tuple[str, ...]) -> Text:
    """May be empty: a game need not mention its bookkeeping."""
    match event:
        case MatchCreated(origin=origin):
            source = f", forked from {origin.stream} at version {origin.version}" if origin else ""
            is_unstaked = game.stakes and not (
                event.stake if event.kernel_rules > 1 else event.pairing and event.rated
            )
            unpaid = (
                ". Its runes are only for keeping score: no wallet pays or is paid" if is_unstaked else ""
            )
            return f"A match of {event.game} begins: {' v '.join(seats)}{source}{unpaid}"
        case Reversed():
            undone = plain(game.describe(event.event))
            return [Span(f"Undone: {undone}", "yellow")] if undone else ""
        case SeatResigned():
            return f"{seats[event.seat]} resigns"
        case MatchDeadlineSet():
            return ""
        case MatchTimedOut():
            return f"{seats[event.seat]} runs out of time{' and forfeits' if event.forfeits else ''}"
        case MatchAborted():
            return f"Aborted by {event.by}: {event.reason}"
        case MatchAbandoned():
            left = " and ".join(seats[seat] for seat in event.seats)
            return f"{left} left before really playing: nobody gains or loses anything"
        case MatchStakesReturned():
            return "The game's payouts don't add up to the stakes, so each stake is returned"
        case MatchFinished():
            return [Span(verdict(event.ranks, event.reason, seats), "bold green")]
    return game.describe(event)


def verdict(ranks: tuple[int, ...], reason: str, seats: tuple[str, ...]) -> str:
    if reason == ABORTED:
        return "No result (aborted)"
    if reason == NO_CONTEST:
        return "No contest"
    winners = [actor for actor, rank in zip(seats, ranks, strict=True) if rank == 1]
    reason = reason.replace("_", " ")
    if len(winners) == 1:
        return f"{winners[0]} wins ({reason})"
    among = f" between {' and '.join(winners)}" if 0 < len(winners) < len(seats) else ""
    return f"A draw{among} ({reason})"
