"""People play the lobby's bot, and think before each move. The bots' moves count as part of theirs."""

import asyncio
import itertools
import random

from runebus.bench.target import for_each
from tools.benchmarks.real_play.browser import Browser, Subscription
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    ask_for_match,
    play_turns,
    until_own_turn,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, percentile_ms, scaled
from tools.benchmarks.real_play.server import running

PEOPLE = 500
TURNS = 2
# With 500 people, each thinks for two seconds. Fewer think faster, so that batches are as full.
MOVES_A_SECOND = 250


async def measure(build: Build, scale: float) -> Figures:
    people = scaled(PEOPLE, scale)

    async def sit_down(browser: Browser) -> Subscription:
        stream = await ask_for_match(await server.pages.arrive(browser), server.pages.PLAY_BOT)
        return await server.pages.open_match(browser, stream)

    async def play(number: int, page: Subscription) -> list[float]:
        latencies = await play_turns(page, TURNS, random.Random(number), people / MOVES_A_SECOND)
        await until_own_turn(page)
        return latencies

    async with running(build) as server:
        pages = await for_each([server.browser() for _ in range(people)], sit_down)
        await for_each(pages, until_own_turn)
        before = sum(page.latest.version for page in pages)
        async with server.measuring() as cost:
            played = await asyncio.gather(*itertools.starmap(play, enumerate(pages)))
    latencies = list(itertools.chain(*played))
    return cost.figures(len(latencies), "a person's move") | {
        "people": people,
        "bots' moves for a person's move": (sum(page.latest.version for page in pages) - before)
        / len(latencies)
        - 1,
        "share of a core: up": cost.cpu["up"] / cost.seconds,
        "p99 ms of a move": percentile_ms(latencies, 0.99),
    }


# By the move and not by the second, since a share of a core can't pass 1 however far behind the server is.
ROW = Row("bots", "500 people playing bots", measure, [Target("CPU ms a person's move: up", 1 / 2)])
