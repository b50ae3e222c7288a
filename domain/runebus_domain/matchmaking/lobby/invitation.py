"""An invitation gathers the tickets of a private match, a match against bots, or a rematch."""

from collections.abc import Mapping
from functools import reduce
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import matchmaking_lobbies as lobbies
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_pairing import match_of
from runebus_contracts.matchmaking_tickets import MatchmakingCode, MatchTerms, Ticket
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import Context, Dice
from runebus_domain.matchmaking.lobby.seating import bare, paired, paired_by_seat
from runebus_domain.matchmaking.lobby.teams import as_chosen, has_room
from runebus_domain.matchmaking.pots import why_not_agreed
from runebus_domain.matchmaking.trusted import TrustedDecider

Status = Literal["unknown", "open", "paired", "closed"]


class Invitation(Struct, frozen=True):
    """`table` has the entries last paired, by player. They come back if that `pairing` fails.

    `teams` has the team of each waiting player who chose one. The host's stays theirs while they are away.
    One that is held `until` some time outlasts its host's ticket.
    """

    status: Status = "unknown"
    terms: MatchTerms | None = None
    host: str | None = None
    tickets: Mapping[str, Ticket] = {}
    table: Mapping[str, int] = {}
    teams: Mapping[str, int] = {}
    until: int | None = None
    expired: bool = False
    pairing: str | None = None


class InvitationView(Struct, frozen=True):
    """`players` are there now, and `teams` has those who chose one. `match` is the one that it gave."""

    status: Status
    terms: MatchTerms | None
    host: str | None
    players: tuple[str, ...]
    teams: Mapping[str, int] = {}
    until: int | None = None
    expired: bool = False
    match: str | None = None


def decide(invitation: Invitation, command: Command, context: Context) -> list[Event] | Refusal:
    if isinstance(command, lobbies.EnterTicket):
        return _enter(invitation, command.ticket, context)
    if isinstance(command, lobbies.HoldInvitation):
        opened = [] if invitation.terms else [lobbies.InvitationOpened(command.terms, command.host)]
        return [*opened, lobbies.InvitationHeld(command.team, command.until)]
    if isinstance(command, lobbies.CloseInvitation):
        if invitation.terms is None or invitation.status == "closed":
            return Refusal(MatchmakingCode.INVITATION_CLOSED, "the invitation isn't open")
        return [_closed(invitation, expired=command.expired)]
    assert isinstance(command, lobbies.WithdrawTicket)
    return _withdraw(invitation, command.player, command.entry)


def _withdraw(invitation: Invitation, player: str, entry: int) -> list[Event] | Refusal:
    is_held = invitation.until is not None
    if player == invitation.host and invitation.status != "closed" and not is_held:
        return [_closed(invitation)]
    ticket = invitation.tickets.get(player)
    # One that was paired ends only if its pairing fails, which frees the seats.
    was_paired = is_held and invitation.table.get(player) == entry
    if not (ticket.entry == entry if ticket else was_paired):
        return Refusal(MatchmakingCode.STALE_TICKET, "that entry isn't waiting here")
    return [lobbies.TicketWithdrawn(player), *_tell_host(invitation, player, waiting=False)]


def _closed(invitation: Invitation, *, expired: bool = False) -> Event:
    guests = tuple(ticket for ticket in invitation.tickets.values() if ticket.player != invitation.host)
    return lobbies.InvitationClosed(guests, expired)


def _tell_host(invitation: Invitation, player: str, *, waiting: bool) -> list[Event]:
    if invitation.until is None or invitation.host is None or player == invitation.host:
        return []
    return [lobbies.HostTold(invitation.host, player, waiting)]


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
    else:
        events += _tell_host(after, ticket.player, waiting=True)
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
    return None if is_host or terms.pot is None else why_not_agreed(terms.pot, ticket.fee or {})


def evolve(invitation: Invitation, event: Event) -> Invitation:
    match event:
        case lobbies.InvitationOpened():
            return Invitation("open", event.terms, event.host)
        case lobbies.InvitationHeld():
            teams = {} if event.team is None else {invitation.host or "": event.team}
            return replace(invitation, until=event.until, teams={**invitation.teams, **teams})
        case lobbies.HostTold():
            return invitation
        case lobbies.TicketEntered(ticket):
            tickets = {**invitation.tickets, ticket.player: ticket}
            return _with_tickets(replace(invitation, status="open"), tickets)
        case lobbies.TicketWithdrawn():
            rest = {player: each for player, each in invitation.tickets.items() if player != event.player}
            return _with_tickets(replace(invitation, status="open"), rest)
        case lobbies.TicketsPaired():
            table = {player: ticket.entry for player, ticket in invitation.tickets.items()}
            return replace(invitation, status="paired", tickets={}, table=table, pairing=event.pairing)
    assert isinstance(event, lobbies.InvitationClosed)
    return replace(invitation, status="closed", tickets={}, table={}, expired=event.expired)


def _with_tickets(invitation: Invitation, tickets: Mapping[str, Ticket]) -> Invitation:
    hosts = {player: team for player, team in invitation.teams.items() if player == invitation.host}
    chosen = {player: ticket.team for player, ticket in tickets.items() if ticket.team is not None}
    return replace(invitation, tickets=tickets, teams=hosts | chosen)


def view(invitation: Invitation) -> InvitationView:
    """For anybody who knows the code."""
    is_paired = invitation.status == "paired"
    return InvitationView(
        invitation.status,
        invitation.terms,
        invitation.host,
        tuple(invitation.table if is_paired else invitation.tickets),
        invitation.teams,
        invitation.until,
        invitation.expired,
        # A rematch has no code: whoever watched its match could name its stream.
        match_of(invitation.pairing) if is_paired and invitation.pairing and invitation.host else None,
    )


def redact(event: Event) -> Event | None:
    """Of a ticket, others learn only whose it is."""
    match event:
        case lobbies.TicketEntered():
            return lobbies.TicketEntered(bare(event.ticket))
        case lobbies.TicketsPaired():
            return replace(event, pairing="", tickets=tuple(map(bare, event.tickets)))
        case lobbies.InvitationClosed():
            return replace(event, tickets=())
    is_shown = isinstance(event, lobbies.InvitationOpened | lobbies.InvitationHeld | lobbies.TicketWithdrawn)
    return event if is_shown else None


INVITATION = TrustedDecider(
    kind=lobbies.INVITATION,
    initial=Invitation(),
    commands=lobbies.INVITATION_COMMANDS,
    events=lobbies.INVITATION_EVENTS,
    decide=decide,
    evolve=evolve,
    has_ended=lambda invitation: not invitation.tickets,
)
