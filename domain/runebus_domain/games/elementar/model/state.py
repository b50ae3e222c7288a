"""A battle at one moment. A unit's fixed stats stay in the content, which the match pins."""

from collections.abc import Mapping

from msgspec import Struct

from runebus_domain.games.elementar.model.events import Modifier, Stat
from runebus_domain.games.elementar.model.grid import Board, Cell


class Unit(Struct, frozen=True):
    """A dead unit stays where it fell, with no hit points, and neither blocks nor acts."""

    type: str
    seat: int
    hp: int
    at: Cell
    moved: bool = False
    attacked: bool = False
    stunned: bool = False
    revivals: int = 0
    modifiers: tuple[Modifier, ...] = ()

    def modifier(self, stat: Stat) -> int:
        if not self.modifiers:
            return 0
        return sum([modifier.amount for modifier in self.modifiers if modifier.stat == stat])


class State(Struct, frozen=True):
    factions: tuple[str, ...] = ()
    board: Board = ()
    units: Mapping[str, Unit] = {}
    random_events: bool = True
    round_limit: int = 0

    active_seat: int = 0
    round: int = 1
    # Counts every seat's turns, where `round` counts laps of the table.
    turn: int = 1
    # As of the last turn's end, so that undoing an attack need not restore it.
    last_attack_round: int = 0

    # Groups of seats that fell together, the earliest first.
    eliminated: tuple[tuple[int, ...], ...] = ()
    drawn_by: str | None = None

    def living(self) -> dict[str, Unit]:
        return {unit_id: unit for unit_id, unit in self.units.items() if unit.hp}

    def army(self, seat: int) -> dict[str, Unit]:
        """The seat's living units."""
        return {unit_id: unit for unit_id, unit in self.units.items() if unit.hp and unit.seat == seat}

    def occupants(self) -> dict[Cell, str]:
        return {unit.at: unit_id for unit_id, unit in self.units.items() if unit.hp}

    def is_out(self, seat: int) -> bool:
        return seat in sum(self.eliminated, ())

    def seats_in_play(self) -> list[int]:
        out = sum(self.eliminated, ())
        return [seat for seat in range(len(self.factions)) if seat not in out]


def traits(state: State, seat: int) -> dict[str, list[str]]:
    types = {unit.type for unit in state.units.values() if unit.seat == seat}
    return {"faction": [state.factions[seat]], "unit": sorted(types)}
