"""Tries a call in a copy of this process. Only a copy's death is held against a call: a server's own
could have had any cause."""

import faulthandler
import os
import resource
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress

from runebus.bus.budget.errors import ProcessEnded
from runebus.bus.budget.kill_timer import KILL_SIGNAL

# SIGKILL may come from outside, or for want of memory, so it counts only if every try ends by it.
TRIES = 3

_SURVIVED = b"\0survived"


def try_in_a_copy(call: Callable[[], object]) -> ProcessEnded | None:
    """None if the call returns or raises."""
    for _ in range(TRIES):
        status, report = _run_copy(call)
        if report.endswith(_SURVIVED):
            return None
        if status != -signal.SIGKILL:
            break
    if status == -KILL_SIGNAL:
        cause = "the call was over its budget and couldn't be interrupted"
    elif status < 0:
        cause = f"the call ends its process with signal {-status} ({signal.strsignal(-status)})"
    else:
        cause = f"the call ends its process with exit status {status}"
    # The innermost frames come first.
    stack = "".join(report.decode(errors="replace").splitlines(keepends=True)[:30])
    return ProcessEnded(f"{stack}ProcessEnded: {cause}")


def _run_copy(call: Callable[[], object]) -> tuple[int, bytes]:
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        try:
            # The copy runs one pure function, which needs no lock that another thread could hold.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()
            if not child:
                _be_the_copy(call, writing)
        finally:
            os.close(writing)
        report = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), report


def _be_the_copy(call: Callable[[], object], report: int) -> None:
    try:
        with suppress(BaseException):
            # The event loop's pipe is shared with the server, which would take our signals for its own.
            signal.set_wakeup_fd(-1)
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            faulthandler.enable(report, all_threads=False)
            faulthandler.register(KILL_SIGNAL, report, all_threads=False, chain=True)
            call()
        os.write(report, _SURVIVED)
    finally:
        os._exit(0)
