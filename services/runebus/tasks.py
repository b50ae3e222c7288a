import asyncio
from collections.abc import Iterable
from typing import Any


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancel the tasks and wait until they have ended, however they end, even if we are cancelled too."""
    pending, interruption = set(tasks), None
    while pending:
        for task in pending:
            task.cancel()
        try:
            # A cancellation that lands together with a socket's answer can be swallowed, so ask again.
            done, pending = await asyncio.wait(pending, timeout=0.5)
        except asyncio.CancelledError as cancelled:
            interruption = cancelled
            continue
        for task in done:
            if not task.cancelled():
                task.exception()
    if interruption is not None:
        raise interruption
