"""Makes sure that Ctrl-C stops a command on Python 3.11 too."""

import asyncio
import sys
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def reliable_cancellation() -> Iterator[None]:
    """Before 3.12, `wait_for` drops a cancellation that comes as its task ends. redis-py sends through it."""
    if sys.version_info >= (3, 12):
        yield
        return
    original = asyncio.wait_for

    async def wait_for(fut: Awaitable[T], timeout: float | None) -> T:
        async with asyncio.timeout(timeout):
            return await fut

    asyncio.wait_for = wait_for  # type: ignore[assignment]
    try:
        yield
    finally:
        asyncio.wait_for = original
