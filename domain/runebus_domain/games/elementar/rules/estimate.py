"""How a battle stands, for the `search` bot. Random play takes too long to end one."""

from math import dist

from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.state import State

# A unit is worth this many hit points for being alive, and loses this many for each cell from the enemy.
ALIVE, FAR = 10, 0.2


def estimate(state: State, content: Content) -> list[float]:
    """Each seat's share of all the strength on the board."""
    living = [unit for unit in state.units.values() if unit.hp]
    strengths = [0.0] * len(state.factions)
    for unit in living:
        gap = min((dist(unit.at, other.at) for other in living if other.seat != unit.seat), default=0)
        strengths[unit.seat] += ALIVE + unit.hp - FAR * gap
    total = sum(ALIVE + unit.hp for unit in living) or 1
    return [max(strength, 0) / total for strength in strengths]
