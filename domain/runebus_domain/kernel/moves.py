"""What a seat's command does to a match in play, and which commands it may send."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import (
    ABORTED,
    MatchAborted,
    MatchDeadlineSet,
    Redo,
    Resign,
    SeatResigned,
    Undo,
)
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import undo
from runebus_domain.kernel.decider import Decision
from runebus_domain.kernel.game import AnyGame, Turn
from runebus_domain.kernel.match import Match, fold_game
from runebus_domain.kernel.results import finish, given_up, no_contest, no_result
from runebus_domain.kernel.stand_ins import take_over
from runebus_domain.kernel.template import Template


def decide_move(
    game: AnyGame, match: Match, command: Command, seat: int, content: Any, at: int
) -> Decision | Refusal:
    if match.finished is not None:
        return Refusal(Code.MATCH_FINISHED, "the match is over; fork it to play on from an earlier step")
    if game.is_busy(match.state):
        return Refusal(Code.MATCH_BUSY, "the last move is still being played out")
    if (kind := type(command)) is Undo or kind is Redo:
        if not (match.created.undo and game.undo.reversible):
            return Refusal(Code.UNDO_DISABLED, "this match has no undo")
        if kind is Undo:
            return _decide_undo(game, match, seat, content)
        return undo.decide_redo(match.history, seat, game.undo)
    if kind is Resign:
        if refusal := _why_not_resign(game, match, seat, content):
            return refusal
        return give_up(game, match, [seat], [SeatResigned(seat)], "resignation", content, at)
    events = game.decide(match.state, command, Turn(seat, content, match.dice))
    return events if type(events) is Refusal else conclude(game, match, events, content, at)


def decide_abort(match: Match, by: str, reason: str) -> Decision | Refusal:
    """It asks nothing of the game, so it works on a match that the game's rules have jammed."""
    if match.finished is not None:
        return Refusal(Code.MATCH_FINISHED, "the match is over; a finished match can be voided")
    return Decision((MatchAborted(by, reason), *no_result(match, ABORTED)))


def give_up(
    game: AnyGame,
    match: Match,
    seats: Sequence[int],
    cause: Sequence[Event],
    reason: str,
    content: Any,
    at: int,
) -> Decision:
    """`seats` leave the match, by choice or by forfeit. `cause` has the kernel's events that say so."""
    if ending := no_contest(match, seats, cause):
        return Decision((*cause, *ending))
    if taken := take_over(match, seats):
        # The bot gets a whole turn, however little of it the player has left.
        is_to_move = not set(seats).isdisjoint(waiting_seats(game, match, content))
        return conclude(game, match, (*cause, *taken), content, at, new_turn=is_to_move)
    if game.resign is None or match.created.stand_in or len(seats) == len(match.created.seats):
        return Decision((*cause, *given_up(game, match, seats, reason)))
    events, state = list(cause), match.state
    for seat in seats:
        outcome = game.resign(state, Turn(seat, content, match.dice))
        if not isinstance(outcome, Refusal):
            events += (following := list(outcome))
            state = fold_game(game, state, following)
        elif match.created.kernel_rules > 1:
            # The match would wait for ever for a seat that the game won't let go.
            return Decision((*events, *given_up(game, match, seats, reason)))
        if (result := game.result(state)) is not None:
            return Decision((*events, *finish(match, replace(result, reason=reason))))
    # A deadline that has gone off must be replaced, even if the same seats are still to move.
    return conclude(game, match, events, content, at, new_turn=not isinstance(cause[0], SeatResigned))


def conclude(
    game: AnyGame, match: Match, events: Sequence[Event], content: Any, at: int, *, new_turn: bool = False
) -> Decision:
    """The events, then `match_finished` if they end the match, or a deadline if they begin a timed turn."""
    state = fold_game(game, match.state, events)
    if (result := game.result(state)) is not None:
        return Decision((*events, *(no_contest(match, (), events) or finish(match, result))))
    if (seconds := match.created.turn_seconds) is None and match.created.bank is None:
        return Decision(events)
    seats = len(match.created.seats)
    if (
        new_turn
        or game.is_busy(match.state)
        or turn_of(game, state, seats, content) != turn_of(game, match.state, seats, content)
    ):
        # The deadline that stands is repeated, because the history counts turns by their deadlines.
        standing = match.deadline if _repeats_turn(game, match, state, events, content) else None
        return Decision((*events, standing or MatchDeadlineSet(at + (seconds or 0) * 1000, at)))
    return Decision(events)


