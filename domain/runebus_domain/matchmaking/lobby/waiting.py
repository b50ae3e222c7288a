"""The tickets in a queue, at most one for each player, in order of age and in order of arena and skill.

A party waits as one ticket that stands for all its members. It has the party's stream as its `player`.
"""

import struct
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from runebus_contracts.matchmaking_lobbies import PartyEntered
from runebus_contracts.matchmaking_tickets import MAX_ARENA, Skill, Ticket
from runebus_domain.matchmaking.lobby.ordered import Ordered

# A key is section, skill, age and player, packed so that bytes sort as they would. In a long queue, comparing
# tuples mostly waits for memory. An age key has zeros for the first two.
_HEAD = struct.Struct(">HQQ")
_MU_OFFSET = 2**63
_ARENAS = MAX_ARENA + 1


def section_of(arena: int, size: int) -> int:
    """The order by skill has a section for each arena and size, so no crowd of parties hides a player."""
    return (size - 1) * _ARENAS + arena


def skill_key(section: int, mu: int, since: int = 0, player: str = "") -> bytes:
    return _HEAD.pack(section, mu + _MU_OFFSET, since) + player.encode()


def section_in(key: bytes) -> int:
    return int.from_bytes(key[:2])


def player_in(key: bytes) -> str:
    return key[_HEAD.size :].decode()


def place_by_skill(ticket: Ticket, size: int = 1) -> bytes:
    return skill_key((size - 1) * _ARENAS + ticket.arena, ticket.skill.mu, ticket.since, ticket.player)


def _place_by_age(ticket: Ticket) -> bytes:
    return skill_key(0, 0, ticket.since, ticket.player)


def _as_one(party: PartyEntered) -> Ticket:
    tickets = party.tickets
    return replace(
        tickets[0],
        player=party.party,
        # The wait for a member to get ready widens no window.
        since=max(ticket.since for ticket in tickets),
        skill=Skill(sum(ticket.skill.mu for ticket in tickets) // len(tickets), 0),
        arena=max(ticket.arena for ticket in tickets),
        filler=tickets[0].filler if all(ticket.filler for ticket in tickets) else None,
    )


class Waiting(Struct, frozen=True):
    """`players` counts each member of a party."""

    tickets: "HashTrieMap[str, Ticket]"
    by_age: Ordered
    by_skill: Ordered
    parties: "HashTrieMap[str, PartyEntered]"
    players: int

    @classmethod
    def of(cls, tickets: Sequence[Ticket], parties: Sequence[PartyEntered] = ()) -> "Waiting":
        players = len(tickets) + sum(len(party.tickets) for party in parties)
        places = [
            *map(place_by_skill, tickets),
            *(place_by_skill(_as_one(each), len(each.tickets)) for each in parties),
        ]
        tickets = [*tickets, *map(_as_one, parties)]
        return cls(
            HashTrieMap({ticket.player: ticket for ticket in tickets}),
            Ordered.of(map(_place_by_age, tickets)),
            Ordered.of(places),
            HashTrieMap({party.party: party for party in parties}),
            players,
        )

    def members(self, ticket: Ticket) -> Sequence[Ticket]:
        """The players' own tickets that a waiting one stands for."""
        party = self.parties.get(ticket.player)
        return party.tickets if party else (ticket,)

    def sections(self) -> Iterator[tuple[int, int]]:
        """Each size and arena of which there is a ticket."""
        start = b""
        while key := next(self.by_skill.above(start), None):
            yield section_in(key) // _ARENAS + 1, section_in(key) % _ARENAS
            start = (section_in(key) + 1).to_bytes(2)

    def oldest_first(self) -> Iterator[Ticket]:
        return (self.tickets[player_in(key)] for key in self.by_age)

    def adding(self, ticket: Ticket, size: int = 1) -> "Waiting":
        rest = self.without(ticket.player) if ticket.player in self.tickets else self
        return Waiting(
            rest.tickets.insert(ticket.player, ticket),
            rest.by_age.add(_place_by_age(ticket)),
            rest.by_skill.add(place_by_skill(ticket, size)),
            rest.parties,
            rest.players + size,
        )

    def adding_party(self, party: PartyEntered) -> "Waiting":
        added = self.adding(_as_one(party), len(party.tickets))
        return replace(added, parties=added.parties.insert(party.party, party))

    def without(self, player: str) -> "Waiting":
        ticket = self.tickets[player]
        party = self.parties.get(player) if self.players > len(self.tickets) else None
        size = len(party.tickets) if party else 1
        return Waiting(
            self.tickets.remove(player),
            self.by_age.remove(_place_by_age(ticket)),
            self.by_skill.remove(place_by_skill(ticket, size)),
            self.parties.remove(player) if party else self.parties,
            self.players - size,
        )
