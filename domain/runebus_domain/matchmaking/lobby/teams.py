"""Who sits on which team: evenly in a queue, as chosen in an invitation, as before in a rematch."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple, TypeVar

from runebus_contracts.matchmaking_tickets import Ticket
from runebus_domain.kernel import Dice, seats_by_team

T = TypeVar("T")


class _Group(NamedTuple):
    """A party, a single player or a bot, which is None. `skill` is their total."""

    size: int
    skill: int
    members: Sequence[Ticket | None]


def balanced(groups: Sequence[Sequence[Ticket]], teams: Sequence[int], dice: Dice) -> list[Ticket | None]:
    """Each seat's ticket, or None for a bot. Each group shares a team, and the groups must fit."""
    label = groups[0][0].player
    sides = dice.shuffled(seats_by_team(teams, len(teams)), "teams", label)
    people = [_Group(len(each), sum(ticket.skill.mu for ticket in each), each) for each in groups]
    # A bot counts as no skill at all, which spreads the people over the teams.
    bots = [_Group(1, 0, [None])] * (len(teams) - sum(group.size for group in people))
    sizes = [len(side) for side in sides]
    lineups = _packed(sorted(people + bots, key=lambda group: (-group.size, -group.skill)), sizes)
    assert lineups is not None
    while any(_swap(one, other) for one, other in combinations(lineups, 2)):
        pass
    seated: dict[int, Ticket | None] = {}
    for side, lineup in zip(sides, lineups, strict=True):
        members = [member for group in lineup for member in group.members]
        seated.update(zip(side, dice.shuffled(members, "seats", label, side[0]), strict=True))
    return [seated[seat] for seat in range(len(teams))]


def _packed(groups: Sequence[_Group], room: Sequence[int]) -> list[list[_Group]] | None:
    """Each group in turn goes to the emptiest team that leaves the others a place."""
    if not groups:
        return [[] for _ in room]
    for free in sorted({free for free in room if free >= groups[0].size}, reverse=True):
        team = room.index(free)
        lineups = _packed(groups[1:], [*room[:team], free - groups[0].size, *room[team + 1 :]])
        if lineups is not None:
            lineups[team].append(groups[0])
            return lineups
    return None


def _swap(one: list[_Group], other: list[_Group]) -> bool:
    """Make the exchange that brings the two teams' mean skills closest, if any brings them closer."""
    ours, theirs = sum(group.size for group in one), sum(group.size for group in other)
    lead = sum(group.skill for group in one) * theirs - sum(group.skill for group in other) * ours
    best, chosen = abs(lead), None
    for given, taken in _exchanges(one, other):
        moved = sum(group.skill for group in given) - sum(group.skill for group in taken)
        if (after := abs(lead - moved * (ours + theirs))) < best:
            best, chosen = after, (given, taken)
    if chosen is None:
        return False
    for source, target, groups in ((one, other, chosen[0]), (other, one, chosen[1])):
        for group in groups:
            source.remove(group)
            target.append(group)
    return True


def _exchanges(one: list[_Group], other: list[_Group]) -> Iterator[tuple[Sequence[_Group], Sequence[_Group]]]:
    """A group for one or two groups of as many players."""
    yield from (([ours], [theirs]) for ours, theirs in product(one, other) if ours.size == theirs.size)
    yield from (([party], two) for party in one for two in _as_many(party, other))
    yield from ((two, [party]) for party in other for two in _as_many(party, one))


def _as_many(party: _Group, lineup: list[_Group]) -> Iterator[Sequence[_Group]]:
    if party.size > 1:
        yield from (two for two in combinations(lineup, 2) if two[0].size + two[1].size == party.size)


def as_chosen(tickets: Sequence[Ticket], teams: Sequence[int]) -> list[Ticket | None]:
    """Those who chose a team sit first. The others take the free seats in order, and bots the rest."""
    seated: list[Ticket | None] = [None] * len(teams)
    for ticket in sorted(tickets, key=lambda ticket: ticket.team is None):
        free = (
            seat for seat, team in enumerate(teams) if seated[seat] is None and ticket.team in (None, team)
        )
        seated[next(free)] = ticket
    return seated


def has_room(chosen: Mapping[str, int], player: str, team: int, teams: Sequence[int]) -> bool:
    return sum(other != player and theirs == team for other, theirs in chosen.items()) < teams.count(team)


def moved_up(seats: Sequence[T], teams: Sequence[int]) -> list[T]:
    """For a rematch. Each team takes the seats of the one before it that is as large, and stays together."""
    sides, moved = sorted(seats_by_team(teams, len(seats))), list(seats)
    for size in {len(side) for side in sides}:
        first, *rest = [side for side in sides if len(side) == size]
        for new, old in zip((first, *rest), (*rest, [*first[1:], first[0]]), strict=True):
            for seat, origin in zip(new, old, strict=True):
                moved[seat] = seats[origin]
    return moved
