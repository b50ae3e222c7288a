"""People open the page of a match that is near its end: each their own match, and then all the same one."""

import itertools

from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    in_pairs,
    script_for,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, scaled
from tools.benchmarks.real_play.server import running

VIEWERS = 100
CROWD = 200


async def measure(build: Build, scale: float) -> Figures:
    async with running(build) as server:
        crowd = await server.guests(scaled(CROWD, scale))
        players = await server.guests(2 * (scaled(VIEWERS, scale) + 1))
        scripts = list(itertools.starmap(script_for, enumerate(in_pairs(players))))
        shared, *own = await server.store_matches([each._replace(moves=each.moves[:-1]) for each in scripts])
        async with server.measuring() as alone:
            await server.open_pages(list(zip(players[2::2], own, strict=True)))
        async with server.measuring() as together:
            await server.open_pages([(viewer, shared) for viewer in crowd])
    return alone.figures(len(own), "a viewer") | together.figures(len(crowd), "a viewer in a crowd")


ROW = Row(
    "page",
    "Opening a match's page",
    measure,
    [Target("CPU ms a viewer", 1 / 10), Target("CPU ms a viewer in a crowd", 1 / 30)],
)
