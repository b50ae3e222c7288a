"""Keeps the commands or records that no running process can handle yet, so that they hold up nothing else."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

import structlog
from redis.asyncio import Redis

from runebus.bus.upgrades.releases import LeftToNewer, Release

LOOK_SECONDS = 0.5

log = structlog.get_logger()


class Deferred:
    """One consumer's hash of them. Whoever takes up the partition tries each of them again."""

    def __init__(self, redis: Redis, key: str, release: Release) -> None:
        self._redis: Any = redis
        self._key = key
        self._release = release
        self._retrying = asyncio.Lock()
        self._is_retried = False
        # Those that were deferred or kept since the last retry began.
        self._added: set[str] = set()
        self._next_look = 0.0
        self._next_retry = math.inf

    def reset(self) -> None:
        self._is_retried = False
        self._added.clear()
        self._next_retry = math.inf

    def retry_in(self, seconds: float) -> None:
        """For what waits on something that this same process may find again."""
        self._next_retry = min(self._next_retry, time.monotonic() + seconds)

    async def add(self, items: Mapping[str, bytes], cause: object) -> None:
        """Call it before the cursor passes them."""
        await self._redis.hset(self._key, mapping=items)
        if not self._added:
            log.warning("deferred until it can be handled", key=self._key, cause=str(cause))
        self._added.update(items)

    def keep(self, names: Collection[str]) -> None:
        """For a retry whose result comes later. Otherwise it drops whatever it hasn't deferred again."""
        self._added.update(names)

    async def remove(self, names: Collection[str]) -> None:
        await self._redis.hdel(self._key, *names)
        self._added.difference_update(names)

    async def retry_once(self, retry: Callable[[dict[str, bytes]], Awaitable[None]]) -> None:
        """Gives `retry` all that is deferred, unless that has been done since the last reset."""
        if self._is_retried and time.monotonic() < self._next_retry:
            return
        async with self._retrying:
            if time.monotonic() >= self._next_retry:
                self.reset()
            if self._is_retried:
                return
            if items := {
                name.decode(): item for name, item in (await self._redis.hgetall(self._key)).items()
            }:
                await retry(items)
                if done := items.keys() - self._added:
                    await self._redis.hdel(self._key, *done)
            self._is_retried = True

    async def leave_to_successor(self, cause: object) -> None:
        """Raises `LeftToNewer` if there is one. That keeps the order of things, which deferring can't."""
        if (await self._release.survey(self._redis)).has_successor():
            raise LeftToNewer(self._release, cause)

    async def watch_for_successor(self) -> None:
        if self._added and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + LOOK_SECONDS
            await self.leave_to_successor(f"{len(self._added):,} deferred in {self._key}")
