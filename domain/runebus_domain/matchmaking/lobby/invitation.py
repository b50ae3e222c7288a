"""An invitation gathers the tickets of a private match, a match against bots, or a rematch."""

from collections.abc import Mapping
from functools import reduce
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import matchmaking_lobbies as lobbies
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_tickets import MatchmakingCode, MatchTerms, Ticket
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import Context, Dice
from runebus_domain.matchmaking.lobby.seating import paired
from runebus_domain.matchmaking.trusted import TrustedDecider

Status = Literal["unknown", "open", "paired", "closed"]


class Invitation(Struct, frozen=True):
    """`table` has the players last paired, who come back if that pairing fails."""

    status: Status = "unknown"
    terms: MatchTerms | None = None
    host: str | None = None
    tickets: Mapping[str, Ticket] = {}
    table: tuple[str, ...] = ()


class InvitationView(Struct, frozen=True):
    status: Status
    terms: MatchTerms | None
    host: str | None
    players: tuple[str, ...]


def decide(invitation: Invitation, command: Command, context: Context) -> list[Event] | Refusal:
    if isinstance(command, lobbies.EnterTicket):
        return _enter(invitation, command.ticket, context)
    assert isinstance(command, lobbies.WithdrawTicket)
    if command.player == invitation.host and invitation.status != "closed":
        guests = tuple(ticket for ticket in invitation.tickets.values() if ticket.player != command.player)
        return [lobbies.InvitationClosed(guests)]
    ticket = invitation.tickets.get(command.player)
    if ticket is None or ticket.entry != command.entry:
        return Refusal(MatchmakingCode.STALE_TICKET, "that entry isn't waiting here")
    return [lobbies.TicketWithdrawn(command.player)]


def _enter(invitation: Invitation, ticket: Ticket, context: Context) -> list[Event] | Refusal:
    events: list[Event] = []
    if invitation.terms is None:
        if ticket.terms is None:
            return Refusal(MatchmakingCode.UNKNOWN_INVITATION, "no invitation has that code")
        events.append(lobbies.InvitationOpened(ticket.terms, None if ticket.party else ticket.player))
    elif refusal := _why_not(invitation, invitation.terms, ticket):
        return refusal
    events.append(lobbies.TicketEntered(ticket))
    after = reduce(evolve, events, invitation)
    assert after.terms is not None
    if len(after.tickets) + len(after.terms.bots) == after.terms.seats:
        if ticket.party and sorted(ticket.party) != sorted(after.tickets):
            return Refusal(
                MatchmakingCode.INVITATION_FULL, "others than the rematch's players are waiting here"
            )
        order = ticket.party or sorted(after.tickets, key=lambda player: player != after.host)
        tickets = [after.tickets[player] for player in order]
        events.append(paired(after.terms, tickets, Dice(context.sources.entropy())))
    return events


def _why_not(invitation: Invitation, terms: MatchTerms, ticket: Ticket) -> Refusal | None:
    if ticket.party:
        return None
    is_host = ticket.player == invitation.host
    # A host who comes with the code has given up the ticket that opened the invitation.
    if invitation.status == "closed" or (is_host and ticket.terms is None):
        return Refusal(MatchmakingCode.INVITATION_CLOSED, "the invitation is over")
    if invitation.status == "paired" and not (ticket.returned and ticket.player in invitation.table):
        return Refusal(MatchmakingCode.INVITATION_FULL, "every seat is taken")
    guests = invitation.tickets.keys() - {invitation.host, ticket.player}
    if not is_host and len(guests) >= terms.seats - len(terms.bots) - 1:
        return Refusal(MatchmakingCode.INVITATION_FULL, "every seat is taken")
    return None


def evolve(invitation: Invitation, event: Event) -> Invitation:
    match event:
        case lobbies.InvitationOpened():
            return Invitation("open", event.terms, event.host)
        case lobbies.TicketEntered(ticket):
            return replace(invitation, status="open", tickets={**invitation.tickets, ticket.player: ticket})
        case lobbies.TicketWithdrawn():
            rest = {player: each for player, each in invitation.tickets.items() if player != event.player}
            return replace(invitation, tickets=rest)
        case lobbies.TicketsPaired():
            return replace(invitation, status="paired", tickets={}, table=tuple(invitation.tickets))
    return replace(invitation, status="closed", tickets={})


def view(invitation: Invitation) -> InvitationView:
    """For anybody who knows the code."""
    players = invitation.table if invitation.status == "paired" else tuple(invitation.tickets)
    return InvitationView(invitation.status, invitation.terms, invitation.host, players)


def redact(event: Event) -> Event | None:
    """Of a ticket, others learn only whose it is. The match's id goes to its players' profiles."""
    match event:
        case lobbies.TicketEntered():
            return lobbies.TicketEntered(_bare(event.ticket))
        case lobbies.TicketsPaired():
            return replace(event, pairing="", tickets=tuple(map(_bare, event.tickets)))
        case lobbies.InvitationClosed():
            return lobbies.InvitationClosed(())
    return event if isinstance(event, lobbies.InvitationOpened | lobbies.TicketWithdrawn) else None


def _bare(ticket: Ticket) -> Ticket:
    return Ticket(ticket.player, 0, ticket.lobby, ticket.since)


INVITATION = TrustedDecider(
    kind=lobbies.INVITATION,
    initial=Invitation(),
    commands=lobbies.INVITATION_COMMANDS,
    events=lobbies.INVITATION_EVENTS,
    decide=decide,
    evolve=evolve,
    has_ended=lambda invitation: not invitation.tickets,
)
