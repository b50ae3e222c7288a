"""The one way into a game's code.

A call only notes that it has begun. A timer on processor time checks at it now and then, so a call costs no
system call, and a process that is paused or starved uses up no budget.
"""

import atexit
import faulthandler
import gc
import mmap
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from operator import length_hint
from pathlib import Path
from threading import get_ident
from types import FrameType
from typing import Any, TypeAlias, TypeVar

import structlog

from runebus.bus.budget import kill_timer, notes
from runebus.bus.budget.errors import GameFault, Interrupt, OverBudget, ProcessEnded, over_budget
from runebus.bus.budget.limits import Budgets, configured_seconds
from runebus.bus.budget.suspects import GameCall, Suspect
from runebus.bus.budget.threads import each_traced, run_traced
from runebus.bus.budget.trial import try_in_a_copy

T = TypeVar("T")
# How many calls have begun, and how many items of the latest loop are left. Each place has a whole budget.
_Place: TypeAlias = tuple[int, int]

# Each check writes to the event loop's signal pipe, which is small, so they are frequent only when needed.
CHECK_SECONDS = 0.1
FAST_CHECK_SECONDS = 0.005
# One long pause, such as for memory, falls between two checks, so it can't stop a call by itself.
LEAST_CHECKS = 3
FULL_COLLECTION = 2
# What a call that can't be interrupted gets on top of its budget, in a server and in a trial.
KILL_AFTER_SECONDS = 4.0
TRIAL_KILL_AFTER_SECONDS = 0.5
MAX_INTERRUPTS = 50
# A call is waiting, as in a sleep, if it uses almost no processor time while another thread wakes on time.
WAKE_SECONDS = 0.1
LEAST_WAKES = 5
WAITING_SHARE = 0.05
ON_TIME = 1.15

_write_note = notes.NOTE.pack_into

log = structlog.get_logger()


@dataclass
class _RunningCall:
    """A call that a check has found under way."""

    place: _Place
    sort: str
    since: float
    spent: float = 0.0
    checks: int = 0
    interrupts: int = 0


