"""Seeded matches that wander through every kind of command. As a script, it prints their digest."""

import hashlib
import random

import msgspec

from runebus.testing import Table
from runebus_contracts.match import Redo, Resign, Undo
from runebus_domain.games.elementar import GAME
from tests.elementar.boards import CONTENT, content_with

# Frail units make deaths, rebirths and eliminations common within a short match.
FRAIL = content_with({f"units.{name}.hp": unit.hp // 5 for name, unit in CONTENT.units.items()})


def wander(seed):
    """Yields a table of 2 to 4 seats before each command and after the last."""
    table = Table(GAME, {"round_limit": 15}, seed=seed, seats=2 + seed % 3, content=FRAIL)
    chance = random.Random(seed)
    yield table
    while not table.finished:
        seat = table.waiting[0]
        roll = chance.random()
        if roll < 0.005:
            table.play(chance.choice(table.state.seats_in_play()), Resign())
        elif roll < 0.2:
            table.play(seat, chance.choice([Undo(), Undo(), Redo()]))
        else:
            table.play(seat, table.bot_move(seat, "tactician" if roll < 0.8 else "random"))
        yield table


def played(seed):
    *_, table = wander(seed)
    return table


def digest():
    events = [change.events for seed in range(6) for change in played(seed).changes]
    return hashlib.sha256(msgspec.json.encode(events)).hexdigest()


if __name__ == "__main__":
    print(digest())
