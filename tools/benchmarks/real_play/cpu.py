"""The processor time of a process and of all that it has started."""

import sys
import time
from contextlib import suppress

import psutil


def cpu_seconds(process: psutil.Process) -> float:
    """Its own, and that of its children that have ended."""
    times = process.cpu_times()
    # Linux gives psutil hundredths of a second. This is the clock that clock_getcpuclockid(3) names.
    own = time.clock_gettime(~process.pid << 3 | 2) if sys.platform == "linux" else times.user + times.system
    return own + times.children_user + times.children_system


def descendants_cpu_seconds(process: psutil.Process) -> float:
    seconds = 0.0
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess, OSError):
            seconds += cpu_seconds(child)
    return seconds
