"""A bot that plays to win. Unit by unit, it takes the best shot within one move, or else closes in."""

from collections.abc import Iterator

from msgspec.structs import replace

from runebus_domain.games.elementar.model.cell_sets import set_of
from runebus_domain.games.elementar.model.commands import Attack, EndTurn, Move
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import UnitMoved
from runebus_domain.games.elementar.model.grid import Cell, cells_within, letter_at, within
from runebus_domain.games.elementar.model.state import State, Unit
from runebus_domain.games.elementar.rules.attacks import can_hit
from runebus_domain.games.elementar.rules.damage import damage_breakdown
from runebus_domain.games.elementar.rules.evolve import evolve
from runebus_domain.games.elementar.rules.movement import movement_of
from runebus_domain.games.elementar.rules.paths import NO_BUDGET, cost_by_cell, explore
from runebus_domain.kernel import BotTurn, Command


def tactician(turn: BotTurn[Content]) -> Command:
    state: State = turn.view
    for unit_id, unit in state.army(turn.seat).items():
        if unit.stunned or unit.attacked:
            continue
        # Staying put comes first, so that it wins every tie.
        cells = [
            unit.at,
            *(move.to for move in turn.moves if isinstance(move, Move) and move.unit == unit_id),
        ]
        if shots := list(_shots(state, unit_id, cells, turn.content)):
            _, cell, target_id = max(shots, key=lambda shot: shot[0])
            return Attack(unit_id, target_id) if cell == unit.at else Move(unit_id, cell)
        if len(cells) > 1 and (cell := _approach(state, unit, cells, turn.content)) != unit.at:
            return Move(unit_id, cell)
    return EndTurn()


def _enemies(state: State, unit: Unit) -> dict[str, Unit]:
    return {unit_id: other for unit_id, other in state.living().items() if other.seat != unit.seat}


def _shots(
    state: State, unit_id: str, cells: list[Cell], content: Content
) -> Iterator[tuple[tuple[int, int], Cell, str]]:
    """Each attack from any of `cells`, after its score: first the shot's worth, then the cell's safety."""
    unit = state.units[unit_id]
    reach = content.units[unit.type].range
    enemies = _enemies(state, unit)
    for cell in cells:
        targets = [
            key for key, each in enemies.items() if can_hit(state.board, cell, each.at, reach, content)
        ]
        if targets:
            there = evolve(state, UnitMoved(unit_id, unit.at, cell, cost=0))
            safety = _safety(there, unit_id, enemies, content)
            for target_id in targets:
                yield (_worth(there, unit_id, target_id, content), safety), cell, target_id


def _worth(state: State, unit_id: str, target_id: str, content: Content) -> int:
    """The share of the target's life that the shot takes, times its attack: so fire falls on the weak."""
    target = content.fighter(state, target_id)
    damage = damage_breakdown(state, unit_id, target_id, content).damage
    return 1000 * target.type.attack * min(damage, target.unit.hp) // target.unit.hp


def _safety(state: State, unit_id: str, enemies: dict[str, Unit], content: Content) -> int:
    fighter = content.fighter(state, unit_id)
    threats = [content.units[each.type] for each in enemies.values()]
    exposure = sum(
        threat.attack
        for threat, enemy in zip(threats, enemies.values(), strict=True)
        if within(threat.range, enemy.at, fighter.unit.at)
    )
    return fighter.terrain_defence + fighter.effect.upkeep - exposure


def _approach(state: State, unit: Unit, cells: list[Cell], content: Content) -> Cell:
    """The one of `cells` with the cheapest way left to a firing position, or failing that the nearest."""
    enemies = [enemy.at for enemy in _enemies(state, unit).values()]
    reach = content.units[unit.type].range
    gait = content.gaits[unit.type]
    # A cell that costs more than a whole move is a wall to this unit, and the way must lead around it.
    costs = {letter: cost for letter, cost in gait.costs.items() if cost <= movement_of(unit, content)}
    others = state.occupants().keys() - {unit.at}
    posts = {
        cell
        for enemy in enemies
        for cell in cells_within(reach, enemy)
        if cell not in others
        and letter_at(state.board, cell) in costs
        and can_hit(state.board, cell, enemy, reach, content)
    }
    # The search runs backward from the posts, so each total includes a cell that the unit has paid for.
    reached = explore(state.board, replace(gait, costs=costs), set_of(posts), set_of(others))
    way_left = dict.fromkeys(posts, -1) | {
        cell: total - costs[letter_at(state.board, cell)] for cell, total in cost_by_cell(reached).items()
    }

    def distance(cell: Cell) -> tuple[int, int]:
        return way_left.get(cell, NO_BUDGET), min(abs(cell[0] - x) + abs(cell[1] - y) for x, y in enemies)

    return min(cells, key=distance)
