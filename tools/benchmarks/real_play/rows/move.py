"""Whole matches with both seats on the page, and then the small game with bare updates."""

import itertools
from collections.abc import Sequence

from runebus.bench.scripts import RACE, RACE_SETUP, EndlessRace, Script
from runebus_contracts.match import CreateMatch
from tools.benchmarks.real_play.browser import Browser
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    ScriptedMatch,
    play_together,
    scripted_matches,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, scaled
from tools.benchmarks.real_play.server import Server, running

MATCHES = 100
SMALL_GAME_MOVES = 200


async def measure(build: Build, scale: float) -> Figures:
    async with running(build) as server:
        matches = await scripted_matches(server, scaled(MATCHES, scale))
        async with server.measuring() as cost:
            moves = await play_together(matches)
        races = await _races(server, [[seat.browser for seat in match.seats] for match in matches])
        async with server.measuring() as small:
            small_moves = await play_together(races)
    return cost.figures(moves, "a move") | {
        "moves": moves,
        "CPU ms a move of the small game": 1000 * small.all_cpu / small_moves,
        "bytes a move of the small game": small.bytes / small_moves,
    }


async def _races(server: Server, pairs: Sequence[Sequence[Browser]]) -> list[ScriptedMatch]:
    creations = [CreateMatch(RACE, tuple(seat.actor for seat in pair), RACE_SETUP) for pair in pairs]
    streams = await server.store_matches([Script(creation, ()) for creation in creations])
    return [
        ScriptedMatch(
            [await seat.subscribe(stream) for seat in pair], itertools.islice(EndlessRace(), SMALL_GAME_MOVES)
        )
        for pair, stream in zip(pairs, streams, strict=True)
    ]


ROW = Row(
    "move",
    "A move, with both seats on the page",
    measure,
    [Target("CPU ms a move", 1 / 3), Target("bytes a move", 1 / 6)],
    at_once=True,
)
