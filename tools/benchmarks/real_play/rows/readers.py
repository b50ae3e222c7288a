"""Moves at a steady pace, while people make one kind of read again and again under the default rate limit."""

import asyncio
import itertools
import random
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from time import perf_counter

from runebus.bench.scripts import RACE, Script
from runebus.bench.target import BOT_SEATS
from runebus_contracts.gateway import MAX_PAGE
from runebus_contracts.match import CreateMatch
from tools.benchmarks.real_play.browser import Browser
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import (
    ScriptedMatch,
    in_pairs,
    script_for,
    scripted_matches,
)
from tools.benchmarks.real_play.row import Figures, Row, Target, percentile_ms, scaled
from tools.benchmarks.real_play.server import Server, running

READERS = 100
# Each reader has a seat in a match this long, so that they share little and their updates have every part.
LONG_MATCH_VERSIONS = 600
LOBBY_MATCHES = 1_000
MOVING_MATCHES = 20
MOVES_A_SECOND = 20
SECONDS = 4


class Reader:
    def __init__(self, server: Server, browser: Browser, stream: str) -> None:
        self._pages = server.pages
        self._browser = browser
        self._stream = stream

    async def open_page(self, until: float) -> None:
        (await self._pages.open_match(self._browser, self._stream)).close()

    async def read_late_past(self, until: float) -> None:
        await self._read_updates(
            after=random.randrange(LONG_MATCH_VERSIONS // 2, LONG_MATCH_VERSIONS), limit=1
        )

    async def read_from_start(self, until: float) -> None:
        await self._read_updates(after=0, limit=MAX_PAGE)

    async def subscribe_from_start(self, until: float) -> None:
        subscription = await self._browser.subscribe(self._stream, after=0, include=self._pages.EVERY_PART)
        await subscription.reaches(1)
        with suppress(TimeoutError):
            async with asyncio.timeout(until - perf_counter()):
                await subscription.reaches(LONG_MATCH_VERSIONS)
        subscription.close()

    async def list_matches(self, until: float) -> None:
        await self._pages.open_lobby(self._browser)
        # No match answers to this, so a search can't stop early.
        await self._browser.get("/v1/matches", game="tcg", player=self._browser.actor, limit=MAX_PAGE)

    async def _read_updates(self, **query: int) -> None:
        await self._browser.get(
            f"/v1/streams/{self._stream}/updates", include=self._pages.EVERY_PART, **query
        )


READS = {
    "opening pages": Reader.open_page,
    "reading a long match's past": Reader.read_late_past,
    "reading updates from 0": Reader.read_from_start,
    "subscribing from 0": Reader.subscribe_from_start,
    "listing matches": Reader.list_matches,
}


async def measure(build: Build, scale: float) -> Figures:
    seconds = max(SECONDS * scale, 0.5)
    async with running(build, flags=()) as server:
        matches = await scripted_matches(server, scaled(MOVING_MATCHES, scale, least=4))
        pairs = in_pairs(await server.guests(2 * scaled(READERS // 2, scale, least=1)))
        streams = await server.store_matches([_long(script_for(*each)) for each in enumerate(pairs)])
        readers = [
            Reader(server, seat, stream) for pair, stream in zip(pairs, streams, strict=True) for seat in pair
        ]
        await server.store_matches([Script(CreateMatch(RACE, BOT_SEATS), ())] * scaled(LOBBY_MATCHES, scale))
        await server.settle()

        quiet = await _median_move_ms(matches, seconds)
        figures = {"median ms, quiet": quiet}
        for name, read in READS.items():
            until, waits = perf_counter() + seconds, server.traffic["told to wait"]
            # Every reader must be served in the end, so refusing them all is no way to pass.
            median, *reads = await asyncio.gather(
                _median_move_ms(matches, seconds), *(_keep_reading(reader, read, until) for reader in readers)
            )
            figures |= {
                f"median ms, {name}": median,
                f"times a quiet move, {name}": median / quiet,
                f"reads a second, {name}": sum(reads) / (perf_counter() - until + seconds),
                f"told to wait, {name}": server.traffic["told to wait"] - waits,
            }
    return figures


def _long(script: Script) -> Script:
    """The first move, taken back and made again, as any player can in a casual match."""
    seat, command, _ = script.moves[0]
    commands = itertools.cycle([command, {"type": "undo"}])
    return script._replace(
        moves=[(seat, next(commands), version) for version in range(2, LONG_MATCH_VERSIONS + 1)]
    )


async def _keep_reading(
    reader: Reader, read: Callable[[Reader, float], Awaitable[None]], until: float
) -> int:
    reads = 0
    while not reads or perf_counter() < until:
        await read(reader, until)
        reads += 1
    return reads


async def _median_move_ms(matches: Sequence[ScriptedMatch], seconds: float) -> float:
    """A move that is due during a stall counts its whole wait, however long after `seconds` that ends."""
    latencies, start = [], perf_counter()

    async def keep_moving(place: int, match: ScriptedMatch) -> None:
        for number in range(place, int(seconds * MOVES_A_SECOND), len(matches)):
            if (began := start + (number + 1) / MOVES_A_SECOND) > perf_counter():
                await asyncio.sleep(began - perf_counter())
                began = perf_counter()
            await match.move()
            latencies.append(perf_counter() - began)

    await asyncio.gather(*itertools.starmap(keep_moving, enumerate(matches)))
    return percentile_ms(latencies, 0.5)


ROW = Row(
    "readers",
    "A move while 100 people read",
    measure,
    [Target(f"times a quiet move, {name}", 5, "itself") for name in READS],
)
