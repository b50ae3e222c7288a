"""The budget of a call off the main thread, which gets no signals. It is slow, and no service uses it."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any, TypeVar

from runebus.bus.budget.errors import Interrupt, OverBudget, over_budget

T = TypeVar("T")

_CALL = threading.local()


def each_traced(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        _CALL.since = time.thread_time()
        yield item


def run_traced(seconds: float, function: Callable[[], T]) -> T:
    overruns: list[OverBudget] = []

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if time.thread_time() > _CALL.since + seconds:
            frames = (each for each, _ in traceback.walk_stack(frame))
            overruns.append(over_budget("the call took more than its budget of processor time", frames))
            raise Interrupt
        return trace

    _CALL.since = time.thread_time()
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        return function()
    finally:
        sys.settrace(before)
        if overruns:
            raise overruns[0] from None
