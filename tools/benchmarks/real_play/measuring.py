"""Runs a row on each build: one after the other, or all at once."""

import asyncio
import gc
import multiprocessing
import os
import signal
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from statistics import fmean
from traceback import format_exc

import uvloop
from picows import WSError

from runebus.errors import RunebusError
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.row import Figures, Row

MAX_ROW_SECONDS = 600


def measure_in_turn(row: Row, builds: Sequence[Build], scale: float) -> list[Figures]:
    return [uvloop.run(_measure(row, build, scale)) for build in builds]


def measure_at_once(row: Row, builds: Sequence[Build], scale: float) -> list[Figures]:
    """The same work takes more CPU beside other work, so each build goes on until all have had a whole run.

    Its figures are the means of its whole runs.
    """
    forking = multiprocessing.get_context("fork")
    results = forking.SimpleQueue()

    def keep_running(number: int) -> None:
        # A script's background job starts with this signal ignored, and would never end.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            try:
                while True:
                    results.put((number, uvloop.run(_measure(row, builds[number], scale))))
                    # If that was the last run, the signal comes before another server is started.
                    time.sleep(0.5)
            except Exception as error:
                results.put((number, str(error) if isinstance(error, RunebusError) else format_exc()))

    runs: list[list[Figures]] = [[] for _ in builds]
    with ExitStack() as stack:
        for number in range(len(builds)):
            (process := forking.Process(target=keep_running, args=[number])).start()
            stack.callback(process.join)
            stack.callback(os.kill, process.pid, signal.SIGINT)
        while not all(runs):
            number, result = results.get()
            if isinstance(result, str):
                raise RunebusError(result)
            runs[number].append(result)
    return [{name: fmean(run[name] for run in own) for name in own[0]} for own in runs]


async def _measure(row: Row, build: Build, scale: float) -> Figures:
    # One collection of thousands of browsers takes so long that it would be the slowest move.
    gc.disable()
    gc.collect()
    try:
        return await asyncio.wait_for(row.measure(build, scale), MAX_ROW_SECONDS)
    except TimeoutError:
        raise RunebusError(f"on {build.name}, it didn't end in {MAX_ROW_SECONDS} s") from None
    except (RunebusError, OSError, EOFError, WSError) as error:
        raise RunebusError(f"on {build.name}: {error}") from None