class Guard:
    def __init__(self, seconds: float) -> None:
        self.budgets = Budgets(seconds)
        self.overruns = self._calls = 0
        self._items: Iterator[object] = iter(())
        self._suspects: dict[str, Suspect] = {}
        self._folder: Path | None = None
        self._collecting_since: float | None = None
        self._seconds_collecting = 0.0
        self._start_afresh()
        os.register_at_fork(after_in_child=self._start_afresh)
        # Python drops its handlers on the way out, and the timer's signal would then be fatal.
        atexit.register(self._stop_timers)

    def _start_afresh(self) -> None:
        """A forked process has none of its parent's timers or threads, and must leave its note alone."""
        self._call: tuple[str, int, object, object] | None = None
        self._note: bytearray | mmap.mmap = bytearray(notes.NOTE.size)
        # The main thread, while the timer runs.
        self._timed_thread: int | None = None
        self._has_started = False
        self._calls_at_last_check = -1
        self._seen: _RunningCall | None = None
        self._waiting: tuple[_Place, float] | None = None
        self._overrun: OverBudget | None = None
        self._kill_timer: kill_timer.KillTimer = kill_timer.no_timer
        self._kill_after = KILL_AFTER_SECONDS
        self._is_server = self._is_trial = False

    def run(
        self,
        stream: str,
        version: int,
        activity: object,
        detail: object,
        function: Callable[..., T],
        *args: Any,
    ) -> T:
        """Call a pure function. Raises what it raises, or a `GameFault`.

        `activity` names the sort of call. With `detail`, the first four tell it from any call that could end
        differently. A `stream` of "" is no stream's, and nothing is remembered of it.
        """
        if self._call is not None and self._timed_thread == get_ident():
            return function(*args)
        call = stream, version, activity, detail
        if self._timed_thread != get_ident() or stream in self._suspects:
            if threading.current_thread() is not threading.main_thread():
                return run_traced(self.budgets.seconds, partial(function, *args))
            self._prepare(GameCall(*call), partial(function, *args))
        self._calls += 1
        _write_note(self._note, 0, True, version, stream.encode())
        self._call = call
        try:
            # A check may have stopped the timers just before the call was noted.
            if self._timed_thread is None:
                self._set_timers()
            return function(*args)
        except Exception:
            raise
        except BaseException as escape:
            self._call = None
            # A server has its own handler for Ctrl-C.
            if isinstance(escape, KeyboardInterrupt) and not self._is_server:
                raise
            raise ProcessEnded("".join(traceback.format_exception(escape)).rstrip()) from None
        finally:
            self._call = None
            self._note[0] = 0
            # Even if the game caught the interruption and went on to return something.
            if self._overrun is not None:
                raise self._end_overrun(GameCall(*call), self._overrun) from None

    def each(self, items: list[T]) -> Iterator[T]:
        """For a loop within a call, such as a fold: each item gets a whole budget."""
        if self._timed_thread != get_ident():
            return each_traced(items)
        self._items = remaining = iter(items)
        return remaining

    def steps(self, count: int) -> Iterator[int]:
        """A bot's `steps`."""
        return self.each(list(range(count)))

    @property
    def _place(self) -> _Place:
        return self._calls, length_hint(self._items)

    def protect_server(self) -> None:
        """From here on a call that ends this process leaves a note, and one that can't be stopped ends it."""
        self._is_server = True
        faulthandler.enable()
        try:
            self._kill_timer = kill_timer.thread_timer()
            self._folder = notes.notes_folder()
            self._note = notes.open_note(self._folder)
        except OSError as error:
            log.warning("can't keep a note of calls into games", cause=str(error))
        self.read_notes()

    def read_notes(self) -> None:
        """Learn what the servers that have died on this machine were doing."""
        for stream, version in notes.interrupted_calls(self._folder) if self._folder else ():
            if stream:
                self._suspects.setdefault(stream, Suspect()).versions.add(version)

    @contextmanager
    def suspecting(self, streams: Collection[str]) -> Iterator[None]:
        """Within the block, each call for these streams is first tried in a copy of the process."""
        suspects = [self._suspects.setdefault(stream, Suspect()) for stream in streams if stream]
        for suspect in suspects:
            suspect.suspicions += 1
        try:
            yield
        finally:
            for suspect in suspects:
                suspect.suspicions -= 1
            self._drop_cleared()

    def _prepare(self, call: GameCall, function: Callable[[], object]) -> None:
        if (suspect := self._suspects.get(call.stream)) is not None and not self._is_trial:
            if fault := suspect.known_failure(call):
                raise fault
            if suspect.needs_trial(call) and (fault := try_in_a_copy(partial(self._try, call, function))):
                suspect.suspicions += 1
                self._note_failure(call, fault)
                raise fault
            if suspect.is_cleared:
                del self._suspects[call.stream]
        if not self._has_started:
            self._has_started = True
            signal.signal(signal.SIGPROF, self._check)
            if self._note_collection not in gc.callbacks:
                gc.callbacks.insert(0, self._note_collection)
            threading.Thread(target=self._watch_for_waiting, name="budget", daemon=True).start()

    def _note_collection(self, phase: str, info: dict[str, int]) -> None:
        """A full collection of a large heap can take a whole budget, which is no fault of the call."""
        if phase == "start" and info["generation"] == FULL_COLLECTION and get_ident() == self._timed_thread:
            self._collecting_since = time.thread_time()
        elif phase == "stop" and self._collecting_since is not None:
            self._seconds_collecting += time.thread_time() - self._collecting_since
            self._collecting_since = None

    def _own_time(self) -> float:
        return (self._collecting_since or time.thread_time()) - self._seconds_collecting

    def _try(self, call: GameCall, function: Callable[[], object]) -> None:
        self._is_trial = True
        self._kill_timer, self._kill_after = kill_timer.process_timer, TRIAL_KILL_AFTER_SECONDS
        self.run(*call, function)

    def _set_timers(self) -> None:
        self._timed_thread = get_ident()
        interval = min(CHECK_SECONDS, self.budgets.seconds / 10)
        interval = FAST_CHECK_SECONDS if self.budgets.any_is_shrunk else interval
        signal.setitimer(signal.ITIMER_PROF, interval, interval)
        self._kill_timer(self.budgets.seconds + self._kill_after)

    def _stop_timers(self) -> None:
        if self._timed_thread is not None:
            self._timed_thread = None
            signal.setitimer(signal.ITIMER_PROF, 0)
            self._kill_timer(0)

    def _check(self, _: int, frame: FrameType | None) -> None:
        """The timer's handler. It runs on the main thread, between two steps of whatever that is doing."""
        seen, is_idle = self._seen, self._calls == self._calls_at_last_check
        self._calls_at_last_check = self._calls
        if seen is not None and self._overrun is None and (self._call is None or seen.place != self._place):
            if seen.spent:
                self.budgets.note_finished(seen.sort, seen.spent)
            seen = self._seen = None
        if self._call is None and is_idle:
            self._stop_timers()
            return
        if self._overrun is None and self._timed_thread is not None:
            self._set_timers()
        if self._call is None or frame is None or frame.f_code is _RUN:
            return
        if seen is None:
            seen = self._seen = _RunningCall(self._place, GameCall(*self._call).sort, self._own_time())
        seen.spent, seen.checks = self._own_time() - seen.since, seen.checks + 1
        budget = self.budgets.of(seen.sort)
        if self._overrun is not None or (seen.spent >= budget and seen.checks >= LEAST_CHECKS):
            self._interrupt(seen, frame, f"took more than its {budget:.3g} s of processor time")
        # A debugger waits for a person.
        if self._waiting is not None and self._waiting[0] == self._place and not _is_being_debugged(frame):
            self._interrupt(seen, frame, f"waited for {self._waiting[1]:.2g} s")
        self._waiting = None

    def _interrupt(self, seen: _RunningCall, frame: FrameType, cause: str) -> None:
        stack = (each for each, _ in traceback.walk_stack(frame))
        frames = list(takewhile(lambda each: each.f_code is not _RUN, stack))
        # A check may itself be interrupted by the next, and the collector would swallow the interruption.
        if any(each.f_code is _CHECK or each.f_code is _NOTE for each in frames):
            return
        seen.interrupts += 1
        if self._overrun is None:
            self._overrun = over_budget(f"`{seen.sort}` {cause}", frames)
        elif seen.interrupts > MAX_INTERRUPTS:
            self._kill_timer(0.001)
        else:
            # The game catches everything. This raises again at its next line, which is outside its `try`.
            sys.settrace(lambda *_: None)
            for each in frames:
                each.f_trace = _raise_interrupt
        raise Interrupt

    def _end_overrun(self, call: GameCall, overrun: OverBudget) -> OverBudget:
        if self._seen is not None and self._seen.interrupts > 1:
            sys.settrace(None)
        self._overrun = self._seen = None
        self._note_failure(call, overrun)
        self._set_timers()
        return overrun

    def _note_failure(self, call: GameCall, fault: GameFault) -> None:
        self.overruns += 1
        if call.stream:
            self.budgets.note_overrun(call.sort)
            self._drop_cleared()
            self._suspects.setdefault(call.stream, Suspect()).note_failure(call, fault)

    def _drop_cleared(self) -> None:
        self._suspects = {stream: each for stream, each in self._suspects.items() if not each.is_cleared}

    def _watch_for_waiting(self) -> None:
        """A call that sleeps or is deadlocked never runs the timer down, so a thread looks out for those.

        It must not read the main thread's frames: walking a stack that is in use can crash Python.
        """
        wakes: deque[tuple[float, float]] = deque()
        place = self._place
        while True:
            time.sleep(WAKE_SECONDS)
            call, thread = self._call, self._timed_thread
            if call is None or place != self._place:
                place = self._place
                wakes.clear()
            if call is None or thread is None:
                continue
            wakes.append((time.monotonic(), time.process_time()))
            needed = max(round(2 * self.budgets.of(GameCall(*call).sort) / WAKE_SECONDS), LEAST_WAKES)
            if len(wakes) <= needed:
                continue
            (began, used_before), (now, used) = wakes.popleft(), wakes[-1]
            is_on_time = now - began < len(wakes) * WAKE_SECONDS * ON_TIME
            if is_on_time and used - used_before < (now - began) * WAITING_SHARE:
                self._waiting = place, now - began
                signal.pthread_kill(thread, signal.SIGPROF)


def _raise_interrupt(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise Interrupt
    return _raise_interrupt


def _is_being_debugged(frame: FrameType) -> bool:
    stack = traceback.walk_stack(frame)
    return any(each.f_globals.get("__name__", "").startswith(("bdb", "pydevd")) for each, _ in stack)


_RUN, _CHECK, _NOTE = Guard.run.__code__, Guard._check.__code__, Guard._note_collection.__code__

GUARD = Guard(configured_seconds())
