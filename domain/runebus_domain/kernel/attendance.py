"""Who has really played in a timed match: the turns that each seat took part in, and those that it missed."""

from collections.abc import Collection
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace


class SeatAttendance(Struct, frozen=True, gc=False):
    """`moves` counts only those that stand, so a move and its undo leave every figure as it was."""

    moves: int = 0
    turns: int = 0
    moves_at_last_turn: int = 0
    timeouts: int = 0
    moves_at_last_timeout: int = 0

    @property
    def missed(self) -> int:
        """The turns in a row that the seat has let run out."""
        return 0 if self.moves > self.moves_at_last_timeout else self.timeouts


Attendance: TypeAlias = tuple[SeatAttendance, ...]


def with_moves(attendance: Attendance, seat: int, count: int) -> Attendance:
    own = attendance[seat]
    return (*attendance[:seat], replace(own, moves=own.moves + count), *attendance[seat + 1 :])


def with_timeout(attendance: Attendance, seat: int) -> Attendance:
    own = attendance[seat]
    late = replace(own, timeouts=own.missed + 1, moves_at_last_timeout=own.moves)
    return (*attendance[:seat], late, *attendance[seat + 1 :])


def with_stand_in(attendance: Attendance, seat: int) -> Attendance:
    """The bot doesn't inherit the turns that its player missed."""
    return (*attendance[:seat], replace(attendance[seat], timeouts=0), *attendance[seat + 1 :])


def with_turn_ended(attendance: Attendance, shared_by: Collection[int]) -> Attendance:
    """It counts for each seat that moved in it.

    Where one move plays a turn for several seats, it counts for those of them that have played before.
    Otherwise a seat could watch a whole army battle, and leave for nothing just before it lost.
    """
    return tuple(
        replace(own, turns=own.turns + 1, moves_at_last_turn=max(own.moves, own.moves_at_last_turn))
        if own.moves > own.moves_at_last_turn or (own.turns and seat in shared_by)
        else own
        for seat, own in enumerate(attendance)
    )
