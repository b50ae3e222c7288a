"""One round of a queue. The oldest ticket chooses first, and takes the nearest that its window reaches."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts.matchmaking_tickets import Ticket
from runebus_domain.matchmaking.lobby.nearest import PartySearch, gap, nearest
from runebus_domain.matchmaking.lobby.waiting import Waiting, place_by_skill
from runebus_domain.matchmaking.terms import QueueTerms

# A longer queue takes several rounds, one straight after another, so that no record or pause grows with it.
MAX_TABLES = 500
MAX_SEATED = 2_000
# A table for teams takes longer to fill and to balance.
MAX_SEATED_IN_TEAMS = 500
# Where parties wait, a round ends after this many tickets that need only a wider window. Many parties may be
# short of the same few single players, and the oldest get those anyway.
MAX_WIDENING = 32


class Round(Struct, frozen=True):
    """Each table has its oldest ticket first. Bots fill one that is short. `due` is the next round.

    Those `kept_apart` can get no table, and have met somebody who waits here too often today.
    """

    tables: list[list[Ticket]]
    due: int | None
    kept_apart: Sequence[Ticket] = ()


def reach_time(ticket: Ticket, other: Ticket, terms: QueueTerms) -> int:
    """When the ticket's window will have widened as far as `other`."""
    beyond = max(gap(ticket, other, terms) - terms.window, 0)
    return ticket.since - (-beyond * 1000 // terms.widening_per_second)


def play_round(waiting: Waiting, seats: int, terms: QueueTerms, at: int, teams: Sequence[int] = ()) -> Round:
    most = min(MAX_TABLES, (MAX_SEATED_IN_TEAMS if teams else MAX_SEATED) // seats)
    # Without a party, any tickets will do for any teams.
    search = PartySearch(waiting, teams or range(seats)) if len(waiting.parties) else None
    tables: list[list[Ticket]] = []
    seated: set[str] = set()
    left, unpaired, widening = waiting, [], 0
    for ticket in waiting.oldest_first():
        if ticket.player in seated:
            continue
        if len(tables) == most:
            return Round(tables, at)
        due, others = _prospect(ticket, left, seats, search, terms, at)
        if due is None or due > at:
            unpaired.append(ticket)
            if search and due is not None and (widening := widening + 1) == MAX_WIDENING:
                break
            continue
        tables.append([ticket, *others])
        for each in tables[-1]:
            seated.add(each.player)
            # Partners are found by skill alone, so that is the only order to keep up.
            place = place_by_skill(each, search.take(each) if search else 1)
            left = replace(left, by_skill=left.by_skill.remove(place))
    if widening == MAX_WIDENING and tables:
        return Round(tables, at)
    # Worked out afresh, so that the queue never wakes for a partner who has gone since.
    rest = [ticket for ticket in unpaired if ticket.player not in seated]
    times = [_prospect(ticket, left, seats, search, terms, at)[0] for ticket in rest]
    players = [member for ticket in rest for member in waiting.members(ticket)] if search else rest
    kept_apart: list[Ticket] = []
    if len(players) >= seats and (avoiding := [ticket for ticket in players if ticket.avoid_until > at]):
        here = {ticket.player for ticket in players}
        stuck = [ticket for ticket, time in zip(rest, times, strict=True) if time is None]
        kept_apart = [
            member
            for ticket in stuck
            for member in waiting.members(ticket)
            if member.avoid_until > at and not here.isdisjoint(member.avoid)
        ]
        times += [ticket.avoid_until for ticket in avoiding]
    return Round(tables, min((time for time in times if time is not None), default=None), kept_apart)


def _prospect(
    ticket: Ticket, waiting: Waiting, seats: int, search: PartySearch | None, terms: QueueTerms, at: int
) -> tuple[int | None, list[Ticket]]:
    """When the ticket gets a table if nobody comes or goes, and with whom."""
    if search is None:
        others = nearest(ticket, waiting, seats - 1, terms, at)
        due = reach_time(ticket, others[-1], terms) if len(others) == seats - 1 else None
    elif filled := search.nearest(ticket, waiting, terms, at):
        others, free = filled
        due = None if free else reach_time(ticket, others[-1] if others else ticket, terms)
    else:
        return None, []
    if ticket.filler is None or (due is not None and due <= at):
        return due, others
    bots_due = ticket.since + terms.bot_after_seconds * 1000
    if bots_due > at:
        return min(bots_due, due or bots_due), others
    return bots_due, [each for each in others if each.filler and reach_time(ticket, each, terms) <= at]
