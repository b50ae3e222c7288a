"""A bot that recruits a screen of fighters with shooters behind it, and then lets the battle run.

It judges units by their numbers, never by name, so it follows changed content and plugins.
"""

from collections.abc import Callable, Mapping

from runebus_domain.games.army.model.commands import PlayOut, Recruit
from runebus_domain.games.army.model.content import MAX_UNITS, Content, Shoot, UnitType
from runebus_domain.games.army.model.state import Formation, View
from runebus_domain.kernel import BotTurn, Command

# The percentage of the budget that goes to the screen: what did best when several shares played each other.
SCREEN: Mapping[Formation, int] = {"column": 20, "three_wide": 30, "wall": 100}


def general(turn: BotTurn[Content]) -> Command:
    view: View = turn.view
    if all(view.ready):
        return PlayOut()
    content, terms = turn.content, view.terms
    cap = content.rules.defence_cap

    def staying_power(unit: UnitType) -> float:
        return unit.hp / max(100 - min(unit.defence, cap), 1)

    def as_fighter(unit: UnitType) -> float:
        return staying_power(unit) * unit.attack / unit.cost**2

    def as_shooter(unit: UnitType) -> float:
        special = unit.special
        shots = special.attack * special.chance if isinstance(special, Shoot) else 0
        return staying_power(unit) * shots / unit.cost**2

    # A short range leaves most of a deep army's shooters idle.
    share = SCREEN[terms.formation] if terms.archer_range is None else 100
    rear = _buy(content, as_shooter, terms.budget * (100 - share) // 100, MAX_UNITS // 2)
    left = terms.budget - sum(content.units[kind].cost for kind in rear)
    army = _buy(content, as_fighter, left, MAX_UNITS - len(rear)) + rear
    return Recruit(tuple(army)) if army else Recruit(random=True)


def _buy(content: Content, worth: Callable[[UnitType], float], money: int, room: int) -> list[str]:
    """As many of the best as fit, then of the next best."""
    bought: list[str] = []
    for kind, unit in sorted(content.units.items(), key=lambda each: -worth(each[1])):
        if worth(unit) > 0:
            count = min(money // unit.cost, room - len(bought))
            bought += [kind] * count
            money -= count * unit.cost
    return bought
