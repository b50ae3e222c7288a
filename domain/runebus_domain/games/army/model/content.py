"""The game's data: unit types, ups and the numbers of the rules."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from runebus_domain.kernel import ContentError

MAX_BUDGET = 10_000
MAX_UNITS = 500
MAX_TURNS = 5_000

Key = Annotated[
    str,
    Meta(pattern=r"^[a-z][a-z0-9_]{0,31}\Z", description="1 to 32 of a-z, 0-9 and _, with a letter first"),
]
Percent = Annotated[int, Meta(ge=0, le=100)]
Points = Annotated[int, Meta(ge=0, le=100_000)]
Positive = Annotated[int, Meta(ge=1, le=100_000)]
Turns = Annotated[int, Meta(ge=1, le=MAX_TURNS)]


class _Data(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Equip(_Data, frozen=True, tag="equip"):
    chance: Percent


class Shoot(_Data, frozen=True, tag="shoot"):
    chance: Percent
    attack: Points


class Heal(_Data, frozen=True, tag="heal"):
    chance: Percent
    hp: Positive


class Clone(_Data, frozen=True, tag="clone"):
    chance: Percent


Special: TypeAlias = Equip | Shoot | Heal | Clone


class UnitType(_Data, frozen=True):
    """Also what a plugin's adapter must look like."""

    name: Annotated[str, Meta(min_length=1, max_length=32)]
    hp: Positive
    attack: Points
    defence: Percent
    cost: Positive
    clonable: bool = False
    healable: bool = False
    wears_ups: bool = False
    special: Special | None = None


class Up(_Data, frozen=True):
    attack: Points = 0
    defence: Percent = 0


class Rules(_Data, frozen=True):
    default_budget: Annotated[int, Meta(ge=1, le=MAX_BUDGET)]
    defence_cap: Percent
    break_chance: Percent
    quiet_limit: Turns
    turn_limit: Turns
    install: dict[Key, Annotated[str, Meta(max_length=160)]] = {}


class Content(_Data, frozen=True):
    units: Annotated[dict[Key, UnitType], Meta(min_length=1, max_length=200)]
    ups: Annotated[dict[Key, Up], Meta(max_length=50)]
    rules: Rules

    def __post_init__(self) -> None:
        if self.rules.default_budget < self.cheapest:
            raise ContentError(
                "rules.toml", f"default_budget buys no unit: the cheapest costs {self.cheapest:,}"
            )

    @property
    def cheapest(self) -> int:
        return min(unit.cost for unit in self.units.values())
