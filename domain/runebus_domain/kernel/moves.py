"""What a seat's command does to a match in play, and which commands it may send."""

from collections.abc import Sequence
from typing import Any

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import SEAT_COMMANDS, MatchFinished, Redo, Resign, SeatResigned, Undo
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import undo
from runebus_domain.kernel.decider import Decision
from runebus_domain.kernel.game import AnyGame, Result, Turn
from runebus_domain.kernel.match import Match, fold_game


def decide_move(game: AnyGame, match: Match, command: Command, seat: int, content: Any) -> Decision | Refusal:
    if match.finished is not None:
        return Refusal(Code.MATCH_FINISHED, "the match is over; fork it to play on from an earlier step")
    if isinstance(command, Undo | Redo):
        if not (match.created.undo and game.undo.reversible):
            return Refusal(Code.UNDO_DISABLED, "this match has no undo")
        decide = undo.decide_undo if isinstance(command, Undo) else undo.decide_redo
        return decide(match.history, seat, game.undo)
    turn = Turn(seat, content, match.dice)
    if isinstance(command, Resign):
        return _resign(game, match, turn)
    events = game.decide(match.state, command, turn)
    return events if isinstance(events, Refusal) else conclude(game, match, events)


def _resign(game: AnyGame, match: Match, turn: Turn[Any]) -> Decision | Refusal:
    resigned = SeatResigned(turn.seat)
    if game.resign is None:
        seats = len(match.created.seats)
        ranks = tuple(seats if seat == turn.seat else 1 for seat in range(seats))
        return Decision((resigned, _finish(match, Result(ranks, "resignation"))))
    events = game.resign(match.state, turn)
    return events if isinstance(events, Refusal) else conclude(game, match, (resigned, *events))


def conclude(game: AnyGame, match: Match, events: Sequence[Event]) -> Decision:
    """The events, and `match_finished` after them if they end the match."""
    result = game.result(fold_game(game, match.state, events))
    return Decision(events if result is None else (*events, _finish(match, result)))


def _finish(match: Match, result: Result) -> MatchFinished:
    seats = len(match.created.seats)
    payouts = result.payouts or (0,) * seats
    if len(result.ranks) != seats or len(payouts) != seats:
        raise ValueError(f"a result needs one rank and one payout for each of {seats} seats: {result}")
    assert match.created.seed is not None
    return MatchFinished(result.ranks, result.reason, payouts, match.created.seed)


def game_moves(game: AnyGame, match: Match, seat: int, content: Any) -> list[Command]:
    return [] if match.finished else list(game.legal_moves(match.state, seat, content))


def legal_moves(game: AnyGame, match: Match, seat: int, content: Any) -> list[Command]:
    """The game's legal moves, then whichever of undo, redo and resign would be accepted."""
    moves = game_moves(game, match, seat, content)
    for command_type in SEAT_COMMANDS:
        if isinstance(decide_move(game, match, command_type(), seat, content), Decision):
            moves.append(command_type())
    return moves


def waiting_seats(game: AnyGame, match: Match, content: Any) -> tuple[int, ...]:
    if match.finished is not None:
        return ()
    if game.waiting is not None:
        return tuple(game.waiting(match.state))
    return tuple(seat for seat in range(len(match.created.seats)) if game_moves(game, match, seat, content))
