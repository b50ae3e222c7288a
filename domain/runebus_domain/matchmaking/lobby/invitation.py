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
from runebus_domain.matchmaking.lobby.seating import bare, paired, paired_by_seat
from runebus_domain.matchmaking.lobby.teams import as_chosen, has_room
from runebus_domain.matchmaking.trusted import TrustedDecider

Status = Literal["unknown", "open", "paired", "closed"]


class Invitation(Struct, frozen=True):
    """`table` has the players last paired, who come back if that pairing fails.

    `teams` has the team of each waiting player who chose one. The host's stays theirs while they are away.
    """

    status: Status = "unknown"
    terms: MatchTerms | None = None
    host: str | None = None
    tickets: Mapping[str, Ticket] = {}
    table: tuple[str, ...] = ()
    teams: Mapping[str, int] = {}


class InvitationView(Struct, frozen=True):
    """`teams` has the team of each player who has chosen one."""

    status: Status
    terms: MatchTerms | None
    host: str | None
    players: tuple[str, ...]
    teams: Mapping[str, int] = {}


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
    if refusal := why_not_on_team(after.teams, ticket, after.terms):
        return refusal
    if len(after.tickets) + len(after.terms.bots) == after.terms.seats:
        if ticket.party and sorted(ticket.party) != sorted(after.tickets):
            return Refusal(
                MatchmakingCode.INVITATION_FULL, "others than the rematch's players are waiting here"
            )
        order = ticket.party or sorted(after.tickets, key=lambda player: player != after.host)
        tickets = [after.tickets[player] for player in order]
        dice = Dice(context.sources.entropy())
        if after.terms.teams and not ticket.party:
            events.append(paired_by_seat(after.terms, as_chosen(tickets, after.terms.teams), dice))
        else:
            events.append(paired(after.terms, tickets, dice))
    return events


def why_not_on_team(chosen: Mapping[str, int], ticket: Ticket, terms: MatchTerms) -> Refusal | None:
    if ticket.team is None or has_room(chosen, ticket.player, ticket.team, terms.teams):
        return None
    if not terms.teams:
        return Refusal(MatchmakingCode.NO_TEAMS, f"{terms.game} has no teams at {terms.seats} seats")
    if ticket.team in terms.teams:
        return Refusal(MatchmakingCode.TEAM_FULL, "that team is full; choose another")
    numbers = ", ".join(map(str, sorted(set(terms.teams))))
    return Refusal(MatchmakingCode.UNKNOWN_TEAM, f"the teams are {numbers}, and there is no {ticket.team}")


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
            tickets = {**invitation.tickets, ticket.player: ticket}
            return _with_tickets(replace(invitation, status="open"), tickets)
        case lobbies.TicketWithdrawn():
            rest = {player: each for player, each in invitation.tickets.items() if player != event.player}
            return _with_tickets(invitation, rest)
        case lobbies.TicketsPaired():
            return replace(invitation, status="paired", tickets={}, table=tuple(invitation.tickets))
    return replace(invitation, status="closed", tickets={})


def _with_tickets(invitation: Invitation, tickets: Mapping[str, Ticket]) -> Invitation:
    hosts = {player: team for player, team in invitation.teams.items() if player == invitation.host}
    chosen = {player: ticket.team for player, ticket in tickets.items() if ticket.team is not None}
    return replace(invitation, tickets=tickets, teams=hosts | chosen)


def view(invitation: Invitation) -> InvitationView:
    """For anybody who knows the code."""
    players = invitation.table if invitation.status == "paired" else tuple(invitation.tickets)
    return InvitationView(invitation.status, invitation.terms, invitation.host, players, invitation.teams)


def redact(event: Event) -> Event | None:
    """Of a ticket, others learn only whose it is. The match's id goes to its players' profiles."""
    match event:
        case lobbies.TicketEntered():
            return lobbies.TicketEntered(bare(event.ticket))
        case lobbies.TicketsPaired():
            return replace(event, pairing="", tickets=tuple(map(bare, event.tickets)))
        case lobbies.InvitationClosed():
            return lobbies.InvitationClosed(())
    return event if isinstance(event, lobbies.InvitationOpened | lobbies.TicketWithdrawn) else None


INVITATION = TrustedDecider(
    kind=lobbies.INVITATION,
    initial=Invitation(),
    commands=lobbies.INVITATION_COMMANDS,
    events=lobbies.INVITATION_EVENTS,
    decide=decide,
    evolve=evolve,
    has_ended=lambda invitation: not invitation.tickets,
)
