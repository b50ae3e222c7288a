import asyncio
from time import monotonic

SLICE_SECONDS = 0.01


class Pace:
    """Cuts long work into slices, so that leases are renewed and the other logs go on."""

    def __init__(self) -> None:
        self._until = 0.0

    def is_due(self) -> bool:
        return monotonic() > self._until

    async def let_others_run(self) -> None:
        if self.is_due():
            await asyncio.sleep(0)
            self._until = monotonic() + SLICE_SECONDS
