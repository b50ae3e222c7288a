"""The board's geometry. A cell is `(x, y)` from the top left, and a board is `board[y][x]`."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TypeAlias

from msgspec import Struct

SIZE = 10

Cell: TypeAlias = tuple[int, int]
Board: TypeAlias = tuple[str, ...]


class Region(Struct, frozen=True, forbid_unknown_fields=True):
    """A rectangle that an effect applies to: anything from one cell, by way of a row, to the whole board."""

    x: int
    y: int
    width: int
    height: int

    def cells(self) -> list[Cell]:
        columns = range(self.x, self.x + self.width)
        return [(x, y) for y in range(self.y, self.y + self.height) for x in columns]


def on_board(cell: Cell) -> bool:
    return 0 <= cell[0] < SIZE and 0 <= cell[1] < SIZE


CELLS = tuple(Region(0, 0, SIZE, SIZE).cells())
NEIGHBOURS = {
    (x, y): tuple(filter(on_board, ((x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)))) for x, y in CELLS
}


def letter_at(board: Board, cell: Cell) -> str:
    return board[cell[1]][cell[0]]


def painted(board: Board, cells: Iterable[Cell], letter: str) -> Board:
    rows = list(board)
    for x, y in cells:
        rows[y] = rows[y][:x] + letter + rows[y][x + 1 :]
    return tuple(rows)


def within(reach: int, one: Cell, other: Cell) -> bool:
    dx, dy = other[0] - one[0], other[1] - one[1]
    return dx * dx + dy * dy <= reach * reach


@lru_cache(maxsize=1_024)
def cells_within(reach: int, centre: Cell) -> tuple[Cell, ...]:
    return tuple(cell for cell in CELLS if within(reach, centre, cell))


@cache
def sight_line(origin: Cell, target: Cell) -> tuple[Cell, ...]:
    """The cells strictly between the two. The way back may cross other cells."""
    dx, dy = target[0] - origin[0], target[1] - origin[1]
    steps = max(abs(dx), abs(dy))
    return tuple(
        (origin[0] + _toward_zero(dx * step, steps), origin[1] + _toward_zero(dy * step, steps))
        for step in range(1, steps)
    )


def _toward_zero(dividend: int, divisor: int) -> int:
    # `//` alone rounds down, which would bend shots to the left and upward.
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)
