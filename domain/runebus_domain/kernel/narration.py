"""Events in words, for replays and consoles."""

from collections.abc import Sequence

from runebus_contracts.match import (
    ABORTED,
    NO_CONTEST,
    MatchAbandoned,
    MatchAborted,
    MatchAsideMade,
    MatchCreated,
    MatchDeadlineSet,
    MatchDrawAccepted,
    MatchDrawDeclined,
    MatchDrawOffered,
    MatchFinished,
    MatchSeatTakenOver,
    MatchStakesReturned,
    MatchTimedOut,
    Reversed,
    SeatResigned,
    outcome_of,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import KERNEL_EVENTS
from runebus_domain.kernel.teams import seats_by_team
from runebus_domain.kernel.text import Span, Text, plain


def narrate(game: AnyGame, event: Event, seats: tuple[str, ...], *, staked: bool = False) -> Text:
    """May be empty: a game need not mention its bookkeeping. `staked` is the match's `is_staked`."""
    if type(event) not in KERNEL_EVENTS:
        return _described(game, event, staked)
    match event:
        case MatchCreated(origin=origin):
            source = f", forked from {origin.stream} at version {origin.version}" if origin else ""
            # A game with words of its own for a staked match speaks of no runes in any other.
            is_unstaked = game.stakes and not (is_staked(game, event) or game.teaching.describe_staked)
            unpaid = (
                ". Its runes are only for keeping score: no wallet pays or is paid" if is_unstaked else ""
            )
            return f"The match begins: {lineup(seats, event.teams)}{source}{unpaid}"
        case Reversed():
            undone = plain(_described(game, event.event, staked))
            return [Span(f"Undone: {undone}", "yellow")] if undone else ""
        case SeatResigned():
            return f"{seats[event.seat]} resigns"
        case MatchDeadlineSet():
            return ""
        case MatchTimedOut():
            return f"{seats[event.seat]} runs out of time{' and forfeits' if event.forfeits else ''}"
        case MatchSeatTakenOver():
            return f"The {event.bot} bot takes over from {seats[event.seat]}"
        case MatchDrawOffered() | MatchDrawAccepted() | MatchDrawDeclined() | MatchAsideMade():
            return _out_of_turn(event, seats[event.seat])
        case MatchAborted():
            return f"Aborted by {event.by}: {event.reason}"
        case MatchAbandoned():
            left = " and ".join(seats[seat] for seat in event.seats)
            return f"{left} left before really playing: nobody gains or loses anything"
        case MatchStakesReturned():
            return "The game's payouts don't add up to the stakes, so each stake is returned"
        case MatchFinished():
            return [Span(verdict(event.ranks, event.reason, seats, event.teams), "bold green")]
    return _described(game, event, staked)


def _described(game: AnyGame, event: Event, staked: bool) -> Text:
    own = game.teaching.describe_staked(event) if staked and game.teaching.describe_staked else None
    return game.describe(event) if own is None else own


def is_staked(game: AnyGame, created: MatchCreated) -> bool:
    """Whether the result moves runes between wallets."""
    return bool(
        created.stake if created.kernel_rules > 1 else game.stakes and created.pairing and created.rated
    )


def _out_of_turn(event: Event, actor: str) -> Text:
    if isinstance(event, MatchAsideMade):
        return [Span(f"{actor}: {event.text} {event.target or ''}".rstrip(), "cyan")]
    if isinstance(event, MatchDrawOffered):
        return [Span(f"{actor} offers a draw", "yellow")]
    return f"{actor} {'accepts' if isinstance(event, MatchDrawAccepted) else 'declines'} the draw"


def lineup(seats: Sequence[str], teams: Sequence[int]) -> str:
    """Who plays whom: `ann and cat v bob and dan`."""
    return " v ".join(_listed([seats[seat] for seat in team]) for team in seats_by_team(teams, len(seats)))


def verdict(ranks: tuple[int, ...], reason: str, seats: tuple[str, ...], teams: Sequence[int] = ()) -> str:
    if reason == ABORTED:
        return "No result (aborted)"
    if reason == NO_CONTEST:
        return "No contest"
    reason = reason.replace("_", " ")
    outcomes = [outcome_of(ranks, teams, seat) for seat in range(len(seats))]
    first = [actor for actor, outcome in zip(seats, outcomes, strict=True) if outcome != "loss"]
    if not first:
        return f"{_listed(seats)} {'loses' if len(seats) == 1 else 'lose'} ({reason})"
    if "win" in outcomes:
        return f"{_listed(first)} {'wins' if len(first) == 1 else 'win'} ({reason})"
    among = f" between {_listed(first)}" if len(first) < len(seats) else ""
    return f"A draw{among} ({reason})"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
