"""The shape and the bounds of each entry in the content files. The files say what the fields mean."""

import unicodedata
from typing import Annotated

from msgspec import Meta, Struct

from runebus_domain.games.elementar.model.events import Stat
from runebus_domain.games.elementar.model.grid import SIZE

MAX_SEATS = 4

Name = Annotated[
    str,
    Meta(pattern=r"^[a-z][a-z0-9_]{0,23}\Z", description="1 to 24 of a-z, 0-9 and _, with a letter first"),
]
Colour = Annotated[
    str,
    Meta(
        pattern=r"^((bright_)?(black|red|green|yellow|blue|magenta|cyan|white)|#[0-9a-f]{6})\Z",
        description="a colour such as red, bright_blue or #a0b1c2",
    ),
]
Points = Annotated[int, Meta(ge=0, le=999)]
Positive = Annotated[int, Meta(ge=1, le=999)]
Bonus = Annotated[int, Meta(ge=-999, le=999)]
Percent = Annotated[int, Meta(ge=0, le=100)]
Rounds = Annotated[int, Meta(ge=1, le=1000)]
Length = Annotated[int, Meta(ge=1, le=SIZE)]
Coordinate = Annotated[int, Meta(ge=0, lt=SIZE)]


class Definition(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt field is an error, never a silent default."""


class Ability(Definition, frozen=True):
    name: Name
    terrain: Name | None = None
    amount: Bonus = 0


class Faction(Definition, frozen=True):
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z]{1,3}\Z", description="1 to 3 letters")]
    symbol: str
    colour: Colour
    army: Annotated[tuple[Name, ...], Meta(min_length=1)]
    against: dict[Name, Points] = {}
    synergy: Bonus = 0
    abilities: tuple[Ability, ...] = ()

    def __post_init__(self) -> None:
        _check_symbol(self.symbol)


class UnitType(Definition, frozen=True):
    faction: Name
    hp: Positive
    attack: Points
    defence: Points
    movement: Positive
    range: Positive
    abilities: tuple[Ability, ...] = ()


class TerrainEffect(Definition, frozen=True):
    """What one terrain does for one faction."""

    cost: Positive | None = None
    attack: Bonus = 0
    extra_defence: Bonus = 0
    upkeep: Bonus = 0
    becomes: Name | None = None


NO_EFFECT = TerrainEffect()


class Terrain(Definition, frozen=True):
    letter: Annotated[str, Meta(pattern=r"^[A-Z]\Z", description="one capital letter")]
    symbol: str
    colour: Colour
    share: Percent
    cost: Positive
    defence: Bonus = 0
    blocks_sight: bool = False
    effects: dict[Name, TerrainEffect] = {}

    def __post_init__(self) -> None:
        _check_symbol(self.symbol)

    def effect_on(self, faction: str) -> TerrainEffect:
        return self.effects.get(faction, NO_EFFECT)


class DynamicEvent(Definition, frozen=True):
    terrain: Name
    becomes: Name | None = None
    damage: Points = 0
    stuns: bool = False
    width: Length = SIZE
    height: Length = 1


class ModifierType(Definition, frozen=True):
    stat: Stat
    amount: Bonus


class ModifierChance(Definition, frozen=True):
    first: Percent
    per_round: Percent
    most: Percent

    def in_round(self, number: int) -> int:
        return min(self.most, self.first + self.per_round * (number - 1))


class Rules(Definition, frozen=True):
    starts: Annotated[
        tuple[tuple[tuple[Coordinate, Coordinate], ...], ...],
        Meta(min_length=MAX_SEATS, max_length=MAX_SEATS),
    ]
    minimum_damage: Points
    minimum_movement: Points
    round_limit: Rounds
    quiet_round_limit: Rounds
    modifier_chance: ModifierChance
    modifier_turn_ends: Positive

    def __post_init__(self) -> None:
        cells = [cell for seat in self.starts for cell in seat]
        for cell in cells:
            if cells.count(cell) > 1:
                raise ValueError(f"starts: {list(cell)} is given twice")


def _check_symbol(symbol: str) -> None:
    # Terminals disagree on the width of an emoji that needs a variation selector, and the grid goes askew.
    if len(symbol) != 1 or unicodedata.east_asian_width(symbol) != "W":
        raise ValueError(f"symbol: {symbol!r} must be one double-width character, with no variation selector")
