"""Which of the server's bots is to move in a match, and its move."""

from typing import Any

from runebus_contracts.messages import Command
from runebus_domain.kernel import AnyGame, Dice, Match, bot_move, bots_of, waiting_seats


def next_bot_move(game: AnyGame, match: Match, version: int, content: Any) -> tuple[int, Command] | None:
    """The same version always gives the same move, so a bot that starts again only repeats itself."""
    bots = match.created.bots
    waiting = waiting_seats(game, match, content)
    # A shared history is the player's to steer: a bot would take every step, and make an undone one again.
    if game.undo.shared and any(bots[seat] is None for seat in waiting):
        return None
    for seat in waiting:
        if (name := bots[seat]) is not None:
            # Keyed by the secret seed, so that no opponent can foresee the move.
            dice = Dice(f"bots {match.created.seed} {version}")
            return seat, bot_move(bots_of(game)[name], game, match, seat, content, dice)
    return None
