from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import matchmaking_parties as messages
from runebus_contracts.matchmaking_lobbies import TicketEntered
from runebus_contracts.matchmaking_tickets import MatchmakingCode, MatchTerms, Ticket
from runebus_contracts.messages import Event


class Party(Struct, frozen=True):
    """`members` has each one's entry, the oldest first. `ready` has the tickets not yet sent to a queue."""

    members: Mapping[str, int] = {}
    leader: str | None = None
    removed: tuple[str, ...] = ()
    expires: int = 0
    ready: Mapping[str, Ticket] = {}
    queued: messages.PartyQueued | None = None
    # Pairs of a member and a player whom they have blocked.
    blocks: tuple[tuple[str, str], ...] = ()

    @property
    def tickets(self) -> dict[str, Ticket]:
        """The latest of each member who has one."""
        queued = self.queued.tickets if self.queued else ()
        return {**{ticket.player: ticket for ticket in queued}, **self.ready}

    @property
    def terms(self) -> MatchTerms | None:
        return next((ticket.terms for ticket in self.tickets.values()), None)


def alarm(party: Party) -> int | None:
    """A party that is searching lasts as long as its tickets are kept alive."""
    return party.expires if party.members and not party.tickets else None


def evolve(party: Party, event: Event) -> Party:
    match event:
        case messages.MemberJoined():
            return replace(party, members={**party.members, event.player: event.entry})
        case messages.MemberLeft():
            if event.code == MatchmakingCode.REMOVED_FROM_PARTY:
                party = replace(party, removed=(*party.removed, event.player)[-messages.MAX_REMOVED :])
            rest = {player: entry for player, entry in party.members.items() if player != event.player}
            return replace(party, members=rest)
        case messages.KeptOut(member, player, blocked):
            others = tuple(each for each in party.blocks if each != (member, player))
            blocks = (*others, (member, player)) if blocked else others
            return replace(party, blocks=blocks[-messages.MAX_REMOVED :])
        case messages.LeaderChosen():
            return replace(party, leader=event.player)
        case messages.PartyKept():
            return replace(party, expires=event.expires)
        case TicketEntered(ticket):
            return replace(party, ready={**party.ready, ticket.player: ticket})
        case messages.PartyQueued():
            return replace(party, ready={}, queued=event)
    return replace(party, ready={}, queued=None)
