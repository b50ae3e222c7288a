"""The events that end a match. They announce only what its stakes can pay."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from runebus_contracts.match import (
    NO_CONTEST,
    NO_RESULT,
    MatchAbandoned,
    MatchFinished,
    MatchStakesReturned,
    MatchTimedOut,
)
from runebus_contracts.messages import Event
from runebus_domain.kernel.game import AnyGame, Result
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.teams import ranks_by_team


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
    ranks = ranks_by_team(result.ranks, created.teams)
    finished = MatchFinished(ranks, result.reason, payouts, loot, created.seed, created.teams)
    if match.left and result.reason not in NO_RESULT:
        finished = _with_leavers_last(finished, match.left, keeps_payouts=bool(notes))
    return (*notes, finished)


def _with_leavers_last(
    finished: MatchFinished, left: Collection[int], *, keeps_payouts: bool
) -> MatchFinished:
    """What a bot won for a seat goes to its partners who stayed, or with none, to the best who stayed."""
    seats = range(len(finished.ranks))
    staying, teams = [seat for seat in seats if seat not in left], finished.teams or seats
    order, best = sorted({finished.ranks[seat] for seat in staying}), min(finished.ranks)
    ranks = tuple(
        best + (len(order) if seat in left else order.index(finished.ranks[seat])) for seat in seats
    )
    payouts = list(finished.payouts)
    for leaver in () if keeps_payouts else left:
        partners = [seat for seat in staying if teams[seat] == teams[leaver]]
        heirs = partners or [seat for seat in staying if ranks[seat] == best]
        shares, payouts[leaver] = shared(payouts[leaver], heirs, len(seats)), 0
        payouts = [own + share for own, share in zip(payouts, shares, strict=True)]
    loot = tuple(0 if seat in left else finished.loot[seat] for seat in seats)
    return replace(finished, ranks=ranks, payouts=tuple(payouts), loot=loot, left=tuple(sorted(left)))


def shared(runes: int, among: Sequence[int], seats: int) -> tuple[int, ...]:
    """By seat. The first of them get what can't be split evenly."""
    share, rest = divmod(runes, len(among))
    return tuple(share + (seat in among[:rest]) if seat in among else 0 for seat in range(seats))


def no_result(match: Match, reason: str) -> tuple[Event, ...]:
    return finish(match, Result((1,) * len(match.created.seats), reason))


def turns_owed(match: Match, seat: int) -> int:
    """How many more turns the seat must play before its leaving would give a result."""
    return 0 if match.left else max(match.created.min_turns - match.attendance[seat].turns, 0)


def no_contest(match: Match, leaving: Collection[int], events: Sequence[Event]) -> tuple[Event, ...]:
    """The ending if a seat is `leaving` too early, or `events` end a match that one never came to."""
    # Whoever has left to a bot has lost, and a partner who then left early would take that back.
    if not match.created.min_turns or match.left:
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


def given_up(game: AnyGame, match: Match, leaving: Collection[int], reason: str) -> tuple[Event, ...]:
    """The ending when nobody takes the place of those `leaving`. Their teams lose, and the other teams that
    are still in share first place and all the stakes."""
    created, seats = match.created, range(len(match.created.seats))
    teams, gone = created.teams or seats, {*match.left, *leaving}
    losing = {teams[seat] for seat in leaving}
    winners = [seat for seat in seats if seat not in gone and teams[seat] not in losing]
    if created.kernel_rules > 1:
        still_in = {teams[seat] for seat in seats if not game.is_out(match.state, seat)}
        winners = [seat for seat in winners if teams[seat] in still_in] or winners
    if created.stand_in and len(gone) < len(seats):
        match = replace(match, left=tuple(gone))
        if len(set(teams)) > 1:
            winners = winners or [seat for seat in seats if seat not in gone]
    # Where all play together, a first place would be a win.
    last = 2 if len(set(teams)) == 1 and created.kernel_rules > 1 else len(winners) + 1
    ranks = tuple(1 if seat in winners else last for seat in seats)
    payouts = shared(created.stake * len(seats), winners or seats, len(seats))
    return finish(match, Result(ranks, reason, payouts))
