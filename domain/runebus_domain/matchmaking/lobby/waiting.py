"""The tickets in a queue, at most one for each player, in order of age and in order of arena and skill."""

from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Struct
from rpds import HashTrieMap

from runebus_contracts.matchmaking_tickets import Ticket
from runebus_domain.matchmaking.lobby.ordered import Ordered

AgeKey: TypeAlias = tuple[int, str]
SkillKey: TypeAlias = tuple[int, int, int, str]


def age_key(ticket: Ticket) -> AgeKey:
    return ticket.since, ticket.player


def skill_key(ticket: Ticket) -> SkillKey:
    return ticket.arena, ticket.skill.mu, ticket.since, ticket.player


class Waiting(Struct, frozen=True):
    tickets: "HashTrieMap[str, Ticket]"
    by_age: Ordered[AgeKey]
    by_skill: Ordered[SkillKey]

    @classmethod
    def of(cls, tickets: Sequence[Ticket]) -> "Waiting":
        return cls(
            HashTrieMap({ticket.player: ticket for ticket in tickets}),
            Ordered.of(map(age_key, tickets)),
            Ordered.of(map(skill_key, tickets)),
        )

    def oldest_first(self) -> list[Ticket]:
        return [self.tickets[player] for _, player in self.by_age]

    def adding(self, ticket: Ticket) -> "Waiting":
        rest = self.without(ticket.player) if ticket.player in self.tickets else self
        return Waiting(
            rest.tickets.insert(ticket.player, ticket),
            rest.by_age.add(age_key(ticket)),
            rest.by_skill.add(skill_key(ticket)),
        )

    def without(self, player: str) -> "Waiting":
        ticket = self.tickets[player]
        return Waiting(
            self.tickets.remove(player),
            self.by_age.remove(age_key(ticket)),
            self.by_skill.remove(skill_key(ticket)),
        )
