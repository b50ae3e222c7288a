"""Timers that end the process unless they are set again in time. Only the kernel can stop a loop in C that
never looks for signals. Each takes seconds of processor time, or 0 to turn it off."""

import ctypes
import faulthandler
import signal
import sys
import time
from collections.abc import Callable
from typing import TypeAlias

KILL_SIGNAL = signal.SIGVTALRM

KillTimer: TypeAlias = Callable[[float], object]


def no_timer(seconds: float) -> None:
    pass


def process_timer(seconds: float) -> None:
    """For a process in which only one thread works."""
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def thread_timer() -> KillTimer:
    """Counts this thread's time alone, or a query on other threads could run it down. Only Linux has one."""
    if sys.platform != "linux":
        return no_timer
    library, timer = ctypes.CDLL("librt.so.1", use_errno=True), ctypes.c_void_p()
    # A `struct sigevent`: a pointer, the signal, and 0 for SIGEV_SIGNAL.
    event = (ctypes.c_int * 16)()
    event[ctypes.sizeof(ctypes.c_void_p) // ctypes.sizeof(ctypes.c_int)] = KILL_SIGNAL
    if library.timer_create(time.CLOCK_THREAD_CPUTIME_ID, event, ctypes.byref(timer)):
        raise OSError(ctypes.get_errno(), "timer_create failed")
    faulthandler.register(KILL_SIGNAL, chain=True)

    def set_timer(seconds: float) -> None:
        library.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, int(seconds), int(seconds % 1 * 1e9)), None)

    return set_timer
