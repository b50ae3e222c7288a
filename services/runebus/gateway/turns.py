"""Keeps reads from holding up moves. Whatever a client asks for, apart from a command, runs through `Turns`.

The process has one thread, and a move needs about a dozen rounds of its loop. So in each round the other
work gets only a short slice of time, and while a move is under way, only a share of what the rest has taken.
"""

import asyncio
import random
import types
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from runebus.gateway.denial import Denied
from runebus_contracts.gateway import GatewayCode

T = TypeVar("T")

SLICE_SECONDS = 0.001
LONGEST_SLICE_SECONDS = 0.05
# Of the time that the rest takes. With moves always under way, reads still get a quarter of the whole.
SHARE_BESIDE_MOVES = 1 / 3
# New reads are refused while an earlier one has waited this long.
MAX_WAIT_SECONDS = 10.0
# A step's length isn't known beforehand. Enough are woken to fill the slice if they are this short.
SHORT_STEP_SECONDS = 0.0001


class _Waiter(NamedTuple):
    since: float
    woken: asyncio.Future[None]


class Turns:
    """A piece of work is charged for each step from one `await` to the next, and waits when time is used up.

    Work that comes back from the store goes first, so that little is ever half done. New work, and work that
    has offered to wait by `asyncio.sleep(0)`, go in the order in which they came.
    """

    def __init__(self, is_move_under_way: Callable[[], bool]) -> None:
        self._is_move_under_way = is_move_under_way
        self._left = SLICE_SECONDS
        self._resuming: deque[_Waiter] = deque()
        self._queued: deque[_Waiter] = deque()
        # Those who were woken in vain, which keep their places.
        self._passed_over: list[tuple[deque[_Waiter], _Waiter]] = []
        # When the round began, moved on by the time that was charged in it. None while nothing is due.
        self._round_began: float | None = None

    def refusal(self) -> Denied | None:
        """`busy`, if a new read would have to wait too long."""
        if not self._queued or perf_counter() - self._queued[0].since < MAX_WAIT_SECONDS:
            return None
        # At random, so that those who were turned away together don't return together.
        return Denied(
            GatewayCode.BUSY, "too many are reading; try again shortly", round(random.uniform(1, 4), 2)
        )

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return await self._step_through(work)
        finally:
            work.close()

    @types.coroutine
    def _step_through(self, work: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
        """It stands between `work` and its task, as `await` would, and passes all on between them."""
        awaited: object = None
        must_queue = bool(self._queued or self._resuming)
        while True:
            thrown: BaseException | None = None
            try:
                if awaited is not None:
                    yield awaited
                if must_queue or self._left <= 0:
                    yield from self._wait(self._queued if awaited is None else self._resuming).__await__()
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

    async def _wait(self, queue: deque[_Waiter]) -> None:
        loop = asyncio.get_running_loop()
        queue.append(waiter := _Waiter(perf_counter(), loop.create_future()))
        self._charge(waiter.since)
        await waiter.woken
        while self._left <= 0:
            self._passed_over.append((queue, waiter := _Waiter(waiter.since, loop.create_future())))
            await waiter.woken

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
        if self._is_move_under_way():
            earned = others * SHARE_BESIDE_MOVES
            self._left = min(self._left + earned, max(earned, SLICE_SECONDS), LONGEST_SLICE_SECONDS)
        else:
            self._left = min(max(others, SLICE_SECONDS), LONGEST_SLICE_SECONDS)
        for queue, waiter in reversed(self._passed_over):
            queue.appendleft(waiter)
        self._passed_over.clear()
        if self._left <= 0:
            loop.call_later(SLICE_SECONDS, self._next_round)
        elif self._wake():
            loop.call_soon(self._next_round)
        else:
            self._round_began = None

    def _wake(self) -> bool:
        room, has_woken = self._left, False
        while room > 0 and (queue := self._resuming or self._queued):
            if not (woken := queue.popleft().woken).cancelled():
                woken.set_result(None)
                room, has_woken = room - SHORT_STEP_SECONDS, True
        return has_woken