def _repeats_turn(game: AnyGame, match: Match, state: Any, events: Sequence[Event], content: Any) -> bool:
    """Whether a move only makes up for a turn that was undone, and so earns no more time."""
    return (
        match.created.kernel_rules > 1
        and match.history.turns_back > 0
        and undo.is_reversible(events, game.undo)
        and not _hands_over(game, match, match.state, state, content)
    )


def _hands_over(game: AnyGame, match: Match, before: Any, after: Any, content: Any) -> bool:
    """Whether the match waits for a seat `after` that it didn't wait for `before`."""
    seats = len(match.created.seats)
    return not set(waiting_in(game, after, seats, content)) <= set(waiting_in(game, before, seats, content))


def _decide_undo(game: AnyGame, match: Match, seat: int, content: Any) -> Decision | Refusal:
    decision = undo.decide_undo(match.history, seat, game.undo)
    if (
        isinstance(decision, Decision)
        and match.created.kernel_rules > 1
        and (match.history.done[-1].began_turn or match.created.bank is not None)
    ):
        # Making the move again would either renew the deadline, or leave the other seat no time.
        before = fold_game(game, match.state, decision.events)
        if _hands_over(game, match, before, match.state, content):
            return Refusal(Code.NOTHING_TO_UNDO, "the move has started another seat's clock")
    return decision


def _is_open(game: AnyGame, match: Match) -> bool:
    return match.finished is None and not game.is_busy(match.state)


def game_moves(game: AnyGame, match: Match, seat: int, content: Any) -> list[Command]:
    return list(game.legal_moves(match.state, seat, content)) if _is_open(game, match) else []


def templates(game: AnyGame, match: Match, seat: int, content: Any) -> list[Template]:
    return list(game.templates(match.state, seat, content)) if _is_open(game, match) else []


def legal_moves(game: AnyGame, match: Match, seat: int, content: Any) -> list[Command]:
    """The game's listed moves, then whichever of undo, redo and resign would be accepted."""
    return game_moves(game, match, seat, content) + kernel_moves(game, match, seat, content)


def kernel_moves(game: AnyGame, match: Match, seat: int, content: Any) -> list[Command]:
    if not _is_open(game, match):
        return []
    moves: list[Command] = []
    for take_back, past in ((Undo, match.history.done), (Redo, match.history.undone)):
        if past and type(decide_move(game, match, take_back(), seat, content, 0)) is Decision:
            moves.append(take_back())
    return moves if _why_not_resign(game, match, seat, content) else [*moves, Resign()]


def _why_not_resign(game: AnyGame, match: Match, seat: int, content: Any) -> Refusal | None:
    if game.resign is None and match.created.kernel_rules > 1 and game.is_out(match.state, seat):
        # It has nothing left to lose, and would end the match for those who have.
        return Refusal(Code.NOT_YOUR_TURN, "you are out of this match already")
    outcome = game.resign and game.resign(match.state, Turn(seat, content, match.dice))
    return outcome if isinstance(outcome, Refusal) else None


def waiting_seats(game: AnyGame, match: Match, content: Any) -> tuple[int, ...]:
    return waiting_in(game, match.state, len(match.created.seats), content) if _is_open(game, match) else ()


def waiting_in(game: AnyGame, state: Any, seats: int, content: Any) -> tuple[int, ...]:
    if game.waiting is not None:
        return tuple(game.waiting(state))
    return tuple(
        seat
        for seat in range(seats)
        if [*game.legal_moves(state, seat, content), *game.templates(state, seat, content)]
    )


def turn_of(game: AnyGame, state: Any, seats: int, content: Any) -> object:
    return waiting_in(game, state, seats, content) if game.turn is None else game.turn(state)
