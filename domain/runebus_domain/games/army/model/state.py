from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

Formation: TypeAlias = Literal["column", "three_wide", "wall"]

SEATS = (0, 1)
# A unit's id is its seat's letter and a number.
LETTERS = "AB"


class Unit(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """`attack` and `defence` include the `ups`."""

    id: str
    kind: str
    name: str
    attack: int
    defence: int
    cost: int
    hp: int
    max_hp: int
    ups: tuple[str, ...] = ()


Army: TypeAlias = tuple[Unit, ...]


class Terms(Struct, frozen=True, forbid_unknown_fields=True):
    """What was settled when the match began."""

    formation: Formation
    budget: int
    archer_range: int | None
    stack_ups: bool
    quiet_limit: int
    turn_limit: int


class State(Struct, frozen=True):
    terms: Terms
    # By seat, in formation order: rank by rank, each from the top.
    armies: tuple[Army, ...] = ((), ())
    # By seat, the kinds that it recruited, or None while it is still choosing.
    recruits: tuple[tuple[str, ...] | None, ...] = (None, None)
    # By seat, how many ids have been given out.
    enlisted: tuple[int, ...] = (0, 0)
    # Turns played, and how many of the last ones saw no death.
    turn: int = 0
    quiet: int = 0
    playing_out: bool = False

    @property
    def is_recruiting(self) -> bool:
        return None in self.recruits


class View(Struct, frozen=True):
    """An army that the viewer may not see yet is empty. `ready` tells who has recruited."""

    terms: Terms
    armies: tuple[Army, ...]
    ready: tuple[bool, ...]
    turn: int
    quiet: int
    # By seat, since the battle began.
    fallen: tuple[int, ...]


def unit_id(seat: int, number: int) -> str:
    return f"{LETTERS[seat]}{number}"


def traits(state: State, seat: int) -> Mapping[str, Sequence[str]]:
    return {"unit": sorted(set(state.recruits[seat] or ())), "formation": [state.terms.formation]}
