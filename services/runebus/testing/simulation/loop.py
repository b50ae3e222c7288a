"""An event loop on a virtual clock. It never waits, and runs the same callbacks in the same order."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextvars import Context
from heapq import heappop, heappush
from itertools import count
from math import ceil
from typing import Any, NoReturn, TypeAlias

from runebus.errors import RunebusError


class NotSimulated(RunebusError):
    """A service has asked for something that the simulation doesn't have."""


class Callback:
    """Takes the place of asyncio's handles, which cost several times as much."""

    __slots__ = ("args", "context", "function")

    def __init__(self, function: Callable[..., object], args: Any, context: Context | None) -> None:
        self.function: Callable[..., object] | None = function
        self.args = args
        self.context = context

    def cancel(self) -> None:
        self.function = None


_Timers: TypeAlias = list[tuple[int, int, Callback]]


class VirtualLoop(asyncio.BaseEventLoop):
    """Times are in ms since 1970. Alarms are kept apart from other timers, as they are no work in hand."""

    def __init__(self, now: int) -> None:
        super().__init__()
        self.set_debug(False)
        self.now = self.began = now
        self._soon: deque[Callback] = deque()
        self._timers: _Timers = []
        self._alarms: _Timers = []
        self._order = count()

    def after(self, delay: int, function: Callable[..., object], *args: Any) -> Callback:
        callback = Callback(function, args, None)
        heappush(self._timers, (self.now + delay, next(self._order), callback))
        return callback

    def alarm(self, due: int, function: Callable[..., object], *args: Any) -> Callback:
        callback = Callback(function, args, None)
        heappush(self._alarms, (max(due, self.now), next(self._order), callback))
        return callback

    def sleep(self, delay: int) -> asyncio.Future[None]:
        future: asyncio.Future[None] = asyncio.Future(loop=self)
        self.after(delay, wake, future)
        return future

    def run(self, is_done: Callable[[], bool], alarms_until: int, most_steps: int) -> bool:
        """Run until `is_done` or only later alarms are left. Returns False if the steps ran out first."""
        outer = asyncio._get_running_loop()
        asyncio._set_running_loop(self)
        try:
            for _ in range(most_steps):
                self._run_soon()
                if is_done() or (timers := self._earliest(alarms_until)) is None:
                    return True
                self.now, _order, callback = heappop(timers)
                self._soon.append(callback)
            self._run_soon()
            return False
        finally:
            asyncio._set_running_loop(outer)

    def _run_soon(self) -> None:
        soon = self._soon
        while soon:
            callback = soon.popleft()
            if callback.function is None:
                continue
            if callback.context is None:
                callback.function(*callback.args)
            else:
                callback.context.run(callback.function, *callback.args)

    def _earliest(self, alarms_until: int) -> _Timers | None:
        timers, alarms = self._timers, self._alarms
        while timers and timers[0][2].function is None:
            heappop(timers)
        while alarms and alarms[0][2].function is None:
            heappop(alarms)
        if timers:
            return alarms if alarms and alarms[0] < timers[0] else timers
        return alarms if alarms and alarms[0][0] <= alarms_until else None

    # The rest is what asyncio calls.

    def time(self) -> float:
        return self.now / 1000

    def call_soon(self, callback: Any, *args: Any, context: Context | None = None) -> Any:  # type: ignore[override]
        self._soon.append(handle := Callback(callback, args, context))
        return handle

    def call_later(self, delay: float, callback: Any, *args: Any, context: Context | None = None) -> Any:  # type: ignore[override]
        handle = self.after(max(ceil(delay * 1000), 0), callback, *args)
        handle.context = context
        return handle

    def call_at(self, when: float, callback: Any, *args: Any, context: Context | None = None) -> Any:  # type: ignore[override]
        return self.call_later(when - self.time(), callback, *args, context=context)

    def run_in_executor(self, *args: Any) -> NoReturn:  # type: ignore[override]
        raise NotSimulated("the simulation has no threads or sockets")

    def __del__(self) -> None:
        """It holds nothing that needs closing."""


def wake(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
