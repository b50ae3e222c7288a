"""Guests arrive, join the casual queue, open their match and play a turn: on the pages, and then in apps.

0.1.0 takes in so few of its pages' new connections at a time that their matches never play at once. The
wait is then for the page and not for a move. So a move is judged with apps, which have only their socket.
"""

import asyncio
import itertools
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable
from time import perf_counter

from tools.benchmarks.real_play.browser import Browser, Subscription
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.playing import ask_for_match, play_turns
from tools.benchmarks.real_play.row import Figures, Row, Target, percentile_ms, scaled
from tools.benchmarks.real_play.server import Server, running

GUESTS = 2_000


class Crowd:
    def __init__(
        self, server: Server, open_match: Callable[[Browser, str], Awaitable[Subscription]], where: str
    ) -> None:
        self._server = server
        self._open_match = open_match
        self._where = where
        self._waits: defaultdict[str, list[float]] = defaultdict(list)

    async def play(self, number: int, profile: Subscription) -> None:
        began = perf_counter()
        stream = await ask_for_match(profile, self._server.pages.JOIN_QUEUE)
        paired = perf_counter()
        page = await self._open_match(profile.browser, stream)
        self._waits["to be paired"].append(paired - began)
        self._waits["to open the match"].append(perf_counter() - paired)
        moves = await play_turns(page, 1, random.Random(number))
        self._waits["of a move"] += moves

    def figures(self) -> Figures:
        return {
            **{
                f"p99 ms {name}, {self._where}": percentile_ms(each, 0.99)
                for name, each in self._waits.items()
            },
            f"median ms of a move, {self._where}": percentile_ms(self._waits["of a move"], 0.5),
        }


async def measure(build: Build, scale: float) -> Figures:
    matches = scaled(GUESTS // 2, scale)
    return {"guests": 2 * matches} | await _on_pages(build, matches) | await _in_apps(build, matches)


async def _on_pages(build: Build, matches: int) -> Figures:
    async def arrive(browser: Browser) -> Subscription:
        profile = await server.pages.arrive(browser)
        await server.pages.open_lobby(browser)
        return profile

    async with running(build) as server, server.measuring() as cost:
        crowd = Crowd(server, server.pages.open_match, "pages")
        # All see the lobby before there is a match, or this would measure the lobby's search again.
        profiles = await asyncio.gather(*(arrive(server.browser()) for _ in range(2 * matches)))
        await asyncio.gather(*itertools.starmap(crowd.play, enumerate(profiles)))
    return cost.figures(matches, "a match") | crowd.figures()


async def _in_apps(build: Build, matches: int) -> Figures:
    async def arrive(app: Browser) -> Subscription:
        await app.join_as_guest()
        await app.connect()
        return await app.subscribe("profile", include=["view"])

    async def follow(app: Browser, stream: str) -> Subscription:
        return await app.subscribe(stream, include=build.pages.INCLUDE, **build.pages.DELTAS)

    async with running(build) as server, server.measuring() as cost:
        crowd = Crowd(server, follow, "apps")
        profiles = await asyncio.gather(*(arrive(server.browser()) for _ in range(2 * matches)))
        await asyncio.gather(*itertools.starmap(crowd.play, enumerate(profiles)))
    return {"CPU ms a match, apps": 1000 * cost.all_cpu / matches} | crowd.figures()


ROW = Row(
    "crowd",
    "2,000 guests arriving, queueing and playing at once",
    measure,
    [Target("CPU ms a match", 1 / 2), Target("p99 ms of a move, apps", 1 / 5)],
)
