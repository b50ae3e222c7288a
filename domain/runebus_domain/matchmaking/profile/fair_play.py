"""What keeps throwaway accounts from feeding a player: a leaver's wait, and a newcomer's greatest stake."""

from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import LedgerCode
from runebus_contracts.matchmaking_tickets import MatchmakingCode, Ticket
from runebus_contracts.messages import Event
from runebus_domain.kernel import AnyGame
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.terms import DAY_MS, LadderTerms

# More would only pass the longest wait that the terms can have.
_MOST_DOUBLINGS = 20


def penalty(profile: Profile, match: str, terms: LadderTerms, at: int) -> list[Event]:
    """A wait, which a ticket that was taken out before the result doesn't escape."""
    last = profile.ladder_wait
    count = last.count + 1 if last and at < last.until + terms.leaving_forgotten_seconds * 1000 else 1
    seconds = terms.leaver_wait_seconds * 2 ** min(count - 1, _MOST_DOUBLINGS)
    wait = messages.LadderWaitSet(match, count, at + min(seconds, terms.longest_leaver_wait_seconds) * 1000)
    open = profile.open
    if open and open.pairing is None and (refusal := why_wait(wait, open.ticket, at)):
        return [wait, messages.TicketClosed(open.ticket, refusal.code, refusal.message)]
    return [wait]


def why_wait(wait: messages.LadderWaitSet | None, ticket: Ticket, at: int) -> Refusal | None:
    return _why_waiting(wait, at) if ticket.terms and ticket.terms.mode == "ladder" else None


def why_off_ladder(game: AnyGame, profile: Profile, at: int) -> Refusal | None:
    if refusal := _why_waiting(profile.ladder_wait, at):
        return refusal
    if (met := len(profile.met_on(at // DAY_MS))) >= messages.MAX_DAILY_OPPONENTS:
        cause = f"you have met {met} opponents today; the next day starts at 00:00 UTC"
        return Refusal(MatchmakingCode.TOO_MANY_OPPONENTS, cause)
    if game.stakes is not None and not profile.named:
        return Refusal(MatchmakingCode.ACCOUNT_NEEDED, "the staked ladder needs a named account")
    return None


def _why_waiting(wait: messages.LadderWaitSet | None, at: int) -> Refusal | None:
    if wait is None or at >= wait.until:
        return None
    cause = f"you left a ladder match early, and can join a ladder again in {time_left(wait.until, at)}"
    return Refusal(MatchmakingCode.LEFT_EARLY, cause)


def time_left(until: int, at: int) -> str:
    """Rounded up, so that whoever waits this long has waited enough."""
    seconds = -((at - until) // 1000)
    return f"{seconds} s" if seconds < 120 else f"{-(-seconds // 60):,} min"


def why_too_poor(available: int, least: int) -> Refusal | None:
    cause = f"a stake is at least {least:,} runes, and you have {available:,}"
    return Refusal(LedgerCode.INSUFFICIENT_RUNES, cause) if available < least else None


def stake_limit(profile: Profile, terms: LadderTerms) -> int | None:
    return terms.newcomer_stake if profile.staked_matches < terms.newcomer_matches else None
