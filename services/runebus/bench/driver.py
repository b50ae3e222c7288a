"""Drives lanes, as fast as they answer or at a fixed rate, and times their steps."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import TypeAlias

from msgspec import Struct

from runebus.errors import RunebusError
from runebus.tasks import cancel_all

# A match or a player, with one step in flight. It yields when that step has arrived.
Lane: TypeAlias = AsyncIterator[None]

# How long the steps that are in flight at the end may take.
TIMEOUT_SECONDS = 20.0


class Pacing(Struct, frozen=True, kw_only=True):
    """Without a `rate`, in steps a second for all lanes together, each lane goes as fast as it can."""

    seconds: float
    warm_up: float
    rate: float | None = None


class LoadFigures(Struct, frozen=True):
    steps: int
    seconds: float
    per_second: float
    p50_ms: float
    p99_ms: float
    max_ms: float


async def drive(
    lanes: Sequence[Lane], pacing: Pacing, window: Callable[[], AbstractContextManager[object]] = nullcontext
) -> LoadFigures:
    """`window` is entered for the measured time, which follows the warm-up."""
    latencies: list[float] = []
    first_due, is_running = perf_counter(), True

    async def at_full_speed(lane: Lane) -> None:
        began = perf_counter()
        async for _ in lane:
            latencies.append((now := perf_counter()) - began)
            began = now
            if not is_running:
                return

    async def on_schedule(lane: Lane, due: float, interval: float) -> None:
        while is_running:
            # A lane that is late counts its wait. One that is early doesn't count our timer's error.
            if (began := due) > perf_counter():
                await asyncio.sleep(min(due, ends) - perf_counter())
                if due > ends:
                    return
                began = perf_counter()
            await anext(lane)
            latencies.append(perf_counter() - began)
            due += interval

    rate, ends = pacing.rate, first_due + pacing.warm_up + pacing.seconds
    tasks = [
        asyncio.create_task(
            at_full_speed(lane)
            if rate is None
            else on_schedule(lane, first_due + number / rate, len(lanes) / rate)
        )
        for number, lane in enumerate(lanes)
    ]
    failure = asyncio.gather(*tasks)
    try:
        await _unless(failure, pacing.warm_up)
        with window():
            first, began = len(latencies), perf_counter()
            await _unless(failure, pacing.seconds)
            # A window that is shorter than one step goes on until it has one.
            while len(latencies) == first and not failure.done() and perf_counter() < ends + TIMEOUT_SECONDS:
                await _unless(failure, 0.01)
            measured, seconds = sorted(latencies[first:]), perf_counter() - began
        is_running = False
        await _unless(failure, TIMEOUT_SECONDS, or_until_done=True)
        if not failure.done():
            raise RunebusError(f"a step has had no answer for {TIMEOUT_SECONDS:g} s")
    finally:
        await cancel_all(tasks)
        failure.add_done_callback(lambda done: done.cancelled() or done.exception())
    if not measured:
        raise RunebusError(f"no step arrived in {seconds:.1f} s; measure for longer")
    p50, p99, most = (1000 * measured[int(share * (len(measured) - 1))] for share in (0.5, 0.99, 1))
    return LoadFigures(len(measured), seconds, len(measured) / seconds, p50, p99, most)


async def _unless(
    lanes: "asyncio.Future[list[None]]", seconds: float, *, or_until_done: bool = False
) -> None:
    """Wait, but raise at once what a lane raises."""
    ends = perf_counter() + seconds
    await asyncio.wait([lanes], timeout=seconds)
    if lanes.done():
        lanes.result()
        if not or_until_done:
            await asyncio.sleep(ends - perf_counter())
