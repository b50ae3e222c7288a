"""A stranger's game, with names and shapes that a generator of types could trip over."""

from __future__ import annotations

from enum import IntEnum
from typing import Literal, TypedDict

from msgspec import Struct, field
from msgspec.structs import replace

from runebus_domain.games import race
from runebus_domain.kernel import Command


class Suit(IntEnum):
    LOW = 1
    HIGH = 2


class Setup(Command, frozen=True):
    """A comment ends with */ in TypeScript."""

    at: tuple[int, int]
    suit: Suit = Suit.LOW
    face_up: bool = field(default=False, name="face-up")


class Tree(Struct, frozen=True):
    children: tuple[Tree | None, ...] = ()


class Sparse(Struct, frozen=True, omit_defaults=True):
    count: int = 0


class Seen(TypedDict):
    mood: Literal["calm", "cross"]
    trees: dict[str, Tree]
    sparse: Sparse


def view(state: race.State, seat: int | None) -> Seen:
    return {"mood": "calm", "trees": {}, "sparse": Sparse()}


GAME = replace(race.GAME, name="odd-game", listed=True, commands=(race.Add, Setup), view=view)
UNTYPED = replace(race.GAME, name="untyped", listed=True, view=lambda state, seat: {"total": state.total})
