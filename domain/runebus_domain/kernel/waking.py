"""What a match does by itself: it goes on with a long move, or it acts for a seat whose time has run out."""

from typing import Any

from msgspec.structs import replace

from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import MatchDeadlineSet, MatchTimedOut
from runebus_contracts.messages import Event
from runebus_domain.kernel.banks import after_outages, out_of_time, with_banks
from runebus_domain.kernel.decider import Decision
from runebus_domain.kernel.game import AnyGame, Turn
from runebus_domain.kernel.match import Match, fold_game
from runebus_domain.kernel.moves import conclude, give_up, turn_of, waiting_in

# The alarm of a match that is in the middle of a long move.
AT_ONCE = 0
TIMEOUTS_TO_FORFEIT = 3


def alarm_of(game: AnyGame, match: Match) -> int | None:
    if match.finished is not None:
        return None
    if game.carry_on is not None and game.is_busy(match.state):
        return AT_ONCE
    return None if match.deadline is None else match.deadline.due


def decide_wake(game: AnyGame, match: Match, wake: Wake, content: Any, at: int) -> Decision | Refusal:
    if wake.due != alarm_of(game, match):
        return Refusal(Code.STALE_ALARM, "a move came first, or the match is over")
    if wake.due == AT_ONCE:
        assert game.carry_on is not None
        decision = conclude(game, match, game.carry_on(match.state, content, match.dice), content, at)
        return with_banks(game, match, decision, None, content, at)
    if match.created.bank is not None:
        return _check_banks(game, match, wake, content, at)
    deadline = match.deadline
    assert deadline is not None
    if lost := wake.time_lost(deadline.since):
        return Decision([MatchDeadlineSet(deadline.due + lost, at)])
    return _time_out(game, match, content, at)


def _check_banks(game: AnyGame, match: Match, wake: Wake, content: Any, at: int) -> Decision | Refusal:
    """A seat whose bank is empty forfeits at once. A turn's own limit works as it does without banks."""
    deadline = after_outages(match, wake, at)
    match, banks = replace(match, deadline=deadline), deadline.banks
    assert banks is not None
    if forfeits := out_of_time(banks):
        decision = give_up(game, match, [each.seat for each in forfeits], forfeits, "timeout", content, at)
    elif banks.turn_due is not None and banks.turn_due <= at:
        decision = _time_out(game, match, content, at)
    else:
        return Decision([deadline])
    return with_banks(game, match, decision, None, content, at)


def _time_out(game: AnyGame, match: Match, content: Any, at: int) -> Decision:
    """Each seat that is late gets its timeout move, for as long as the turn lasts."""
    seats, state = len(match.created.seats), match.state
    turn = turn_of(game, state, seats, content)
    late = waiting_in(game, state, seats, content)
    events: list[Event] = []
    forfeits = [
        seat
        for seat in late
        if game.timeout is None or match.attendance[seat].missed + 1 >= TIMEOUTS_TO_FORFEIT
    ]
    if forfeits:
        events += [MatchTimedOut(seat, forfeits=True) for seat in forfeits]
        return give_up(game, match, forfeits, events, "timeout", content, at)
    assert game.timeout is not None
    for seat in late:
        outcome = game.decide(state, game.timeout(state, seat, content), Turn(seat, content, match.dice))
        if isinstance(outcome, Refusal):
            raise ValueError(f"{game.name}'s timeout move was refused: {outcome.message}")
        events += [MatchTimedOut(seat, forfeits=False), *outcome]
        state = fold_game(game, state, outcome)
        has_moved_on = game.turn is not None and turn_of(game, state, seats, content) != turn
        if has_moved_on or game.is_busy(state) or game.result(state) is not None:
            break
    return conclude(game, match, events, content, at, new_turn=True)
