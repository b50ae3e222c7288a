"""The laws of teams and results. They read the game's own result, before the kernel has mended it."""

from collections.abc import Mapping
from typing import Any

from runebus.matches.table import Table
from runebus.testing.faults import Fault, Law, shown
from runebus_contracts.errors import Refusal
from runebus_contracts.match import NO_RESULT
from runebus_domain.kernel.advice import check_beginner_bot
from runebus_domain.kernel.game import AnyGame, Result
from runebus_domain.kernel.opening import check_stand_in, read_options
from runebus_domain.kernel.teams import seats_by_team, teams_of


def check_seating(game: AnyGame, seats: int) -> None:
    for outcome in (teams_of(game, seats), check_stand_in(game), check_beginner_bot(game)):
        if isinstance(outcome, Refusal):
            raise Fault(Law.TEAMS, outcome.message)


def stake_in(game: AnyGame, setup: Mapping[str, Any] | None) -> int | None:
    """What each seat puts in, unless the game has no stakes or the setup leaves the amount to it."""
    return getattr(read_options(game, setup), "stake", None) if game.stakes else None


def check_result(table: Table, setup: Mapping[str, Any] | None) -> None:
    if table.finished is None or (result := table.game.result(table.state)) is None:
        return
    for seats in seats_by_team(table.match.created.teams, len(table.seats)):
        if others := [seat for seat in seats if result.ranks[seat] != result.ranks[seats[0]]]:
            raise Fault(
                Law.TEAMS,
                f"seats {seats[0]} and {others[0]} are on one team, but the ranks are {shown(result.ranks)}. "
                "Give every seat of a team the same rank",
            )
    if (stake := stake_in(table.game, setup)) is not None:
        _check_payouts(result, stake, len(table.seats))


def _check_payouts(result: Result, stake: int, seats: int) -> None:
    payouts = shown(result.payouts)
    if result.reason in NO_RESULT and not any(result.payouts):
        return
    if (paid := sum(result.payouts)) != stake * seats:
        staked = f"{seats} stakes of {stake:,} make {stake * seats:,}"
        raise Fault(Law.PAYOUTS, f"the payouts {payouts} add up to {paid:,}, but {staked}")
    if min(result.payouts, default=0) < 0:
        raise Fault(
            Law.PAYOUTS, f"the payouts {payouts} take more from a seat than its stake; the least is 0"
        )
