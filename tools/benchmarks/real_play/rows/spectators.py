"""One whole match, with a crowd on its page from the start."""

from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    scripted_matches,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, scaled
from tools.benchmarks.real_play.server import running

SPECTATORS = 1_000


async def measure(build: Build, scale: float) -> Figures:
    async with running(build) as server:
        (match,) = await scripted_matches(server, 1)
        crowd = await server.guests(scaled(SPECTATORS, scale))
        pages = await server.open_pages([(spectator, match.seats[0].stream) for spectator in crowd])
        async with server.measuring() as cost:
            for spectator in crowd[1:]:
                spectator.only_counts = True
            for _ in match.moves[:-1]:
                await pages[0].reaches(await match.move())
            for spectator in crowd:
                spectator.only_counts = False
            last = await match.move()
            for page in pages:
                await page.reaches(last)
    return cost.figures(len(match.moves), "a move") | {"spectators": len(crowd)}


ROW = Row(
    "spectators",
    "A move with 1,000 spectators",
    measure,
    [Target("CPU ms a move", 1 / 2), Target("bytes a move", 1 / 10)],
)
