"""Where a unit may move, and what its move does."""

from runebus_domain.games.elementar.model.commands import Illegal, Move
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import AnyEvent, TerrainChanged, UnitMoved
from runebus_domain.games.elementar.model.grid import SIZE, Cell, on_board
from runebus_domain.games.elementar.model.state import State, Unit
from runebus_domain.games.elementar.rules.paths import explore
from runebus_domain.kernel import Refusal


def movement_of(unit: Unit, content: Content) -> int:
    return max(content.rules.minimum_movement, content.units[unit.type].movement + unit.modifier("movement"))


def destinations(state: State, unit: Unit, content: Content) -> list[Cell]:
    occupants = state.occupants()
    reached = explore(state.board, content.gaits[unit.type], [unit.at], occupants, movement_of(unit, content))
    return sorted([cell for cell, _ in reached if cell not in occupants])


def decide_move(state: State, move: Move, content: Content) -> list[AnyEvent] | Refusal:
    unit = state.units[move.unit]
    if unit.moved:
        return Refusal(Illegal.ALREADY_MOVED, f"{move.unit} has moved already in this turn")
    if not on_board(move.to):
        return Refusal(Illegal.OFF_BOARD, f"{move.to} is off the board; x and y run from 0 to {SIZE - 1}")
    if move.to == unit.at:
        return Refusal(Illegal.ALREADY_THERE, f"{move.unit} is at {move.to} already")
    occupants = state.occupants()
    if move.to in occupants:
        return Refusal(Illegal.CELL_OCCUPIED, f"{occupants[move.to]} stands at {move.to}")
    gait = content.gaits[unit.type]
    for cell, cost in explore(state.board, gait, [unit.at], occupants, movement_of(unit, content)):
        if cell == move.to:
            return [UnitMoved(move.unit, unit.at, move.to, cost), *_footprint(state, unit, move.to, content)]
    return _out_of_reach(state, move, content)


def _footprint(state: State, unit: Unit, cell: Cell, content: Content) -> list[TerrainChanged]:
    """What ending a move on `cell` does to it: fire melts ice."""
    terrain = content.terrain_at(state.board, cell)
    becomes = terrain.effect_on(state.factions[unit.seat]).becomes
    if becomes is None:
        return []
    return [TerrainChanged((cell,), terrain.letter, content.terrain[becomes].letter, becomes)]


def _out_of_reach(state: State, move: Move, content: Content) -> Refusal:
    # Only a refusal pays for searching the whole board, to tell the player what the way would cost.
    unit = state.units[move.unit]
    cost = dict(explore(state.board, content.gaits[unit.type], [unit.at], state.occupants())).get(move.to)
    if cost is None:
        return Refusal(Illegal.PATH_BLOCKED, f"every path from {unit.at} to {move.to} is blocked")
    spare = f"{move.unit} has {movement_of(unit, content)} to spend"
    return Refusal(Illegal.TOO_FAR, f"the cheapest path to {move.to} costs {cost}, and {spare}")
