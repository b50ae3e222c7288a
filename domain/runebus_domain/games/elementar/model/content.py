"""All of the game's data: one field for each file in `content/`, and the tables that follow from them."""

from functools import cached_property
from typing import TypeAlias

from msgspec import Struct

from runebus_domain.games.elementar.model.abilities import MOVING
from runebus_domain.games.elementar.model.cross_checks import cross_check
from runebus_domain.games.elementar.model.definitions import (
    Ability,
    DynamicEvent,
    Faction,
    ModifierType,
    Name,
    Rules,
    Terrain,
    TerrainEffect,
    UnitType,
)
from runebus_domain.games.elementar.model.fighter import Fighter, Gait
from runebus_domain.games.elementar.model.grid import Board, Cell, letter_at
from runebus_domain.games.elementar.model.state import State

_Footing: TypeAlias = tuple[UnitType, Faction, tuple[Ability, ...], str, Terrain, TerrainEffect]


# `dict=True` makes room for the cached tables. They are not fields, so they are neither stored nor hashed.
class Content(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    factions: dict[Name, Faction]
    units: dict[Name, UnitType]
    terrain: dict[Name, Terrain]
    dynamic_events: dict[Name, DynamicEvent]
    modifiers: dict[Name, ModifierType]
    rules: Rules

    def __post_init__(self) -> None:
        cross_check(self)

    @cached_property
    def terrain_names(self) -> dict[str, str]:
        """By board letter."""
        return {terrain.letter: name for name, terrain in self.terrain.items()}

    @cached_property
    def gaits(self) -> dict[str, Gait]:
        """By type of unit."""
        return {name: self._gait_of(unit_type) for name, unit_type in self.units.items()}

    @cached_property
    def letters_that_block_sight(self) -> frozenset[str]:
        return frozenset(terrain.letter for terrain in self.terrain.values() if terrain.blocks_sight)

    @cached_property
    def _footings(self) -> dict[tuple[str, str], _Footing]:
        """By type of unit and board letter, the rest of a `Fighter`."""
        return {
            (name, terrain.letter): (
                unit_type,
                self.factions[unit_type.faction],
                self._abilities_of(unit_type),
                terrain_name,
                terrain,
                terrain.effect_on(unit_type.faction),
            )
            for name, unit_type in self.units.items()
            for terrain_name, terrain in self.terrain.items()
        }

    def terrain_at(self, board: Board, cell: Cell) -> Terrain:
        return self.terrain[self.terrain_names[letter_at(board, cell)]]

    def fighter(self, state: State, unit_id: str) -> Fighter:
        unit = state.units[unit_id]
        return Fighter(unit_id, unit, *self._footings[unit.type, letter_at(state.board, unit.at)])

    def _abilities_of(self, unit_type: UnitType) -> tuple[Ability, ...]:
        return self.factions[unit_type.faction].abilities + unit_type.abilities

    def _gait_of(self, unit_type: UnitType) -> Gait:
        faction = unit_type.faction
        gait = Gait(
            {each.letter: each.effect_on(faction).cost or each.cost for each in self.terrain.values()}
        )
        for adapt, ability in MOVING.among(self._abilities_of(unit_type)):
            gait = adapt(ability, gait)
        return gait
