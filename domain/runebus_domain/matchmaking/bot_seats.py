"""Which of the server's bots is to move in a match, and its move."""

from collections.abc import Callable, Iterable
from typing import Any

from runebus_contracts.matchmaking import TicketIssued
from runebus_contracts.messages import Command
from runebus_domain.kernel import (
    AnyGame,
    Context,
    Dice,
    Match,
    bot_move,
    bots_of,
    bots_playing,
    waiting_seats,
)


def default_bot(game: AnyGame, context: Context) -> str:
    """When `audit` decides a ticket again, it may be from before the game could have `search`."""
    tickets = [event.ticket for event in context.stored if isinstance(event, TicketIssued)]
    was_random = any("random" in (each.filler, *(each.terms.bots if each.terms else ())) for each in tickets)
    return "random" if was_random and not game.bots else next(iter(bots_of(game)))


def next_bot_move(
    game: AnyGame, match: Match, version: int, content: Any, steps: Callable[[int], Iterable[int]] = range
) -> tuple[int, Command] | None:
    """The same version always gives the same move, so a bot that starts again only repeats itself."""
    bots = bots_playing(match)
    waiting = waiting_seats(game, match, content)
    # A shared history is the player's to steer: a bot would take every step, and make an undone one again.
    if game.undo.shared and any(bots[seat] is None for seat in waiting):
        return None
    for seat in waiting:
        if (name := bots[seat]) is not None:
            # Keyed by the secret seed, so that no opponent can foresee the move.
            dice = Dice(f"bots {match.created.seed} {version}")
            return seat, bot_move(bots_of(game)[name], game, match, seat, content, dice, steps)
    return None
