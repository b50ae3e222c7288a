"""Sets of cells as the bits of one integer, so that a search takes a step from all of them at once.

The cell `(x, y)` is bit `x * COLUMN + y`. Each column has a spare bit, so that no step wraps round the board.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress
from typing import TypeAlias

from runebus_domain.games.elementar.model.grid import CELLS, SIZE, Board, Cell

CellSet: TypeAlias = int

COLUMN = SIZE + 1
BIT = {(x, y): 1 << (x * COLUMN + y) for x, y in CELLS}

_BY_BIT = [divmod(bit, COLUMN) for bit in range(SIZE * COLUMN)]
_DIGITS_AS_FLAGS = bytes.maketrans(b"01", b"\0\1")


def set_of(cells: Iterable[Cell]) -> CellSet:
    """No cell may come twice."""
    return sum(map(BIT.__getitem__, cells))


def cells_in(cells: CellSet) -> Iterator[Cell]:
    """In sorted order."""
    return compress(_BY_BIT, f"{cells:b}"[::-1].encode().translate(_DIGITS_AS_FLAGS))


def beside(cells: CellSet) -> CellSet:
    """It may have bits that are no cell's."""
    return cells << 1 | cells >> 1 | cells << COLUMN | cells >> COLUMN


@lru_cache(maxsize=2_048)
def cells_by_letter(board: Board) -> tuple[tuple[str, CellSet], ...]:
    found: dict[str, CellSet] = {}
    for cell, letter in zip(CELLS, "".join(board), strict=True):
        found[letter] = found.get(letter, 0) | BIT[cell]
    return tuple(found.items())
