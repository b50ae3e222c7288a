"""The tickets in a queue, at most one for each player, in order of age and in order of arena and skill."""

import struct
from collections.abc import Iterator, Sequence

from msgspec import Struct
from rpds import HashTrieMap

from runebus_contracts.matchmaking_tickets import Ticket
from runebus_domain.matchmaking.lobby.ordered import Ordered

# A key is arena, skill, age and player, packed so that bytes sort as they would. In a long queue, comparing
# tuples mostly waits for memory. An age key has zeros for the first two.
_HEAD = struct.Struct(">HQQ")
_MU_OFFSET = 2**63


def skill_key(arena: int, mu: int, since: int = 0, player: str = "") -> bytes:
    return _HEAD.pack(arena, mu + _MU_OFFSET, since) + player.encode()


def arena_in(key: bytes) -> int:
    return int.from_bytes(key[:2])


def player_in(key: bytes) -> str:
    return key[_HEAD.size :].decode()


def place_by_skill(ticket: Ticket) -> bytes:
    return skill_key(ticket.arena, ticket.skill.mu, ticket.since, ticket.player)


def _place_by_age(ticket: Ticket) -> bytes:
    return skill_key(0, 0, ticket.since, ticket.player)


class Waiting(Struct, frozen=True):
    tickets: "HashTrieMap[str, Ticket]"
    by_age: Ordered
    by_skill: Ordered

    @classmethod
    def of(cls, tickets: Sequence[Ticket]) -> "Waiting":
        return cls(
            HashTrieMap({ticket.player: ticket for ticket in tickets}),
            Ordered.of(map(_place_by_age, tickets)),
            Ordered.of(map(place_by_skill, tickets)),
        )

    def oldest_first(self) -> Iterator[Ticket]:
        return (self.tickets[player_in(key)] for key in self.by_age)

    def adding(self, ticket: Ticket) -> "Waiting":
        rest = self.without(ticket.player) if ticket.player in self.tickets else self
        return Waiting(
            rest.tickets.insert(ticket.player, ticket),
            rest.by_age.add(_place_by_age(ticket)),
            rest.by_skill.add(place_by_skill(ticket)),
        )

    def without(self, player: str) -> "Waiting":
        ticket = self.tickets[player]
        return Waiting(
            self.tickets.remove(player),
            self.by_age.remove(_place_by_age(ticket)),
            self.by_skill.remove(place_by_skill(ticket)),
        )
