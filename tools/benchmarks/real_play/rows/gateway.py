"""Matches are played through one gateway. Another follows a match in which nobody moves, and then none."""

import asyncio
from time import perf_counter

from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.cpu import cpu_seconds
from tools.benchmarks.real_play.playing import (
    play_together,
    scripted_matches,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, scaled
from tools.benchmarks.real_play.server import running

MATCHES = 100
MOVES = 30
IDLE_SECONDS = 2
CASES = ("following another match", "after its subscriber has left")


async def measure(build: Build, scale: float) -> Figures:
    figures = {}
    async with running(build) as server:
        (own_url, own), (other_url, other) = server.add_gateway(), server.add_gateway()
        still, *matches = await scripted_matches(server, 1 + scaled(MATCHES, scale), own_url)
        (spectator,) = await server.guests(1, other_url)
        await server.pages.open_match(spectator, still.seats[0].stream)

        before = cpu_seconds(other)
        await asyncio.sleep(IDLE_SECONDS)
        idle_share = (cpu_seconds(other) - before) / IDLE_SECONDS

        for case in CASES:
            own_before, other_before, began = cpu_seconds(own), cpu_seconds(other), perf_counter()
            moves = await play_together(matches, MOVES)
            # The other gateway may be behind.
            await asyncio.sleep(0.3)
            spent = cpu_seconds(own) - own_before
            wasted = max(cpu_seconds(other) - other_before - idle_share * (perf_counter() - began), 0)
            figures |= {
                f"own gateway's CPU ms a move, {case}": 1000 * spent / moves,
                f"other gateway's CPU ms a move, {case}": 1000 * wasted / moves,
                f"other to own, {case}": wasted / spent,
            }
            spectator.close()
            await asyncio.sleep(0.3)
    return figures


ROW = Row(
    "gateway",
    "A gateway, for moves that none of its sockets follows",
    measure,
    [Target(f"other to own, {case}", 0.02, "itself") for case in CASES],
)
