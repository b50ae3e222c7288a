"""The cheapest four-way paths across the board."""

from collections.abc import Container, Iterable, Iterator
from heapq import heappop, heappush

from runebus_domain.games.elementar.model.fighter import Gait
from runebus_domain.games.elementar.model.grid import NEIGHBOURS, Board, Cell

NO_BUDGET = 10**9


def explore(
    board: Board, gait: Gait, starts: Iterable[Cell], occupied: Container[Cell], budget: int = NO_BUDGET
) -> Iterator[tuple[Cell, int]]:
    """Each cell that `budget` reaches from the nearest start, with its cost. Flyers reach occupied cells too.

    This is Dijkstra's search, and lazy, so a caller who seeks one cell pays for no more. A cell costs the
    same from every side, which makes the first path that finds it the cheapest.
    """
    costs = gait.costs
    obstacles = () if gait.passes_units else occupied
    frontier = sorted((0, start) for start in starts)
    seen = {start for _, start in frontier}
    while frontier:
        spent, here = heappop(frontier)
        for cell in NEIGHBOURS[here]:
            if cell in seen or cell in obstacles:
                continue
            seen.add(cell)
            step = costs.get(board[cell[1]][cell[0]])
            if step is not None and (total := spent + step) <= budget:
                yield cell, total
                if total < budget:
                    heappush(frontier, (total, cell))
