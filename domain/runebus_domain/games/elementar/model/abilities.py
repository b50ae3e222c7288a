"""Abilities. Each is one function, registered on the hook where it applies and named in the content."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from runebus_domain.games.elementar.model.definitions import Ability
from runebus_domain.games.elementar.model.fighter import Fighter, Gait

F = TypeVar("F", bound=Callable[..., Any])


class Hook(Generic[F]):
    """One point in the rules at which abilities have a say."""

    def __init__(self) -> None:
        self.functions: dict[str, F] = {}
        self.needs: dict[str, tuple[str, ...]] = {}

    def register(self, *needs: str) -> Callable[[F], F]:
        """`needs` are the fields of `Ability` that the content must fill in."""

        def add(function: F) -> F:
            self.functions[function.__name__] = function
            self.needs[function.__name__] = needs
            return function

        return add

    def among(self, abilities: Sequence[Ability]) -> list[tuple[F, Ability]]:
        if not (abilities and self.functions):
            return []
        return [(self.functions[each.name], each) for each in abilities if each.name in self.functions]


# Returns the gait to use instead. It is asked once for each type of unit.
MOVING: Hook[Callable[[Ability, Gait], Gait]] = Hook()
# Given the attacker and the target, these return damage to add; a negative number takes damage away.
ATTACKING: Hook[Callable[[Ability, Fighter, Fighter], int]] = Hook()
DEFENDING: Hook[Callable[[Ability, Fighter, Fighter], int]] = Hook()
# Returns the hit points to gain, or lose, at the end of the unit's turn.
RESTING: Hook[Callable[[Ability, Fighter], int]] = Hook()
# Returns the hit points to come back with, or 0 to stay dead.
DYING: Hook[Callable[[Ability, Fighter], int]] = Hook()

HOOKS: tuple[Hook[Any], ...] = (MOVING, ATTACKING, DEFENDING, RESTING, DYING)


@MOVING.register()
def flight(ability: Ability, gait: Gait) -> Gait:
    """Pays 1 a cell, and passes over units."""
    return Gait(dict.fromkeys(gait.costs, 1), passes_units=True)


@ATTACKING.register("terrain")
def ignore_cover(ability: Ability, attacker: Fighter, target: Fighter) -> int:
    """Cancels the defence that `terrain` gives to all, but not a faction's extra."""
    return target.terrain.defence if target.terrain_name == ability.terrain else 0


@DYING.register("amount")
def rebirth(ability: Ability, fallen: Fighter) -> int:
    """Returns once, with `amount` percent of its hit points."""
    return 0 if fallen.unit.revivals else max(1, fallen.type.hp * ability.amount // 100)
