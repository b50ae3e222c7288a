"""Finds the tickets that are nearest to one, and may share its table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice, product, takewhile

from runebus_contracts.matchmaking_tickets import Ticket
from runebus_domain.matchmaking.lobby.packing import can_fill, fill
from runebus_domain.matchmaking.lobby.waiting import Waiting, player_in, section_in, section_of, skill_key
from runebus_domain.matchmaking.terms import QueueTerms

# How far a ticket looks on each side, in each arena, past those whom it may not meet.
MAX_NEIGHBOURS = 64
# How many more of one size than could sit at a table it tries, since some may not meet each other.
SPARE_CANDIDATES = 8


def gap(one: Ticket, other: Ticket, terms: QueueTerms) -> int:
    return abs(one.skill.mu - other.skill.mu) + terms.arena_gap * abs(one.arena - other.arena)


def nearest(ticket: Ticket, waiting: Waiting, count: int, terms: QueueTerms, at: int) -> list[Ticket]:
    """Up to `count` tickets that may all meet each other, the nearest first."""
    candidates: list[Ticket] = []
    chosen: list[Ticket] = []
    arenas = sorted(
        range(section_in(waiting.by_skill.last()) + 1), key=lambda arena: abs(arena - ticket.arena)
    )
    for arena in arenas:
        least_gap = terms.arena_gap * abs(arena - ticket.arena)
        if len(chosen) == count and gap(ticket, chosen[-1], terms) <= least_gap:
            break
        candidates += _neighbours(ticket, waiting, arena, count, at)
        candidates.sort(key=lambda other: (gap(ticket, other, terms), other.since))
        chosen = []
        for other in candidates:
            if len(chosen) < count and all(_may_meet(other, each, at) for each in chosen):
                chosen.append(other)
    return chosen


def _neighbours(ticket: Ticket, waiting: Waiting, arena: int, count: int, at: int) -> Iterator[Ticket]:
    for others in _sides(ticket, waiting, arena):
        # At a larger table, some of these may be barred from meeting each other.
        yield from islice((other for other in others if _may_meet(ticket, other, at)), count * count)


def _sides(ticket: Ticket, waiting: Waiting, section: int) -> Iterator[Iterator[Ticket]]:
    """A section's tickets from this one's skill upwards, and downwards."""
    # Starting before all tickets of equal skill finds the oldest of them first.
    start = skill_key(section, ticket.skill.mu)
    for side in (waiting.by_skill.above(start), waiting.by_skill.below(start)):
        keys = islice(takewhile(lambda key: section_in(key) == section, side), MAX_NEIGHBOURS)
        yield (waiting.tickets[player_in(key)] for key in keys)


def _may_meet(one: Ticket, other: Ticket, at: int) -> bool:
    return not (
        one.player == other.player
        or (at < one.avoid_until and other.player in one.avoid)
        or (at < other.avoid_until and one.player in other.avoid)
    )


class PartySearch:
    """The search in a queue that has parties, for the length of one round."""

    def __init__(self, waiting: Waiting, teams: Sequence[int]) -> None:
        self._members, self._teams = waiting.members, tuple(teams)
        self._sections: defaultdict[int, list[int]] = defaultdict(list)
        for size, arena in waiting.sections():
            self._sections[size].append(section_of(arena, size))
        self._counts = Counter(len(party.tickets) for party in waiting.parties.values())
        self._counts[1] = len(waiting.tickets) - len(waiting.parties)

    def size(self, ticket: Ticket) -> int:
        return len(self._members(ticket))

    def take(self, ticket: Ticket) -> int:
        """Count the ticket as seated, and give its size."""
        self._counts[size := self.size(ticket)] -= 1
        return size

    def nearest(
        self, ticket: Ticket, waiting: Waiting, terms: QueueTerms, at: int
    ) -> tuple[list[Ticket], int] | None:
        """The nearest that fill the teams with no party split, and the seats that they leave free.

        None if the ticket can have no table.
        """
        seats, own = len(self._teams), self.size(ticket)
        others = (
            size
            for size, count in sorted(self._counts.items())
            for _ in range(min(count - (size == own), seats // size))
        )
        # Pairs alone never fill teams of three, and a crowd of them must cost a round next to nothing.
        if ticket.filler is None and not can_fill(self._teams, own, tuple(others)):
            return None

        def may_meet(one: Ticket, other: Ticket) -> bool:
            return all(_may_meet(*pair, at) for pair in product(self._members(one), self._members(other)))

        def distance(other: Ticket) -> tuple[int, int]:
            return gap(ticket, other, terms), other.since

        def of_size(size: int) -> Iterator[Ticket]:
            sides = (side for section in self._sections[size] for side in _sides(ticket, waiting, section))
            allowed = (other for other in merge(*sides, key=distance) if may_meet(ticket, other))
            return islice(allowed, seats // size + SPARE_CANDIDATES)

        return fill(
            self._teams, ticket, merge(*map(of_size, self._sections), key=distance), self.size, may_meet
        )
