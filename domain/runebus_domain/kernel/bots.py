"""Asks a bot for its move, showing it no more than its seat may see."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from runebus_contracts.messages import Command
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame, Bot, BotTurn
from runebus_domain.kernel.imagined import can_imagine
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.moves import game_moves, templates
from runebus_domain.kernel.search import STRENGTHS, search
from runebus_domain.kernel.template import Template


def random_bot(turn: BotTurn[Any]) -> Command:
    choices: list[Command | Template] = [*turn.moves, *turn.templates]
    choice = turn.dice.pick(choices, "move")
    return choice.fill_at_random(turn.dice) if isinstance(choice, Template) else choice


def bots_of(game: AnyGame) -> dict[str, Bot]:
    """The game's bots by name, its default first."""
    bots = dict(game.bots)
    for name, simulations in STRENGTHS.items() if can_imagine(game) else ():
        bots.setdefault(name, partial(search, game, simulations))
    bots.setdefault("random", random_bot)
    return bots


def bot_seated_as(game: AnyGame, actor: str) -> str | None:
    """The game's bot that an actor such as `bot.random.1` or `bot.random` stands for."""
    found = re.fullmatch(r"bot\.(.+?)(?:\.[0-9]+)?", actor)
    return found[1] if found and found[1] in bots_of(game) else None


def bot_move(
    bot: Bot,
    game: AnyGame,
    match: Match,
    seat: int,
    content: Any,
    dice: Dice,
    steps: Callable[[int], Iterable[int]] = range,
) -> Command:
    offered = game_moves(game, match, seat, content), templates(game, match, seat, content)
    view, seats = game.view(match.state, seat), len(match.created.seats)
    return bot(BotTurn(seat, view, *offered, content, dice, seats, steps))
