"""Runs slow or untrusted work in worker processes, away from the loop that serves moves."""

import asyncio
import os
import pickle
import secrets
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from contextvars import ContextVar
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

import anyio.to_process
import cloudpickle
from redis.exceptions import RedisError

from runebus.bus.budget import GameFault, ProcessEnded
from runebus.bus.crashes import describe_crash
from runebus.errors import RunebusError
from runebus.store.connection import StoreUnavailable

R = TypeVar("R")
T = TypeVar("T")

# Slow sorts of work share this many processes. Quick ones have one more, so that no one sort takes them all.
WIDTH = min(max(os.cpu_count() or 1, 2), 8)
# A sort is slow for a while after one of its calls took this much processor time, or failed.
SLOW_SECONDS = 0.1
SLOW_FOR_SECONDS = 60
# A call that takes longer, by the processor's time or by the clock, ends its process.
MAX_PROCESSOR_SECONDS = 60
MAX_SECONDS = 600
# A process may have been ended by something other than the work, such as a lack of memory.
ATTEMPTS = 3
NICENESS = 5


class ProcessPool(Generic[R]):
    """Each worker process enters `opening()` once, and gives its value to every call as the first argument.

    A process starts when work finds none idle, and ends with this one.
    """

    def __init__(self, opening: Callable[[], AbstractAsyncContextManager[R]]) -> None:
        self._opening = opening
        self._name = secrets.token_hex(8)
        self._quick, self._slow = asyncio.Semaphore(WIDTH + 1), asyncio.Semaphore(WIDTH)
        self._sorts: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(WIDTH))
        self._slow_until: defaultdict[str, float] = defaultdict(float)

    @cached_property
    def _limiter(self) -> anyio.CapacityLimiter:
        return anyio.CapacityLimiter(2 * WIDTH + 1)

    async def run(self, sort: str, work: Callable[..., Awaitable[T]], *args: Any) -> T:
        """Raises `StoreUnavailable`, or a `GameFault` for any other failure. Cancelling it stops the work."""
        for _ in range(ATTEMPTS):
            async with self._sorts[sort]:
                async with self._slow if time.monotonic() < self._slow_until[sort] else self._quick:
                    outcome = await self._attempt(work, args)
                if outcome is None or outcome.seconds > SLOW_SECONDS:
                    self._slow_until[sort] = time.monotonic() + SLOW_FOR_SECONDS
            if outcome is not None:
                if outcome.error is not None:
                    raise outcome.error
                value: T = outcome.value
                return value
        raise ProcessEnded(f"`{sort}` ended {ATTEMPTS} worker processes in a row, or ran over their limits")

    async def _attempt(self, work: Callable[..., Any], args: tuple[Any, ...]) -> "_Outcome | None":
        """None if the process ended."""
        outcome, opening, limit = None, None, MAX_PROCESSOR_SECONDS
        while outcome is None:
            try:
                outcome = await anyio.to_process.run_sync(
                    _call, self._name, opening, limit, work, args, cancellable=True, limiter=self._limiter
                )
            except anyio.BrokenWorkerProcess:
                return None
            # It is sent only to a process that lacks it. Unlike pickle, cloudpickle takes a game's lambdas.
            opening = None if outcome else cloudpickle.dumps(self._opening)
        return outcome


class _Outcome:
    value: Any = None
    error: RunebusError | None = None
    seconds = 0.0


# The rest runs in a worker process.

_opened: dict[str, Any] = {}
_open_for_good = AsyncExitStack()
_began: ContextVar[float] = ContextVar("began")


def seconds_in_call() -> float:
    """The processor time that the present call has taken. Outside a worker process it is 0."""
    now = time.process_time()
    return now - _began.get(now)


def _call(
    pool: str, opening: bytes | None, limit: float, work: Callable[..., Any], args: tuple[Any, ...]
) -> _Outcome | None:
    """None if the process needs the pool's `opening` first."""
    if pool not in _opened and opening is None:
        return None
    loop, outcome = _become_worker(), _Outcome()
    # Left to their defaults, these signals end a process even while it is stuck outside Python.
    signal.alarm(MAX_SECONDS)
    try:
        if opening is not None and pool not in _opened:
            entering = _open_for_good.enter_async_context(pickle.loads(opening)())
            _opened[pool] = loop.run_until_complete(entering)
        signal.setitimer(signal.ITIMER_VIRTUAL, limit)
        _began.set(time.process_time())
        try:
            outcome.value = loop.run_until_complete(work(_opened[pool], *args))
        finally:
            outcome.seconds = seconds_in_call()
    except (RedisError, StoreUnavailable) as error:
        outcome.error = StoreUnavailable(str(error))
    except Exception as crash:
        # As text, since not every exception survives pickling.
        outcome.error = GameFault(str(crash) if isinstance(crash, RunebusError) else describe_crash(crash))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.alarm(0)
    return outcome


@cache
def _become_worker() -> asyncio.AbstractEventLoop:
    os.nice(NICENESS)
    # Ctrl-C reaches the whole process group, and is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Nobody reads this pipe, and a full one would block the writer.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    return asyncio.new_event_loop()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
