"""The cheapest four-way paths across the board."""

from runebus_domain.games.elementar.model.cell_sets import CellSet, beside, cells_by_letter, cells_in
from runebus_domain.games.elementar.model.fighter import Gait
from runebus_domain.games.elementar.model.grid import Board, Cell

NO_BUDGET = 10**9


def explore(
    board: Board, gait: Gait, starts: CellSet, occupied: CellSet, budget: int = NO_BUDGET
) -> dict[int, CellSet]:
    """By their cost, the cells that `budget` reaches from the nearest start. Flyers reach occupied ones too.

    This is Dijkstra's search. A cell costs the same from every side, which makes the first path that finds
    it the cheapest.
    """
    ground: dict[int, CellSet] = {}
    for letter, cells in cells_by_letter(board):
        if (step := gait.costs.get(letter)) is not None:
            ground[step] = ground.get(step, 0) | cells
    unseen = ~starts if gait.passes_units else ~(starts | occupied)
    reached: dict[int, CellSet] = {}
    frontier = {0: starts}
    while frontier and (spent := min(frontier)) < budget:
        found = beside(frontier.pop(spent)) & unseen
        unseen ^= found
        for step, cells in ground.items():
            if (total := spent + step) <= budget and (entered := found & cells):
                reached[total] = frontier[total] = reached.get(total, 0) | entered
    return reached


def cost_by_cell(reached: dict[int, CellSet]) -> dict[Cell, int]:
    return {cell: cost for cost, cells in reached.items() for cell in cells_in(cells)}
