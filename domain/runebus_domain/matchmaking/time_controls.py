"""Which time control a match gets, and how slow matches count towards a player's limit."""

from collections.abc import Iterable

from msgspec.structs import replace

from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.match import TimeBank
from runebus_contracts.matchmaking_tickets import MatchmakingCode, MatchTerms, Mode
from runebus_domain.matchmaking.terms import MatchmakingTerms, TimeControl


def time_control(terms: MatchmakingTerms, game: str, mode: Mode) -> TimeControl:
    return terms.clocks.get(game, {}).get(mode) or TimeControl(terms.turn_seconds.of(mode))


def with_chosen_time(terms: MatchTerms, turn_seconds: int | None, bank: TimeBank | None) -> MatchTerms:
    """A host's choice takes the place of the whole default, so a bank alone has no limit for a turn."""
    return (
        terms
        if turn_seconds is None and bank is None
        else replace(terms, turn_seconds=turn_seconds, bank=bank)
    )


def is_slow(terms: MatchTerms) -> bool:
    limits = (terms.turn_seconds, terms.bank.seconds if terms.bank else None)
    return all(seconds is None or seconds >= messages.SLOW_SECONDS for seconds in limits)


def why_too_many(playing: Iterable[MatchTerms]) -> Refusal | None:
    """Nobody sits at a slow match, so those count only towards the larger limit."""
    slow = list(map(is_slow, playing))
    if len(slow) >= messages.MAX_MATCHES_WITH_SLOW:
        count = len(slow)
    elif (count := slow.count(False)) < messages.MAX_LIVE_MATCHES:
        return None
    return Refusal(
        MatchmakingCode.TOO_MANY_MATCHES, f"you are in {count} matches; finish or resign one first"
    )
