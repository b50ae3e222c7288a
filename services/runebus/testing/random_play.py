"""Seeded random play that takes detours."""

import random
from collections.abc import Iterator

from runebus.matches.scenario import Play, Step, TimeOut
from runebus.testing.checked_match import CheckedMatch, as_faults
from runebus.testing.faults import Fault, Law, shown
from runebus.testing.legality import offered
from runebus_contracts.match import Redo, Resign, Undo
from runebus_contracts.messages import Command, type_name
from runebus_domain.kernel.dice import Dice


def play_randomly(trial: CheckedMatch, max_steps: int) -> bool:
    """Play on to the end. False if that takes more than `max_steps`."""
    player = _RandomPlayer(trial)
    for _ in range(max_steps):
        if trial.table.finished:
            break
        for step in player.extra_steps():
            trial.step(step)
        if not trial.table.finished:
            with as_faults():
                move, source = player.move()
            if not trial.step(move):
                raise Fault(Law.LEGAL_MOVES, f"{shown(move.command)}, from {source}, is refused", [move])
    return trial.table.finished is not None


class _RandomPlayer:
    """Each match has habits of its own, which reaches more than even odds do: a move that ends the match at
    once is rare in some, and some are played mostly by the game's bots."""

    def __init__(self, trial: CheckedMatch) -> None:
        self._trial = trial
        self._chance = chance = random.Random(f"wander {trial.start.seed}")
        game = trial.table.game
        self._weights = {type_name(command): chance.choice((1, 3, 12)) for command in game.commands}
        self._bot = chance.choice(list(game.bots)) if game.bots and chance.random() < 0.5 else None
        self._resigns = chance.choice((0, 0, 0, 0.03))

    def extra_steps(self) -> Iterator[Step]:
        """Steps that may well be refused."""
        chance, table = self._chance, self._trial.table
        if table.match.history.done and chance.random() < 0.12:
            seat, depth = table.match.history.done[-1].seat, chance.randint(1, 3)
            yield from [Play.of(seat, Undo())] * depth
            yield from [Play.of(seat, Redo())] * chance.randint(0, depth)
        if table.match.deadline and chance.random() < (0.1 if table.game.timeout else 0.02):
            yield TimeOut()
        if chance.random() < self._resigns:
            yield Play.of(chance.choice(table.seats), Resign())

    def move(self) -> tuple[Play, str]:
        chance, table = self._chance, self._trial.table
        seat = chance.choice(table.waiting)
        if self._bot is not None and chance.random() < 0.8:
            return Play.of(seat, table.bot_move(seat, self._bot)), f"the bot {self._bot!r}"
        dice = Dice(str(chance.random()))
        # A seat may have moves while the match waits for others.
        other = chance.choice(table.seats)
        if chance.random() < 0.2 and offered(table, other, dice):
            seat = other
        by_type: dict[str, list[Command]] = {}
        for command in offered(table, seat, dice):
            by_type.setdefault(type_name(command), []).append(command)
        (name,) = chance.choices(list(by_type), [self._weights[name] for name in by_type])
        return Play.of(seat, chance.choice(by_type[name])), "the legal moves"
