from collections.abc import Sequence

from msgspec.structs import replace

from runebus_contracts import matchmaking_pairing
from runebus_contracts.matchmaking_lobbies import TicketsPaired
from runebus_contracts.matchmaking_tickets import MatchTerms, Ticket
from runebus_domain.kernel import Dice


def bare(ticket: Ticket) -> Ticket:
    """What other players may know of a ticket."""
    return Ticket(ticket.player, 0, ticket.lobby, ticket.since, team=ticket.team)


def paired_by_seat(terms: MatchTerms, seated: Sequence[Ticket | None], dice: Dice) -> TicketsPaired:
    """The terms' bots take the seats that have no ticket."""
    bot_seats = tuple(seat for seat, ticket in enumerate(seated) if ticket is None)
    return paired(replace(terms, bot_seats=bot_seats), [ticket for ticket in seated if ticket], dice)


def paired(terms: MatchTerms, tickets: Sequence[Ticket], dice: Dice) -> TicketsPaired:
    """The pairing and its match go to the first seat's partition, which spreads them as players are."""
    first = tickets[0].player
    token = f"{matchmaking_pairing.TOKEN_PREFIX}{dice.below(2**64, 'pairing', first):016x}"
    return TicketsPaired(
        f"{matchmaking_pairing.KIND}.{first.split('.')[1]}.{token}",
        terms,
        tuple(replace(ticket, terms=None, avoid=(), avoid_until=0) for ticket in tickets),
    )
