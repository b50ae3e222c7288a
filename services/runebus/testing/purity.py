"""Notices a read of the clock or of global randomness.

Playing twice can't find a game that reads today's date, and patching `time.time` misses `from time import
time`. So this watches the calls themselves, through the interpreter's profiling hook.
"""

import datetime
import gc
import os
import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from runebus.bus import budget
from runebus.testing.faults import Fault, Law

_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime")
_CALENDARS = ("localtime", "gmtime", "ctime", "asctime", "strftime")
_CLOCK_READS = {
    getattr(time, name, None) for name in (*_CLOCKS, *(f"{clock}_ns" for clock in _CLOCKS), *_CALENDARS)
} | {os.times}
_ENTROPY_READS = {os.urandom, getattr(os, "getrandom", None), os.getpid}
_GLOBAL_GENERATOR = random.random.__self__  # type: ignore[attr-defined]
_SEED = random.Random.seed.__code__
_NAMES = {read.__name__ for read in _CLOCK_READS | _ENTROPY_READS if read is not None}
_NAMES |= {"now", "utcnow", "today", "random", "getrandbits"}


@contextmanager
def pure() -> Iterator[None]:
    reads: list[str] = []

    def watch(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in _NAMES:
            what = _impure(function)
        elif event == "call" and frame.f_code is _SEED and frame.f_locals["a"] is None:
            what = "makes an unseeded random generator"
        else:
            return
        if what and (where := _caller(frame)):
            reads.append(f"{where} {what}. Rules may use only the state, the content and the dice")

    earlier, was_collecting = sys.getprofile(), gc.isenabled()
    # Other libraries' finalizers and collection callbacks read the clock, at any point in our code.
    gc.disable()
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(earlier if callable(earlier) else None)
        if was_collecting:
            gc.enable()
    if reads:
        raise Fault(Law.DETERMINISM, reads[0])


def _impure(function: Any) -> str | None:
    owner = getattr(function, "__self__", None)
    if function in _CLOCK_READS or (isinstance(owner, type) and issubclass(owner, datetime.date)):
        return f"reads the clock, with {function.__name__}()"
    if function in _ENTROPY_READS or owner is _GLOBAL_GENERATOR:
        return "draws on global randomness"
    return None


def _caller(frame: FrameType | None) -> str | None:
    """The innermost function outside the standard library. None while a module is being imported."""
    where = None
    while frame is not None and frame.f_globals.get("__package__") != __package__:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if frame.f_code.co_name == "<module>" or package == "logging":
            return None
        if where is None and package not in sys.stdlib_module_names:
            # The time budget reads the clock, at any point in the game's code.
            if frame.f_globals.get("__package__") == budget.__name__:
                return None
            where = f"{frame.f_code.co_name} ({frame.f_code.co_filename}, line {frame.f_lineno})"
        frame = frame.f_back
    return where
