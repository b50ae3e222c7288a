"""One round of a queue. The oldest ticket chooses first, and takes the nearest that its window reaches."""

from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice, product, takewhile

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts.matchmaking_tickets import Ticket
from runebus_domain.matchmaking.lobby.packing import fill
from runebus_domain.matchmaking.lobby.waiting import Waiting, arena_in, place_by_skill, player_in, skill_key
from runebus_domain.matchmaking.terms import QueueTerms

# A longer queue takes several rounds, one straight after another, so that no record or pause grows with it.
MAX_TABLES = 500
MAX_SEATED = 2_000
# A table for teams takes longer to fill and to balance.
MAX_SEATED_IN_TEAMS = 500
# How far a ticket looks on each side, in each arena, past those whom it may not meet.
MAX_NEIGHBOURS = 64


class Round(Struct, frozen=True):
    """Each table has its oldest ticket first. Bots fill one that is short. `due` is the next round."""

    tables: list[list[Ticket]]
    due: int | None


def gap(one: Ticket, other: Ticket, terms: QueueTerms) -> int:
    return abs(one.skill.mu - other.skill.mu) + terms.arena_gap * abs(one.arena - other.arena)


def reach_time(ticket: Ticket, other: Ticket, terms: QueueTerms) -> int:
    """When the ticket's window will have widened as far as `other`."""
    beyond = max(gap(ticket, other, terms) - terms.window, 0)
    return ticket.since - (-beyond * 1000 // terms.widening_per_second)


def play_round(waiting: Waiting, seats: int, terms: QueueTerms, at: int, teams: Sequence[int] = ()) -> Round:
    most = min(MAX_TABLES, (MAX_SEATED_IN_TEAMS if teams else MAX_SEATED) // seats)
    # Without a party, any tickets will do for any teams.
    teams = (teams or range(seats)) if len(waiting.parties) else ()
    tables: list[list[Ticket]] = []
    seated: set[str] = set()
    left, unpaired = waiting, []
    for ticket in waiting.oldest_first():
        if ticket.player in seated:
            continue
        if len(tables) == most:
            return Round(tables, at)
        due, others = _prospect(ticket, left, seats, teams, terms, at)
        if due is None or due > at:
            unpaired.append(ticket)
            continue
        tables.append([ticket, *others])
        for each in tables[-1]:
            seated.add(each.player)
            # Partners are found by skill alone, so that is the only order to keep up.
            left = replace(left, by_skill=left.by_skill.remove(place_by_skill(each)))
    # Worked out afresh, so that the queue never wakes for a partner who has gone since.
    rest = [ticket for ticket in unpaired if ticket.player not in seated]
    times = [_prospect(ticket, left, seats, teams, terms, at)[0] for ticket in rest]
    players = [member for ticket in rest for member in waiting.members(ticket)] if teams else rest
    if len(players) >= seats:
        times += [ticket.avoid_until for ticket in players if ticket.avoid_until > at]
    return Round(tables, min((time for time in times if time is not None), default=None))


def _prospect(
    ticket: Ticket, waiting: Waiting, seats: int, teams: Sequence[int], terms: QueueTerms, at: int
) -> tuple[int | None, list[Ticket]]:
    """When the ticket gets a table if nobody comes or goes, and with whom."""
    others = _nearest(ticket, waiting, seats - 1, terms, at)
    due = reach_time(ticket, others[-1], terms) if len(others) == seats - 1 else None
    if teams and (due is None or any(each.player in waiting.parties for each in (ticket, *others))):
        if (filled := _nearest_that_fit(ticket, waiting, teams, terms, at)) is None:
            return None, []
        others, free = filled
        due = None if free else reach_time(ticket, others[-1] if others else ticket, terms)
    if ticket.filler is None or (due is not None and due <= at):
        return due, others
    bots_due = ticket.since + terms.bot_after_seconds * 1000
    if bots_due > at:
        return min(bots_due, due or bots_due), others
    return bots_due, [each for each in others if each.filler and reach_time(ticket, each, terms) <= at]


def _nearest(ticket: Ticket, waiting: Waiting, count: int, terms: QueueTerms, at: int) -> list[Ticket]:
    """Up to `count` tickets that may all meet each other, the nearest first."""
    candidates: list[Ticket] = []
    chosen: list[Ticket] = []
    arenas = sorted(range(arena_in(waiting.by_skill.last()) + 1), key=lambda arena: abs(arena - ticket.arena))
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


def _nearest_that_fit(
    ticket: Ticket, waiting: Waiting, teams: Sequence[int], terms: QueueTerms, at: int
) -> tuple[list[Ticket], int] | None:
    """The nearest that fill the teams with no party split, and the seats that they leave free."""

    def may_meet(one: Ticket, other: Ticket) -> bool:
        return all(_may_meet(*pair, at) for pair in product(waiting.members(one), waiting.members(other)))

    arenas = range(arena_in(waiting.by_skill.last()) + 1)
    sides = (side for arena in arenas for side in _sides(ticket, waiting, arena))
    nearest = merge(*sides, key=lambda other: (gap(ticket, other, terms), other.since))
    candidates = (other for other in nearest if may_meet(ticket, other))
    return fill(teams, ticket, candidates, lambda each: len(waiting.members(each)), may_meet)


def _neighbours(ticket: Ticket, waiting: Waiting, arena: int, count: int, at: int) -> Iterator[Ticket]:
    for others in _sides(ticket, waiting, arena):
        # At a larger table, some of these may be barred from meeting each other.
        yield from islice((other for other in others if _may_meet(ticket, other, at)), count * count)


def _sides(ticket: Ticket, waiting: Waiting, arena: int) -> Iterator[Iterator[Ticket]]:
    """An arena's tickets from this one's skill upwards, and downwards."""
    # Starting before all tickets of equal skill finds the oldest of them first.
    start = skill_key(arena, ticket.skill.mu)
    for side in (waiting.by_skill.above(start), waiting.by_skill.below(start)):
        keys = islice(takewhile(lambda key: arena_in(key) == arena, side), MAX_NEIGHBOURS)
        yield (waiting.tickets[player_in(key)] for key in keys)


def _may_meet(one: Ticket, other: Ticket, at: int) -> bool:
    return not (
        one.player == other.player
        or (at < one.avoid_until and other.player in one.avoid)
        or (at < other.avoid_until and one.player in other.avoid)
    )
