"""The events that end a match. They announce only what its stakes can pay."""

from collections.abc import Collection, Sequence

from runebus_contracts.match import (
    NO_CONTEST,
    NO_RESULT,
    MatchAbandoned,
    MatchFinished,
    MatchStakesReturned,
    MatchTimedOut,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel.game import Result
from runebus_domain.kernel.match import Match


def finish(match: Match, result: Result) -> tuple[Event, ...]:
    created, seats = match.created, len(match.created.seats)
    nothing = (0,) * seats
    payouts, loot = result.payouts or nothing, result.loot or nothing
    if not len(result.ranks) == len(payouts) == len(loot) == seats:
        raise ValueError(f"a result needs one rank, payout and loot for each of {seats} seats: {result}")
    notes: tuple[Event, ...] = ()
    if created.kernel_rules > 1:
        if not created.stake or (result.reason in NO_RESULT and payouts == nothing):
            payouts, loot = nothing, nothing
        elif sum(payouts) != created.stake * seats or min(payouts) < 0:
            notes, payouts, loot = (MatchStakesReturned(),), (created.stake,) * seats, nothing
        loot = tuple(max(runes, 0) for runes in loot)
    assert created.seed is not None
    return (*notes, MatchFinished(result.ranks, result.reason, payouts, loot, created.seed))


def no_result(match: Match, reason: str) -> tuple[Event, ...]:
    return finish(match, Result((1,) * len(match.created.seats), reason))


def turns_owed(match: Match, seat: int) -> int:
    """How many more turns the seat must play before its leaving would give a result."""
    return max(match.created.min_turns - match.attendance[seat].turns, 0)


def no_contest(match: Match, leaving: Collection[int], events: Sequence[Event]) -> tuple[Event, ...]:
    """The ending if a seat is `leaving` too early, or `events` end a match that one never came to."""
    if not match.created.min_turns:
        return ()
    late = {event.seat for event in events if isinstance(event, MatchTimedOut)}
    early = [seat for seat in leaving if turns_owed(match, seat)]
    absent = [
        seat for seat, own in enumerate(match.attendance) if not own.moves and (own.missed or seat in late)
    ]
    # To leave after playing is to lose, so it doesn't help that the opponent has missed a turn.
    if leaving and not early:
        return ()
    left = tuple(sorted({*early, *absent}))
    return (MatchAbandoned(left), *no_result(match, NO_CONTEST)) if left else ()


def given_up(match: Match, leaving: Collection[int], reason: str) -> Result:
    """For a game that has no `resign`: the other seats share first place, and all the stakes."""
    seats = range(len(match.created.seats))
    staying = [seat for seat in seats if seat not in leaving]
    ranks = tuple(len(staying) + 1 if seat in leaving else 1 for seat in seats)
    paid = staying or list(seats)
    share, rest = divmod(match.created.stake * len(seats), len(paid))
    return Result(
        ranks, reason, tuple(share + (seat in paid[:rest]) if seat in paid else 0 for seat in seats)
    )
