"""The load's own sums. Sleeps give only lower bounds, so nothing here depends on the machine's speed."""

import asyncio

import pytest

from runebus.bench import driver
from runebus.bench.driver import Pacing, drive
from runebus.errors import RunebusError


async def lane(steps, seconds=0.0):
    while True:
        await asyncio.sleep(seconds)
        steps.append(1)
        yield


async def test_a_fixed_rate_is_not_exceeded():
    steps = []
    figures = await drive([lane(steps) for _ in range(5)], Pacing(seconds=1, warm_up=0, rate=50))
    assert 0 < figures.steps <= len(steps) <= 51


async def test_a_lane_that_cannot_keep_up_counts_its_wait():
    figures = await drive([lane([], 0.05)], Pacing(seconds=1, warm_up=0, rate=1_000))
    assert figures.max_ms >= 45 * figures.steps


async def test_a_failing_lane_ends_the_run_and_so_does_a_silent_one(monkeypatch):
    async def failing():
        yield
        raise RunebusError("refused")

    with pytest.raises(RunebusError, match="refused"):
        await drive([failing(), lane([], 0.01)], Pacing(seconds=600, warm_up=0))
    monkeypatch.setattr(driver, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(RunebusError, match="no answer"):
        await drive([lane([], 600), lane([], 0.01)], Pacing(seconds=0.05, warm_up=0))
