"""One build under `runebus up` on a new data directory, the people who visit it, and what they cost it."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from redis.asyncio import Redis

from runebus.bench.log_senders import log_senders
from runebus.bench.scripts import Script
from runebus.bench.system import NO_RATE_LIMIT, runebus_process, trial_folder
from runebus.bench.target import ACTOR, for_each
from runebus.matches.index import PartitionIndex
from runebus.store.embedded.folder import DataFolder
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tools.benchmarks.real_play import pages_0_1_0
from tools.benchmarks.real_play.browser import Browser, Subscription
from tools.benchmarks.real_play.builds import Build
from tools.benchmarks.real_play.cpu import cpu_seconds, descendants_cpu_seconds

# The whole load comes from one address.
FLAGS = ("--port", "0", "--signups-per-minute", "1000000")
# The kinds whose logs analytics turns into most of its rows.
TABLED = ("match", "wallet", "album", "profile")


@dataclass
class Cost:
    """`cpu` is in seconds, by process: `up`, `redis`, and the `others` that `up` has started.

    `seconds` is how long the work took. `cpu_span` goes on until the server had settled, as `cpu` does.
    """

    cpu: dict[str, float] = field(default_factory=dict)
    load_cpu: float = 0.0
    bytes: int = 0
    seconds: float = 0.0
    cpu_span: float = 0.0

    @property
    def all_cpu(self) -> float:
        return sum(self.cpu.values())

    def figures(self, count: int, each: str) -> dict[str, float]:
        return {
            f"CPU ms {each}": 1000 * self.all_cpu / count,
            **{f"CPU ms {each}: {name}": 1000 * seconds / count for name, seconds in self.cpu.items()},
            f"the load's CPU ms {each}": 1000 * self.load_cpu / count,
            f"bytes {each}": self.bytes / count,
        }


class Server:
    def __init__(self, build: Build, stack: AsyncExitStack, pid: int, url: str, redis_url: str) -> None:
        self.pages = build.pages
        self.url = url
        self.traffic: Counter[str] = Counter()
        # Not our `connect`, which would mark another build's store as this one's.
        self.redis = Redis.from_url(redis_url)
        stack.push_async_callback(self.redis.aclose)
        self._build = build
        self._stack = stack
        self._redis_url = redis_url
        self._up = psutil.Process(pid)
        self._numbers = itertools.count()

    def add_gateway(self) -> tuple[str, psutil.Process]:
        command = ("serve", "gateway", "--redis", self._redis_url, *FLAGS, *NO_RATE_LIMIT)
        pid, ready = self._stack.enter_context(runebus_process(*command, python=self._build.python))
        return ready["http"], psutil.Process(pid)

    def browser(self, url: str | None = None) -> Browser:
        browser = Browser(url or self.url, self.traffic)
        self._stack.callback(browser.close)
        return browser

    async def guests(self, count: int, url: str | None = None) -> list[Browser]:
        browsers = [self.browser(url) for _ in range(count)]
        await for_each(browsers, self.pages.arrive)
        return browsers

    async def store_matches(self, scripts: Sequence[Script]) -> list[str]:
        """Each is created and played on the bus, which stores what a gateway's commands would."""

        def play(script: Script) -> asyncio.Future[object]:
            streams.append(stream := f"match.0.bench-{next(self._numbers):06}")
            sender = senders.to(stream)
            last = sender.send(stream, ACTOR, script.creation, 1)
            for seat, command, version in script.moves:
                last = sender.send(stream, script.creation.seats[seat], command, version)
            return last

        streams: list[str] = []
        async with log_senders(self.redis, "match") as senders:
            await for_each(scripts, play)
        return streams

    async def open_pages(self, visits: Sequence[tuple[Browser, str]]) -> list[Subscription]:
        return await for_each(visits, lambda visit: self.pages.open_match(*visit))

    async def settle(self) -> None:
        """Wait until analytics and the indexes have caught up, since work that is put off isn't saved."""
        for kind in TABLED:
            keys = PartitionKeys(Partition(kind, 0))
            while True:
                cursor = await self.redis.hget(keys.reader("analytics"), "cursor") or b"0-0"
                if not await self.redis.xrange(keys.log, b"(" + cursor, "+", 1):
                    break
                await asyncio.sleep(0.1)
        if self.pages is not pages_0_1_0:
            index = PartitionIndex(self.redis, Partition("match", 0))
            while await index.lacks("running") or await index.lacks("lasting"):  # noqa: ASYNC110
                await asyncio.sleep(0.1)

    @asynccontextmanager
    async def measuring(self) -> AsyncIterator[Cost]:
        """The cost is filled in when the block ends."""
        redis = psutil.Process((await self.redis.info("server"))["process_id"])
        assert self._up in redis.parents()
        assert await self.redis.config_get("appendfsync") == {"appendfsync": "always"}

        def used() -> dict[str, float]:
            store = cpu_seconds(redis)
            return {
                "up": cpu_seconds(self._up),
                "redis": store,
                "others": descendants_cpu_seconds(self._up) - store,
            }

        await self.settle()
        cost, before, sent = Cost(), used(), self.traffic["bytes"]
        began, load = time.perf_counter(), time.process_time()
        yield cost
        cost.seconds, cost.load_cpu = time.perf_counter() - began, time.process_time() - load
        await self.settle()
        cost.cpu = {name: seconds - before[name] for name, seconds in used().items()}
        cost.cpu_span = time.perf_counter() - began
        cost.bytes = self.traffic["bytes"] - sent


@asynccontextmanager
async def running(build: Build, flags: Sequence[str] = NO_RATE_LIMIT) -> AsyncIterator[Server]:
    async with AsyncExitStack() as stack:
        data = stack.enter_context(trial_folder())
        # Or `up` says that it has made a store, in the middle of our progress.
        DataFolder(Path(data)).make()
        pid, ready = stack.enter_context(
            runebus_process("up", "--data", data, *FLAGS, *flags, python=build.python)
        )
        # So that the browsers' sockets are closed before the wait for the process blocks the loop.
        stack.push_async_callback(asyncio.sleep, 0.05)
        yield Server(build, stack, pid, ready["http"], ready["redis"])
