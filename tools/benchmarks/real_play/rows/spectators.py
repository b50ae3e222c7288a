"""One whole match with a crowd on its page: half of it move by move, and the rest as fast as it can go."""

import asyncio

from tools.benchmarks.real_play import bare_writes
from tools.benchmarks.real_play.browser import Subscription
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import ScriptedMatch, scripted_matches
from tools.benchmarks.real_play.row import Figures, Row, Target, scaled
from tools.benchmarks.real_play.server import Cost, running

SPECTATORS = 1_000
# Long enough for each spectator to be sent each move by itself, as when people play.
SECONDS_A_MOVE = 0.06
IDLE_SECONDS = 5


async def measure(build: Build, scale: float) -> Figures:
    async def watched(match: ScriptedMatch, pages: list[Subscription], seconds_each: float) -> Cost:
        crowd = [page.browser for page in pages]
        async with server.measuring() as cost:
            for spectator in crowd:
                spectator.only_counts = True
            for _ in range(moves - 1):
                await asyncio.gather(match.move(), asyncio.sleep(seconds_each))
            for spectator in crowd:
                spectator.only_counts = False
            last = await match.move()
            for page in pages:
                await page.reaches(last)
        return cost

    async with running(build) as server:
        (match,), (same_match,) = await scripted_matches(server, 1), await scripted_matches(server, 1)
        crowd = await server.guests(scaled(SPECTATORS, scale))
        pages = await server.open_pages([(spectator, match.seats[0].stream) for spectator in crowd])
        await asyncio.sleep(IDLE_SECONDS * scale)
        async with server.measuring() as idle:
            await asyncio.sleep(max(IDLE_SECONDS * scale, 0.5))
        moves = len(match.moves) // 2
        unwatched = await watched(same_match, [], SECONDS_A_MOVE)
        slow, quick = await watched(match, pages, SECONDS_A_MOVE), await watched(match, pages, 0)
    bare = await bare_writes.cpu_seconds_a_round(
        len(crowd), slow.bytes // moves // len(crowd), SECONDS_A_MOVE
    )
    # The time between moves is no move's cost.
    for cost in (unwatched, slow, quick):
        cost.cpu = {
            name: used - idle.cpu[name] * cost.cpu_span / idle.cpu_span for name, used in cost.cpu.items()
        }
    return slow.figures(moves, "a move") | {
        "CPU ms a move with no spectator": 1000 * unwatched.all_cpu / moves,
        "CPU ms of as many bare writes": 1000 * bare,
        "CPU ms a move, in quick succession": 1000 * quick.all_cpu / moves,
        "ms a move, in quick succession": 1000 * quick.seconds / moves,
        "spectators": len(crowd),
    }


ROW = Row(
    "spectators",
    "A move with 1,000 spectators",
    measure,
    [Target("CPU ms a move", 1 / 2), Target("bytes a move", 1 / 10)],
)
