"""Banks of time, as in chess. A seat's clock runs while the match waits for it.

The rest of the kernel only says when a turn begins, with a deadline. This puts the banks into that deadline.
"""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from runebus_contracts.clock import Wake
from runebus_contracts.errors import Refusal
from runebus_contracts.match import Banks, MatchDeadlineSet, MatchFinished, MatchSeatTakenOver, MatchTimedOut
from runebus_domain.kernel.bank_state import BankState, Spell
from runebus_domain.kernel.decider import Decision
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match, fold_game
from runebus_domain.kernel.moves import waiting_in


def left_at(deadline: MatchDeadlineSet, at: int) -> list[int]:
    """Each seat's time in ms. It is below 0 if a move came after the end, but before the `wake` did."""
    assert deadline.banks is not None
    running, spent = deadline.banks.running, max(at - deadline.since, 0)
    return [left - spent * (seat in running) for seat, left in enumerate(deadline.banks.left)]


def due_for(deadline: MatchDeadlineSet, seat: int) -> int:
    """When the time runs out for a seat that the match waits for."""
    if (banks := deadline.banks) is None:
        return deadline.due
    own = deadline.since + banks.left[seat]
    return own if banks.turn_due is None else min(own, banks.turn_due)


def with_banks(
    game: AnyGame, match: Match, decision: Decision | Refusal, mover: int | None, content: Any, at: int
) -> Decision | Refusal:
    """The decision, ending with a new deadline if it begins a turn, or starts or stops a clock."""
    bank, seats = match.created.bank, len(match.created.seats)
    if bank is None or isinstance(decision, Refusal) or not decision.events:
        return decision
    *events, last = decision.events
    if isinstance(last, MatchFinished):
        return decision
    turn = last if isinstance(last, MatchDeadlineSet) else None
    if turn is None:
        events.append(last)
    state = fold_game(game, match.state, events)
    running = () if game.is_busy(state) else waiting_in(game, state, seats, content)

    before = match.deadline or MatchDeadlineSet(at, at, Banks((bank.seconds * 1000,) * seats, (), at))
    old = before.banks
    assert old is not None
    earned, done = _increments(match, old, decision, mover, running, has_turn_ended=turn is not None)
    taken_over = [event.seat for event in events if isinstance(event, MatchSeatTakenOver)]
    if turn is None and not earned and not taken_over and set(running) == set(old.running):
        return decision
    left = left_at(before, at)
    for seat in earned:
        left[seat] += bank.increment_seconds * (1000 if decision.undoes is None else -1000)
    for seat in taken_over:
        left[seat] = bank.seconds * 1000
    new = replace(old, left=tuple(left), running=running, done=done, same_turn=turn is None)
    new = replace(new, earned=earned if decision.undoes is None else ())
    # A turn that only makes up for an undone one repeats the deadline that stands.
    if turn is not None and turn is not match.deadline and match.created.turn_seconds is not None:
        new = replace(new, turn_due=turn.due, turn_since=at)
    return replace(decision, events=(*events, _deadline(new, at)))


def _increments(
    match: Match,
    old: Banks,
    decision: Decision,
    mover: int | None,
    running: Collection[int],
    *,
    has_turn_ended: bool,
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The seats that gain the increment, or lose it to an undo, and those that will when the turn ends."""
    done, earned = set(old.done), set[int]()
    if mover in old.running and decision.undoes is None:
        done.add(mover)
    if has_turn_ended:
        earned, done = done, set()
    elif (version := decision.undoes or decision.redoes) is not None:
        earned = set((match.bank or BankState()).earned.get(version, ()))
        done = done - earned if decision.undoes is None else done | earned
    return tuple(sorted(earned)), tuple(sorted(done.difference(running)))


def _deadline(banks: Banks, at: int) -> MatchDeadlineSet:
    due = at + min((banks.left[seat] for seat in banks.running), default=max(banks.left))
    if banks.turn_due is not None:
        due = min(due, banks.turn_due)
    # Always after the alarm that has just gone off: an aggregate is woken once for each value.
    return MatchDeadlineSet(max(due, at + 1), at, banks)


def after_outages(match: Match, wake: Wake, at: int) -> MatchDeadlineSet:
    """The deadline as of `at`, with the time that outages took given back to each clock that ran in them."""
    deadline = match.deadline
    assert deadline is not None
    banks = deadline.banks
    assert banks is not None
    left = left_at(deadline, at)
    for spell in (*(match.bank or BankState()).spells, Spell(deadline.since, at, banks.running)):
        lost = sum(max(min(end, spell.end) - max(start, spell.start), 0) for start, end in wake.outages)
        for seat in spell.seats:
            left[seat] += lost
    banks = replace(banks, left=tuple(left), checked=at, earned=(), same_turn=True)
    if banks.turn_due is not None:
        lost = Wake(banks.turn_due, wake.outages).time_lost(banks.turn_since)
        banks = replace(banks, turn_due=banks.turn_due + lost, turn_since=at)
    return _deadline(banks, at)


def out_of_time(banks: Banks) -> list[MatchTimedOut]:
    """The forfeits of those whose time ended first."""
    least = min((banks.left[seat] for seat in banks.running), default=1)
    return [MatchTimedOut(seat, forfeits=True) for seat in banks.running if banks.left[seat] == least <= 0]
