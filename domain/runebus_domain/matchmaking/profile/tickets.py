"""An open ticket. The profile alone says what becomes of it, which settles every race over one."""

from msgspec.structs import replace

from runebus_contracts import matchmaking as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking_lobbies import is_queue_for, queue_for
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.matchmaking_parties import is_party
from runebus_contracts.matchmaking_tickets import MatchmakingCode, Ticket
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context
from runebus_domain.matchmaking.pots import pot_for
from runebus_domain.matchmaking.profile import invitations
from runebus_domain.matchmaking.profile.fair_play import why_wait
from runebus_domain.matchmaking.profile.state import Profile, alarm, invitation_due
from runebus_domain.matchmaking.terms import DAY_MS, current_terms
from runebus_domain.matchmaking.trusted import STALE_ALARM

MAX_REFUSALS = 3

_NO_TICKET = Refusal(MatchmakingCode.NO_TICKET, "you aren't waiting for a match")
_STALE = Refusal(MatchmakingCode.STALE_TICKET, "that entry is over, or another pairing has it")


def keep(profile: Profile, context: Context) -> list[Event] | Refusal:
    if profile.open is None:
        return _NO_TICKET
    if profile.open.pairing is None and _has_old_fee(profile.open.ticket, context):
        cause = "this queue's entry fee or its shares have changed; look at them, and join again"
        return [messages.TicketClosed(profile.open.ticket, MatchmakingCode.FEE_NOT_AGREED, cause)]
    kept = messages.TicketKept(context.at + current_terms(context.sources).ticket_seconds * 1000)
    return [kept, *_follow_queue(profile.open.ticket, context)] if profile.open.pairing is None else [kept]


def _has_old_fee(ticket: Ticket, context: Context) -> bool:
    """Then nobody new would come to its queue."""
    terms = ticket.terms
    if terms is None or terms.mode not in ("casual", "ladder"):
        return False
    return terms.pot != pot_for(terms.game, terms.mode, context.sources)


def _follow_queue(ticket: Ticket, context: Context) -> list[Event]:
    """A ticket is kept or it expires, so a queue that has moved is whole again within a ticket's lifetime."""
    if ticket.terms is None or not (is_party(ticket.lobby) or is_queue_for(ticket.lobby, ticket.terms)):
        return []
    partitions = context.sources.partitions()
    queue = queue_for(ticket.terms, partitions)
    if is_party(ticket.lobby):
        moved = replace(ticket, partitions=partitions)
    elif queue != ticket.lobby:
        # A new entry, so that a late claim by the old queue is declined.
        moved = replace(ticket, partitions=partitions, lobby=queue, entry=context.version + 1)
    else:
        return []
    return [] if moved == ticket else [messages.TicketMoved(moved, ticket.lobby, ticket.entry)]


def cancel(profile: Profile, command: messages.CancelTicket) -> list[Event] | Refusal:
    if profile.open is None:
        return _NO_TICKET
    if profile.open.pairing is not None:
        return Refusal(MatchmakingCode.ALREADY_PAIRED, "opponents are found, and the match is being set up")
    if command.away:
        return [messages.TicketClosed(profile.open.ticket, MatchmakingCode.AWAY, "you stepped away")]
    return [messages.TicketClosed(profile.open.ticket, MatchmakingCode.CANCELLED, "you cancelled the ticket")]


def expire(profile: Profile, wake: Wake, context: Context) -> list[Event] | Refusal:
    if wake.due == invitation_due(profile) == alarm(profile):
        return invitations.close(profile, invitations.EXPIRED)
    if profile.open is None or wake.due != alarm(profile):
        return STALE_ALARM
    lifetime = current_terms(context.sources).ticket_seconds * 1000
    # Nobody could be heard from during an outage.
    if wake.time_lost(wake.due - lifetime):
        return [messages.TicketKept(context.at + lifetime)]
    return [
        messages.TicketClosed(profile.open.ticket, MatchmakingCode.EXPIRED, "the ticket wasn't kept alive")
    ]


def note_meetings(
    profile: Profile, command: messages.NoteMeetings, context: Context
) -> list[Event] | Refusal:
    open = profile.open
    if open is None or open.ticket.entry != command.entry or open.pairing or open.hindered:
        return _STALE
    limit = current_terms(context.sources).ladder.daily_meetings
    cause = (
        f"those who came have met you {'once' if limit == 1 else f'{limit} times'} today, which is the most; "
        "you need somebody else, or the next day, which starts at 00:00 UTC"
    )
    return [messages.TicketHindered(MatchmakingCode.MET_ENOUGH, cause, open.ticket.avoid_until)]


def claim(profile: Profile, command: messages.ClaimTicket) -> list[Event]:
    open = profile.open
    if open is None or open.ticket.entry != command.entry or open.pairing is not None:
        return [messages.ClaimDeclined(command.pairing)]
    return [messages.TicketClaimed(command.pairing)]


def give_back(profile: Profile, command: messages.ReturnTicket, context: Context) -> list[Event] | Refusal:
    open = profile.open
    if open is None or open.ticket.entry != command.entry or open.pairing not in (None, command.pairing):
        return _STALE
    refusals = open.ticket.refusals + (command.then == "retry")
    if command.then == "close" or refusals >= MAX_REFUSALS:
        return [messages.TicketClosed(open.ticket, command.code, command.message)]
    if refusal := why_wait(profile.ladder_wait, open.ticket, context.at):
        return [messages.TicketClosed(open.ticket, refusal.code, refusal.message)]
    # A new entry, so that a late claim on the old one is declined.
    ticket = replace(open.ticket, entry=context.version + 1, returned=True, refusals=refusals)
    return [messages.TicketReturned(ticket, command.code, command.message)]


def seat(profile: Profile, command: messages.SeatPlayer, context: Context) -> list[Event] | Refusal:
    open = profile.open
    if open is None or open.pairing is None or open.pairing != pairing_of(command.match):
        return _STALE
    ticket = open.ticket
    if ticket.player not in command.seats:
        return Refusal(Code.BAD_SEATS, f"{ticket.player} has none of those seats")
    if command.terms.teams and len(command.terms.teams) != len(command.seats):
        return Refusal(Code.BAD_SEATS, "the terms' teams aren't for those seats")
    return [
        messages.TicketMatched(
            match=command.match,
            terms=command.terms,
            seats=command.seats,
            seat=command.seats.index(ticket.player),
            stake=command.stake,
            entry=ticket.entry,
            waited_ms=context.at - ticket.since,
            day=context.at // DAY_MS,
            party=ticket.lobby if is_party(ticket.lobby) else None,
        )
    ]
