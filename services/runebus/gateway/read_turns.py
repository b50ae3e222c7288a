"""Keeps reads from holding up moves. Whatever a client asks for, apart from a command, runs through these."""

import random
from collections.abc import Callable

from runebus.gateway.denial import Denied
from runebus.turns import SLICE_SECONDS, Turns
from runebus_contracts.gateway import GatewayCode

# Of the time that the rest takes. With a few moves always under way, reads get a quarter of the whole.
SHARE_BESIDE_MOVES = 1 / 3
# With more than a few, moves are queueing, and each page that opens would only add to them.
FEW_MOVES = 16
LEAST_SHARE = 1 / 20
# New reads are refused while an earlier one has waited this long.
MAX_WAIT_SECONDS = 10.0


class ReadTurns(Turns):
    def __init__(self, moves_under_way: Callable[[], int]) -> None:
        super().__init__()
        self._moves_under_way = moves_under_way

    def refusal(self) -> Denied | None:
        """`busy`, if a new read would have to wait too long."""
        if self.longest_wait() < MAX_WAIT_SECONDS:
            return None
        # At random, so that those who were turned away together don't return together.
        return Denied(
            GatewayCode.BUSY, "too many are reading; try again shortly", round(random.uniform(1, 4), 2)
        )

    def _next_slice(self, left: float, others: float) -> float:
        if not (moves := self._moves_under_way()):
            return super()._next_slice(left, others)
        earned = others * min(SHARE_BESIDE_MOVES, max(SHARE_BESIDE_MOVES * FEW_MOVES / moves, LEAST_SHARE))
        return min(left + earned, max(earned, SLICE_SECONDS))
