import asyncio
from collections.abc import Iterable
from typing import Any


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancel the tasks and wait until they have ended, whatever they end with."""
    pending = set(tasks)
    while pending:
        for task in pending:
            task.cancel()
        # A cancellation that lands together with a socket timeout can be swallowed, so ask again.
        done, pending = await asyncio.wait(pending, timeout=0.5)
        for task in done:
            if not task.cancelled():
                task.exception()
