"""A host's invitation, which outlasts their ticket. The ticket only says that they are there now."""

from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_tickets import MatchmakingCode, Ticket
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context
from runebus_domain.matchmaking.auditing import predates
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.terms import current_terms

WITHDRAWN = Refusal(MatchmakingCode.CANCELLED, "you withdrew the invitation")
EXPIRED = Refusal(MatchmakingCode.EXPIRED, "nobody started the match before the invitation ran out")

_NO_INVITATION = Refusal(MatchmakingCode.NO_INVITATION, "you have no invitation open")
_ABSENCES = (MatchmakingCode.AWAY, MatchmakingCode.EXPIRED)


def make(profile: Profile, code: str, ticket: Ticket, context: Context) -> list[Event]:
    if predates(messages.InvitationMade, context):
        return []
    until = context.at + current_terms(context.sources).invitation_seconds * 1000
    return [*end(profile, WITHDRAWN), messages.InvitationMade(code, ticket, until)]


def withdraw(profile: Profile) -> list[Event] | Refusal:
    if (open := profile.open) and open.pairing and profile.hosts_with(open.ticket):
        return Refusal(MatchmakingCode.ALREADY_PAIRED, "everybody is there, and the match is being set up")
    return close(profile, WITHDRAWN) or _NO_INVITATION


def close(profile: Profile, cause: Refusal) -> list[Event]:
    """End it, and with it the host's ticket."""
    if (open := profile.open) and profile.hosts_with(open.ticket):
        return [messages.TicketClosed(open.ticket, cause.code, cause.message), *end(profile, cause)]
    return end(profile, cause)


def end(profile: Profile, cause: Refusal) -> list[Event]:
    if profile.invitation is None:
        return []
    return [messages.InvitationEnded(profile.invitation.ticket.lobby, cause.code, cause.message)]


def ended_with_ticket(profile: Profile, events: list[Event]) -> list[Event]:
    """Whatever closes the host's ticket ends the invitation too, unless it is only their absence."""
    if any(isinstance(event, messages.InvitationEnded) for event in events):
        return events
    for closed in (event for event in events if isinstance(event, messages.TicketClosed)):
        if profile.hosts_with(closed.ticket) and closed.code not in _ABSENCES:
            return [*events, *end(profile, Refusal(closed.code, closed.message))]
    return events


def note_guest(profile: Profile, command: messages.NoteGuest) -> list[Event] | Refusal:
    if profile.invitation is None or profile.invitation.ticket.lobby != command.invitation:
        return _NO_INVITATION
    return [messages.GuestNoted(command.player, command.waiting)]
