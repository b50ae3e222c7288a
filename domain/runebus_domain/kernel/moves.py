"""What a seat's command does to a match in play, and which commands it may send."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import (
    ABORTED,
    SEAT_COMMANDS,
    MatchAborted,
    MatchDeadlineSet,
    MatchFinished,
    Redo,
    Resign,
    SeatResigned,
    Undo,
)
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import undo
from runebus_domain.kernel.decider import Decision
from runebus_domain.kernel.game import AnyGame, Result, Turn
from runebus_domain.kernel.match import Match, fold_game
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
        decide = undo.decide_undo if kind is Undo else undo.decide_redo
        return decide(match.history, seat, game.undo)
    turn = Turn(seat, content, match.dice)
    if kind is Resign:
        if game.resign is not None and isinstance(refusal := game.resign(match.state, turn), Refusal):
            return refusal
        return give_up(game, match, [seat], [SeatResigned(seat)], "resignation", content, at)
    events = game.decide(match.state, command, turn)
    return events if type(events) is Refusal else conclude(game, match, events, content, at)


def decide_abort(match: Match, by: str, reason: str) -> Decision | Refusal:
    """It asks nothing of the game, so it works on a match that the game's rules have jammed."""
    if match.finished is not None:
        return Refusal(Code.MATCH_FINISHED, "the match is over; a finished match can be voided")
    return Decision(
        (MatchAborted(by, reason), finish(match, Result((1,) * len(match.created.seats), ABORTED)))
    )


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
    count = len(match.created.seats)
    if game.resign is None or len(seats) == count:
        ranks = tuple(count - len(seats) + 1 if seat in seats else 1 for seat in range(count))
        return Decision((*cause, finish(match, Result(ranks, reason))))
    events, state = list(cause), match.state
    for seat in seats:
        outcome = game.resign(state, Turn(seat, content, match.dice))
        if not isinstance(outcome, Refusal):
            events += outcome
            state = fold_game(game, state, outcome)
        if (result := game.result(state)) is not None:
            return Decision((*events, finish(match, replace(result, reason=reason))))
    # A deadline that has gone off must be replaced, even if the same seats are still to move.
    return conclude(game, match, events, content, at, new_turn=not isinstance(cause[0], SeatResigned))


def conclude(
    game: AnyGame, match: Match, events: Sequence[Event], content: Any, at: int, *, new_turn: bool = False
) -> Decision:
    """The events, then `match_finished` if they end the match, or a deadline if they begin a timed turn."""
    state = fold_game(game, match.state, events)
    if (result := game.result(state)) is not None:
        return Decision((*events, finish(match, result)))
    if (seconds := match.created.turn_seconds) is None:
        return Decision(events)
    seats = len(match.created.seats)
    if (
        new_turn
        or game.is_busy(match.state)
        or turn_of(game, state, seats, content) != turn_of(game, match.state, seats, content)
    ):
        return Decision((*events, MatchDeadlineSet(at + seconds * 1000, at)))
    return Decision(events)


def finish(match: Match, result: Result) -> MatchFinished:
    seats = len(match.created.seats)
    payouts, loot = result.payouts or (0,) * seats, result.loot or (0,) * seats
    if not len(result.ranks) == len(payouts) == len(loot) == seats:
        raise ValueError(f"a result needs one rank, payout and loot for each of {seats} seats: {result}")
    assert match.created.seed is not None
    return MatchFinished(result.ranks, result.reason, payouts, loot, match.created.seed)


def _is_open(game: AnyGame, match: Match) -> bool:
    return match.finished is None and not game.is_busy(match.state)


def game_moves(game: AnyGame, match: Match, seat: int, content: Any) -> list[Command]:
    return list(game.legal_moves(match.state, seat, content)) if _is_open(game, match) else []


def templates(game: AnyGame, match: Match, seat: int, content: Any) -> list[Template]:
    return list(game.templates(match.state, seat, content)) if _is_open(game, match) else []


def legal_moves(game: AnyGame, match: Match, seat: int, content: Any) -> list[Command]:
    """The game's listed moves, then whichever of undo, redo and resign would be accepted."""
    moves = game_moves(game, match, seat, content)
    for command_type in SEAT_COMMANDS:
        if isinstance(decide_move(game, match, command_type(), seat, content, 0), Decision):
            moves.append(command_type())
    return moves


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
