import asyncio
import time

SLICE_SECONDS = 0.004


class Pace:
    """Cuts long work into slices, so that the other services on this event loop go on."""

    def __init__(self) -> None:
        self._since = time.monotonic()

    async def breathe(self) -> None:
        if time.monotonic() - self._since > SLICE_SECONDS:
            await asyncio.sleep(0)
            self._since = time.monotonic()
