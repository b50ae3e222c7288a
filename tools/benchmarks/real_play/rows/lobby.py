"""Visits to the lobby of a small store and of a large one. The matches to watch are the oldest in both."""

import asyncio
from statistics import fmean
from time import perf_counter

from msgspec.structs import replace

from runebus.bench.scripts import RACE, Script
from runebus.bench.target import BOT_SEATS
from runebus_contracts.match import CreateMatch
from tools.benchmarks.real_play.browser import Browser
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    in_pairs,
    script_for,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, scaled
from tools.benchmarks.real_play.server import Server, running

FEW, MANY = 1_000, 100_000
RATED = 8
# The stores take turns, so that a drift in the machine's speed is the same for both.
ROUNDS = 4
SECONDS = 0.75
# Two measures of one cost differ by about this much.
SAME = 1.2


async def measure(build: Build, scale: float) -> Figures:
    few, many, seconds = scaled(FEW, scale, RATED), scaled(MANY, scale, RATED), max(SECONDS * scale, 0.1)
    async with running(build) as first, running(build) as second:
        stores = [(first, await _filled(first, few)), (second, await _filled(second, many))]
        rounds = [[await _visit(*store, seconds) for store in stores] for _ in range(ROUNDS)]
    small, large = (fmean(cpu for cpu, _ in store) for store in zip(*rounds, strict=True))
    offered = min(offered for _, (_, offered) in rounds)
    return {
        "matches in the small store": few,
        "matches in the large store": many,
        "CPU ms a visit, small store": small,
        "CPU ms a visit, large store": large,
        "large store to small": large / small,
        "live matches left out, large store": RATED - offered,
    }


async def _filled(server: Server, count: int) -> Browser:
    """Gives a visitor, who has no match."""
    visitor, *players = await server.guests(1 + 2 * RATED)
    rated = [replace(script_for(0, pair).creation, rated=True) for pair in in_pairs(players)]
    await server.store_matches([Script(creation, ()) for creation in rated])
    # The small game is the cheapest to create, and a list reads no more of one game than of another.
    await server.store_matches([Script(CreateMatch(RACE, BOT_SEATS), ())] * (count - RATED))
    # Ten seconds after it began, each match is looked at for whose turn it is. That is no visit's work.
    while await server.redis.scard("rb:{match.0}:turns:watched") > RATED:  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    return visitor


async def _visit(server: Server, visitor: Browser, seconds: float) -> tuple[float, int]:
    """The CPU of a visit in ms, and how many matches it offers."""
    async with server.measuring() as cost:
        visits, until = 0, perf_counter() + seconds
        while not visits or perf_counter() < until:
            offered = await server.pages.open_lobby(visitor)
            visits += 1
    return 1000 * cost.all_cpu / visits, offered


ROW = Row(
    "lobby",
    "A visit to the lobby",
    measure,
    [
        Target("large store to small", SAME, "itself"),
        Target("live matches left out, large store", 0, "itself"),
    ],
)
