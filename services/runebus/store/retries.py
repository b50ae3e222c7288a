"""Trying again. The wait doubles from 50 ms to 1 s, so that no loop spins while a server is away."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeAlias, TypeVar

from redis.asyncio.retry import Retry
from redis.backoff import ExponentialBackoff

T = TypeVar("T")
Errors: TypeAlias = tuple[type[Exception], ...]

_BACKOFF = ExponentialBackoff(cap=1.0, base=0.025)
_FOREVER = -1


async def back_off(failures: int) -> None:
    """Waits for as long as suits this many failures in a row."""
    await asyncio.sleep(_BACKOFF.compute(failures))


async def retry(
    attempt: Callable[[], Awaitable[T]], errors: Errors, on_error: Callable[[Exception], None] | None = None
) -> T:
    """Repeats `attempt` for as long as it raises one of `errors`. To give up, `on_error` raises."""

    async def report(error: Exception) -> None:
        if on_error is not None:
            on_error(error)

    return await Retry(_BACKOFF, _FOREVER, errors).call_with_retry(attempt, report)
