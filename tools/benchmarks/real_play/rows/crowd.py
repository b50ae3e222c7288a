"""Guests arrive in the lobby at once. Then all join the casual queue, open their match and play a turn."""

import asyncio
import itertools
import random
from time import perf_counter

from tools.benchmarks.real_play.browser import Browser, Subscription
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    ask_for_match,
    play_turns,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, percentile_ms, scaled
from tools.benchmarks.real_play.server import running

GUESTS = 2_000


async def measure(build: Build, scale: float) -> Figures:
    matches, waits, latencies = scaled(GUESTS // 2, scale), [], []

    async def arrive(browser: Browser) -> Subscription:
        profile = await server.pages.arrive(browser)
        await server.pages.open_lobby(browser)
        return profile

    async def play(number: int, profile: Subscription) -> None:
        began = perf_counter()
        stream = await ask_for_match(profile, server.pages.JOIN_QUEUE)
        waits.append(perf_counter() - began)
        page = await server.pages.open_match(profile.browser, stream)
        latencies.extend(await play_turns(page, 1, random.Random(number)))

    async with running(build) as server, server.measuring() as cost:
        # All see the lobby before there is a match, or this would measure the lobby's search again.
        profiles = await asyncio.gather(*(arrive(server.browser()) for _ in range(2 * matches)))
        await asyncio.gather(*itertools.starmap(play, enumerate(profiles)))
    return cost.figures(matches, "a match") | {
        "guests": len(profiles),
        "moves": len(latencies),
        "p99 ms to be paired": percentile_ms(waits, 0.99),
        "median ms of a move": percentile_ms(latencies, 0.5),
        "p99 ms of a move": percentile_ms(latencies, 0.99),
    }


ROW = Row(
    "crowd",
    "2,000 guests arriving, queueing and playing at once",
    measure,
    [Target("CPU ms a match", 1 / 2), Target("p99 ms of a move", 1 / 5)],
)
