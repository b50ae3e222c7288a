"""What a seat may ask for, and the codes with which it may be refused. The kernel adds undo, redo, resign."""

from enum import StrEnum
from typing import TypeAlias

from runebus_domain.games.elementar.model.grid import Cell
from runebus_domain.kernel import Command


class Move(Command, frozen=True):
    unit: str
    to: Cell


class Attack(Command, frozen=True):
    unit: str
    target: str


class EndTurn(Command, frozen=True):
    pass


AnyCommand: TypeAlias = Move | Attack | EndTurn


class Illegal(StrEnum):
    # The seat, and the unit that is to act
    SEAT_ELIMINATED = "seat_eliminated"
    UNKNOWN_UNIT = "unknown_unit"
    NOT_YOUR_UNIT = "not_your_unit"
    UNIT_DEAD = "unit_dead"
    UNIT_STUNNED = "unit_stunned"

    # Moves
    ALREADY_MOVED = "already_moved"
    OFF_BOARD = "off_board"
    ALREADY_THERE = "already_there"
    CELL_OCCUPIED = "cell_occupied"
    PATH_BLOCKED = "path_blocked"
    TOO_FAR = "too_far"

    # Attacks
    ALREADY_ATTACKED = "already_attacked"
    UNKNOWN_TARGET = "unknown_target"
    FRIENDLY_FIRE = "friendly_fire"
    TARGET_DEAD = "target_dead"
    OUT_OF_RANGE = "out_of_range"
    SIGHT_BLOCKED = "sight_blocked"
