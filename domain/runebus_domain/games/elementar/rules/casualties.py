"""Wounds, deaths and eliminations. Every cause of death comes through here, so none can skip a rebirth."""

from runebus_domain.games.elementar.model.abilities import DYING
from runebus_domain.games.elementar.model.events import (
    AnyEvent,
    SeatsEliminated,
    UnitDied,
    UnitHurt,
    UnitRevived,
)
from runebus_domain.games.elementar.model.fighter import Fighter
from runebus_domain.games.elementar.model.state import State


def wound(fighter: Fighter, amount: int, cause: str) -> list[AnyEvent]:
    hurt = UnitHurt(fighter.id, amount, max(0, fighter.unit.hp - amount), cause)
    return [hurt] if hurt.hp_after else [hurt, *death(fighter)]


def death(fighter: Fighter) -> list[AnyEvent]:
    for revive, ability in DYING.among(fighter.abilities):
        if (hp := revive(ability, fighter)) > 0:
            return [UnitDied(fighter.id), UnitRevived(fighter.id, min(hp, fighter.type.hp))]
    return [UnitDied(fighter.id)]


def eliminations(state: State) -> list[AnyEvent]:
    """The seats that have just lost their last unit, as one group."""
    standing = {unit.seat for unit in state.units.values() if unit.hp}
    if len(standing) == len(state.factions):
        return []
    seats = tuple(seat for seat in state.seats_in_play() if seat not in standing)
    return [SeatsEliminated(seats, tuple(state.factions[seat] for seat in seats))] if seats else []
