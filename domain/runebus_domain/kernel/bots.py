"""Asks a bot for its move, showing it no more than its seat may see."""

from typing import Any

from runebus_contracts.messages import Command
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame, Bot, BotTurn
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.moves import game_moves, templates
from runebus_domain.kernel.template import Template


def random_bot(turn: BotTurn[Any]) -> Command:
    choices: list[Command | Template] = [*turn.moves, *turn.templates]
    choice = turn.dice.pick(choices, "move")
    return choice.fill_at_random(turn.dice) if isinstance(choice, Template) else choice


def bots_of(game: AnyGame) -> dict[str, Bot]:
    """The game's bots by name, its default first."""
    return {**game.bots, "random": game.bots.get("random", random_bot)}


def bot_move(bot: Bot, game: AnyGame, match: Match, seat: int, content: Any, dice: Dice) -> Command:
    moves = game_moves(game, match, seat, content)
    return bot(
        BotTurn(
            seat, game.view(match.state, seat), moves, templates(game, match, seat, content), content, dice
        )
    )
