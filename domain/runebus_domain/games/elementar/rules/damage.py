"""The damage pipeline: each stage says what it adds to the damage so far."""

from collections.abc import Callable

from msgspec import Struct

from runebus_domain.games.elementar.model.abilities import ATTACKING, DEFENDING
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import Step
from runebus_domain.games.elementar.model.fighter import Fighter
from runebus_domain.games.elementar.model.grid import NEIGHBOURS
from runebus_domain.games.elementar.model.state import State


class Strike(Struct, frozen=True):
    attacker: Fighter
    target: Fighter
    state: State
    content: Content


class Breakdown(Struct, frozen=True):
    damage: int
    steps: tuple[Step, ...]


def damage_breakdown(state: State, unit_id: str, target_id: str, content: Content) -> Breakdown:
    """What an attack would deal from where the two units stand. It doesn't ask whether it is legal."""
    strike = Strike(content.fighter(state, unit_id), content.fighter(state, target_id), state, content)
    damage = 0
    steps = []
    for stage in PIPELINE:
        amount = stage(strike, damage)
        damage += amount
        steps.append(Step(stage.__name__, amount))
    return Breakdown(damage, tuple(steps))


def synergy_of(fighter: Fighter, state: State) -> int:
    if not fighter.faction.synergy:
        return 0
    beside, seat = NEIGHBOURS[fighter.unit.at], fighter.unit.seat
    allies = [each for each in state.units.values() if each.seat == seat and each.hp and each.at in beside]
    return fighter.faction.synergy * len(allies)


def base_attack(strike: Strike, so_far: int) -> int:
    return strike.attacker.type.attack


def faction_factor(strike: Strike, so_far: int) -> int:
    percent = strike.attacker.faction.against.get(strike.target.type.faction, 100)
    # Half rounds up. `round` would take 12.5 to the even 12.
    return (so_far * percent + 50) // 100 - so_far


def terrain_attack(strike: Strike, so_far: int) -> int:
    return strike.attacker.effect.attack


def synergy(strike: Strike, so_far: int) -> int:
    return synergy_of(strike.attacker, strike.state)


def attack_modifiers(strike: Strike, so_far: int) -> int:
    return strike.attacker.unit.modifier("attack")


def defence(strike: Strike, so_far: int) -> int:
    return -strike.target.type.defence


def defence_modifiers(strike: Strike, so_far: int) -> int:
    return -strike.target.unit.modifier("defence")


def terrain_defence(strike: Strike, so_far: int) -> int:
    return -strike.target.terrain_defence


def abilities(strike: Strike, so_far: int) -> int:
    attacker, target = strike.attacker, strike.target
    at_work = ATTACKING.among(attacker.abilities) + DEFENDING.among(target.abilities)
    return sum([apply(ability, attacker, target) for apply, ability in at_work]) if at_work else 0


def minimum(strike: Strike, so_far: int) -> int:
    return max(0, strike.content.rules.minimum_damage - so_far)


# Each function's name is stored in `unit_attacked`, so renaming one changes the rules' version.
PIPELINE: tuple[Callable[[Strike, int], int], ...] = (
    base_attack,
    faction_factor,
    terrain_attack,
    synergy,
    attack_modifiers,
    defence,
    defence_modifiers,
    terrain_defence,
    abilities,
    minimum,
)
