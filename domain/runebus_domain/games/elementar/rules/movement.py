"""Where a unit may move, and what its move does."""

from collections.abc import Iterator

from runebus_domain.games.elementar.model.cell_sets import BIT, CellSet, cells_in, set_of
from runebus_domain.games.elementar.model.commands import Illegal, Move
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import AnyEvent, TerrainChanged, UnitMoved
from runebus_domain.games.elementar.model.grid import SIZE, Cell, on_board
from runebus_domain.games.elementar.model.state import State, Unit
from runebus_domain.games.elementar.rules.paths import cost_by_cell, explore
from runebus_domain.kernel import Refusal


def movement_of(unit: Unit, content: Content) -> int:
    return max(content.rules.minimum_movement, content.units[unit.type].movement + unit.modifier("movement"))


def destinations(state: State, unit: Unit, occupied: CellSet, content: Content) -> Iterator[Cell]:
    return cells_in(sum(_within_a_move(state, unit, occupied, content).values()) & ~occupied)


def _within_a_move(state: State, unit: Unit, occupied: CellSet, content: Content) -> dict[int, CellSet]:
    return explore(state.board, content.gaits[unit.type], BIT[unit.at], occupied, movement_of(unit, content))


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
    for cost, cells in _within_a_move(state, unit, set_of(occupants), content).items():
        if cells & BIT[move.to]:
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
    reached = explore(state.board, content.gaits[unit.type], BIT[unit.at], set_of(state.occupants()))
    if (cost := cost_by_cell(reached).get(move.to)) is None:
        return Refusal(Illegal.PATH_BLOCKED, f"every path from {unit.at} to {move.to} is blocked")
    spare = f"{move.unit} has {movement_of(unit, content)} to spend"
    return Refusal(Illegal.TOO_FAR, f"the cheapest path to {move.to} costs {cost}, and {spare}")
