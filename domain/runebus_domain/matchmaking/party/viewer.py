"""What a party's members see of it."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import matchmaking_parties as messages
from runebus_contracts.matchmaking_lobbies import TicketEntered
from runebus_contracts.matchmaking_tickets import MatchTerms
from runebus_contracts.messages import Event
from runebus_domain.matchmaking.lobby.seating import bare
from runebus_domain.matchmaking.party.state import Party


class PartyView(Struct, frozen=True):
    """`terms` are those that the leader has chosen, and `ready` has the members who have asked for them."""

    leader: str | None
    members: tuple[str, ...]
    terms: MatchTerms | None
    ready: tuple[str, ...]
    expires: int


def view(party: Party) -> PartyView:
    return PartyView(party.leader, tuple(party.members), party.terms, tuple(party.tickets), party.expires)


def redact(event: Event) -> Event | None:
    """Of a ticket, the others learn only whose it is."""
    match event:
        case TicketEntered():
            return TicketEntered(bare(event.ticket))
        case messages.PartyQueued() | messages.SearchEnded():
            return replace(event, tickets=tuple(map(bare, event.tickets)))
        case messages.KeptOut():
            return None
        case messages.PartyMatched():
            return replace(event, match="")
    return event
