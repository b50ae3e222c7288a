"""Answers to a player's questions: why not this move, which move, and why the match ended so."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import MoveCaution
from runebus_contracts.match import ABORTED, AGREEMENT, NO_CONTEST, SEAT_COMMANDS, MatchCreated, outcomes_of
from runebus_contracts.messages import Command, type_name
from runebus_domain.kernel import moves
from runebus_domain.kernel.bots import bot_move, bots_of
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.imagined import can_imagine, guess_state
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.narration import is_staked
from runebus_domain.kernel.teaching import Caution

_NO_MOVE = Refusal(Code.NOT_YOUR_TURN, "you have no move to make just now")


def why_not(game: AnyGame, match: Match, seat: int, move: Command, content: Any) -> Refusal | None:
    """The refusal that sending the move would get. What it would do is never told, nor are the dice asked."""
    if move in moves.game_moves(game, match, seat, content):
        return None
    is_games_own = type(move) not in SEAT_COMMANDS
    if is_games_own and not (can_imagine(game) or game.teaching.refusals_keep_secrets):
        return _without_asking_the_game(game, match, seat, move, content)
    if is_games_own and game.guess is not None:
        view = game.view(match.state, seat)
        match = replace(match, state=guess_state(game, view, seat, Dice("why not"), content))
    without_seed = replace(match, created=replace(match.created, seed="why not"))
    decision = moves.decide_move(game, without_seed, move, seat, content, 0)
    return decision if isinstance(decision, Refusal) else None


def _without_asking_the_game(
    game: AnyGame, match: Match, seat: int, move: Command, content: Any
) -> Refusal | None:
    """Trying moves on the true state for nothing would let a seat search for its secrets."""
    if seat not in moves.waiting_seats(game, match, content):
        return _NO_MOVE
    if any(type(each.command) is type(move) for each in moves.templates(game, match, seat, content)):
        return None
    return Refusal(Code.BAD_COMMAND, "that move isn't on offer just now")


def cautions(game: AnyGame, view: Any, seat: int, content: Any) -> tuple[MoveCaution, ...]:
    found = game.teaching.cautions(view, seat, content) if game.teaching.cautions else ()
    return tuple(map(_as_sent, found))


def _as_sent(caution: Caution) -> MoveCaution:
    move = caution.move
    return MoveCaution({"type": type_name(move)} if isinstance(move, type) else move, caution.text)


def labels(game: AnyGame, match: Match, view: Any, content: Any) -> tuple[str | None, ...]:
    label = game.teaching.label
    return tuple([label(view, seat, content) for seat in range(len(match.created.seats))]) if label else ()


def seats_out(game: AnyGame, match: Match) -> tuple[int, ...]:
    return tuple([seat for seat in range(len(match.created.seats)) if game.is_out(match.state, seat)])


def check_beginner_bot(game: AnyGame) -> Refusal | None:
    if (bot := game.teaching.beginner_bot) in (bots := bots_of(game)):
        return None
    return Refusal(
        Code.BAD_SEATS, f"{game.name}'s beginner_bot is {bot!r}, but its bots are {', '.join(bots)}"
    )


def allows_hints(game: AnyGame, created: MatchCreated) -> bool:
    return not (created.rated or is_staked(game, created))


def why_no_hint(game: AnyGame, match: Match, seat: int, content: Any) -> Refusal | None:
    if not allows_hints(game, match.created):
        return Refusal(Code.FORBIDDEN, "there are no hints in a match that is rated or played for runes")
    if match.finished is not None:
        return Refusal(Code.MATCH_FINISHED, "the match is over")
    if not (moves.game_moves(game, match, seat, content) or moves.templates(game, match, seat, content)):
        return _NO_MOVE
    return None


def hint(
    game: AnyGame, match: Match, seat: int, version: int, content: Any, steps: Callable[[int], Iterable[int]]
) -> tuple[Command, str]:
    """What the game's best bot would play from the seat's view, and that in words."""
    best = next(iter(bots_of(game).values()))
    move = bot_move(best, game, match, seat, content, Dice(f"hint {version}"), steps)
    advice = game.teaching.advice
    return move, (advice and advice(game.view(match.state, seat), seat, move, content)) or _in_words(move)


def _in_words(move: Command) -> str:
    fields: dict[str, Any] = dict(msgspec.to_builtins(move))
    name = fields.pop("type").capitalize()
    return f"{name}: {_value_in_words(fields)}".removesuffix(": ").replace("_", " ")


def _value_in_words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{name} {_value_in_words(item)}" for name, item in value.items() if item is not None
        )
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_value_in_words, value))})" if value else "none"
    return str(value)


def ending(game: AnyGame, match: Match, view: Any, content: Any) -> str | None:
    """Why the match ended, as a sentence. None while it goes on."""
    if (finished := match.finished) is None:
        return None
    losers = [seat for seat, outcome in enumerate(outcomes_of(finished)) if outcome == "loss"]
    if finished.reason == ABORTED:
        return "An operator stopped the match."
    if finished.reason == NO_CONTEST:
        return "A player left before really playing, so nobody gains or loses anything."
    if finished.reason == AGREEMENT:
        return "The players agreed to a draw."
    if finished.reason == "resignation":
        return f"{_one_of(finished.left or losers)} resigned."
    if finished.reason == "timeout":
        return f"{_one_of(finished.left or losers)} ran out of time."
    own = game.teaching.ending and game.teaching.ending(view, finished, content)
    return own or f"Decided by {finished.reason.replace('_', ' ')}."


def _one_of(seats: Sequence[int]) -> str:
    """The result doesn't say which of several losers left. The narration does."""
    return f"Seat {seats[0]}" if len(seats) == 1 else "A player"
