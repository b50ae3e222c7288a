"""The most runes that one account wins from other players in a day, however many accounts feed it."""

from msgspec.structs import replace

from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import RUNES
from runebus_contracts.matchmaking_tickets import MatchmakingCode, MatchTerms, Ticket
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.terms import DAY_MS, LadderTerms


def winnings_left(profile: Profile, terms: LadderTerms, at: int) -> int | None:
    """What the player's live matches could still win counts as won. None where there is no limit."""
    if terms.daily_winnings is None:
        return None
    won = max(profile.won, 0) if at // DAY_MS <= profile.won_day else 0
    in_play = sum(
        (each.stake or _fee(each.terms)) * (len(each.seats) - 1) for each in profile.playing.values()
    )
    return max(terms.daily_winnings - won - in_play, 0)


def why_won_enough(left: int | None, to_win: int) -> Refusal | None:
    if left is None or to_win <= left:
        return None
    cause = (
        f"this match could win you {to_win:,} runes, and you may win only {left:,} more from other players "
        "today; the next day starts at 00:00 UTC"
    )
    return Refusal(MatchmakingCode.WON_ENOUGH, cause)


def within_winnings(ticket: Ticket, least_stake: int, left: int | None) -> Ticket | Refusal:
    """The ticket, with its `max_stake` cut to what is `left`."""
    if left is None:
        return ticket
    if ticket.terms is None:
        # A guest doesn't know the size of their host's table.
        return why_won_enough(left, (ticket.fee or {}).get(RUNES, 0)) or ticket
    others = ticket.terms.seats - 1
    if not ticket.max_stake:
        return why_won_enough(left, _fee(ticket.terms) * others) or ticket
    cut = replace(ticket, max_stake=min(ticket.max_stake, left // others))
    return why_won_enough(left, least_stake * others) or cut


def _fee(terms: MatchTerms) -> int:
    return terms.pot.fee if terms.pot and terms.pot.currency == RUNES else 0
