"""A unit together with all that the content says about it, so that a rule looks nothing up twice."""

from collections.abc import Mapping

from msgspec import Struct

from runebus_domain.games.elementar.model.definitions import (
    Ability,
    Faction,
    Terrain,
    TerrainEffect,
    UnitType,
)
from runebus_domain.games.elementar.model.state import Unit


class Fighter(Struct, frozen=True):
    """`terrain` is what the unit stands on, and `effect` is what that does for its faction."""

    id: str
    unit: Unit
    type: UnitType
    faction: Faction
    abilities: tuple[Ability, ...]
    terrain_name: str
    terrain: Terrain
    effect: TerrainEffect

    @property
    def terrain_defence(self) -> int:
        return self.terrain.defence + self.effect.extra_defence


class Gait(Struct, frozen=True):
    """How a type of unit gets about. `costs` is by board letter, and a letter without one is impassable."""

    costs: Mapping[str, int]
    passes_units: bool = False
