import asyncio


class Backoff:
    """Waits a little longer after each failure in a row, so that no loop spins while the store is away."""

    FIRST_SECONDS = 0.05
    LONGEST_SECONDS = 1.0

    def __init__(self) -> None:
        self.failures = 0

    def reset(self) -> None:
        self.failures = 0

    async def wait(self) -> None:
        self.failures += 1
        await asyncio.sleep(min(self.FIRST_SECONDS * 2 ** min(self.failures - 1, 10), self.LONGEST_SECONDS))
