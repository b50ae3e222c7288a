"""Keeps other work from holding up moves.

The process has one thread, and a move needs about a dozen rounds of its loop. So in each round, all the work
that runs through one `Turns` gets only a short slice of time.
"""

import asyncio
import types
from collections.abc import Coroutine, Generator
from heapq import heappop, heappush
from itertools import count
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

SLICE_SECONDS = 0.001
LONGEST_SLICE_SECONDS = 0.01
# A step's length isn't known beforehand. Enough are woken to fill the slice if they are this short.
SHORT_STEP_SECONDS = 0.0001
# Older work has at most this head start, since the newer waits inside a call to the store that can time out.
HEAD_START_SECONDS = 0.5
# A loop over commands or records offers to wait after this many, which take about a slice.
ITEMS_IN_A_STEP = 16


class _Waiter(NamedTuple):
    since: float
    number: int
    woken: asyncio.Future[None]


class Turns:
    """A piece of work is charged for each step from one `await` to the next, and waits when time is used up.

    Work that comes back from the store goes first, the oldest of it first, so that little is ever half done
    and a crowd's doesn't all end at once. New work, and work that has offered to wait by `asyncio.sleep(0)`,
    go in the order in which they came.
    """

    def __init__(self) -> None:
        self._left = SLICE_SECONDS
        # Both are heaps.
        self._resuming: list[_Waiter] = []
        self._queued: list[_Waiter] = []
        self._numbers = count()
        # When the round began, moved on by the time that was charged in it. None while nothing is due.
        self._round_began: float | None = None

    def longest_wait(self) -> float:
        """For how many seconds the first in the queue has waited."""
        return perf_counter() - self._queued[0].since if self._queued else 0

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return await self._step_through(work)
        finally:
            work.close()

    @types.coroutine
    def _step_through(self, work: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
        """It stands between `work` and its task, as `await` would, and passes all on between them."""
        awaited: object = None
        must_queue, work_began = bool(self._queued or self._resuming), perf_counter()
        while True:
            thrown: BaseException | None = None
            try:
                if awaited is not None:
                    yield awaited
                if must_queue or self._left <= 0:
                    queue, since = self._queued, perf_counter()
                    if awaited is not None:
                        queue, since = self._resuming, max(work_began, since - HEAD_START_SECONDS)
                    yield from self._wait(queue, since).__await__()
            except GeneratorExit:
                raise
            except BaseException as error:
                thrown = error
            began, must_queue = perf_counter(), False
            try:
                awaited = work.send(None) if thrown is None else work.throw(thrown)
            except StopIteration as stop:
                result: T = stop.value
                return result
            finally:
                self._charge(began)

    async def _wait(self, queue: list[_Waiter], since: float) -> None:
        """Whoever is woken in vain keeps their place."""
        loop, number = asyncio.get_running_loop(), next(self._numbers)
        self._charge(perf_counter())
        while True:
            heappush(queue, waiter := _Waiter(since, number, loop.create_future()))
            await waiter.woken
            if self._left > 0:
                return

    def _charge(self, began: float) -> None:
        now = perf_counter()
        self._left -= now - began
        if self._round_began is None:
            self._round_began = now
            asyncio.get_running_loop().call_soon(self._next_round)
        else:
            self._round_began += now - began

    def _next_round(self) -> None:
        assert self._round_began is not None
        now, loop = perf_counter(), asyncio.get_running_loop()
        others, self._round_began = now - self._round_began, now
        self._left = min(self._next_slice(self._left, others), LONGEST_SLICE_SECONDS)
        if self._left <= 0:
            loop.call_later(SLICE_SECONDS, self._next_round)
        elif self._wake():
            loop.call_soon(self._next_round)
        else:
            self._round_began = None

    def _next_slice(self, left: float, others: float) -> float:
        """`left` is what the last one had to spare, and `others` what the rest of its round took."""
        return max(others, SLICE_SECONDS)

    def _wake(self) -> bool:
        room, has_woken = self._left, False
        while room > 0 and (queue := self._resuming or self._queued):
            if not (woken := heappop(queue).woken).cancelled():
                woken.set_result(None)
                room, has_woken = room - SHORT_STEP_SECONDS, True
        return has_woken
