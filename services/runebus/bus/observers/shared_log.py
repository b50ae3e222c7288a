"""One reading of a log for all of a process's observers, so that a service adds nothing to what a move costs.

An observer is woken at once only for entries that it wants. The others gather, and it passes them in one
batch. Nothing here is trusted: a batch that doesn't follow the observer's cursor is refused by the store.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from redis.asyncio import Redis

from runebus.bus.cursor import START, CommitConflict
from runebus.bus.streams.following import new_pages
from runebus.bus.streams.reading import PAGE
from runebus.store.connection import Entry, order_of, read_range
from runebus.tasks import cancel_all

# Moving a cursor costs a sync. So unwanted entries are passed once the log is quiet, or else this often.
QUIET_SECONDS = 0.1
PASS_SECONDS = 1.0
# When no observer has wanted anything of this many pages in a row, the next ones gather for so long.
IDLE_PAGES = 8
IDLE_PAUSE_SECONDS = 0.05
# An observer that is further behind than this reads for itself until it has caught up.
MAX_GATHERED = 10_000


class LogShare:
    """One observer's entries after the id `after`. `wants` says whether a page is of use to it."""

    def __init__(self, log: "SharedLog", after: str, size: int, wants: Callable[[list[Entry]], bool]) -> None:
        self.gathered: list[Entry] = []
        self._log = log
        self._after = after
        self._size = size
        self._wants = wants
        self._is_due = asyncio.Event()
        self._is_waiting = self._has_overflowed = False
        self._idle_pages = 0
        self._error: Exception | None = None

    @property
    def is_eager(self) -> bool:
        return self._is_waiting and self._idle_pages <= IDLE_PAGES

    async def batches(self) -> AsyncGenerator[list[Entry], None]:
        while True:
            self.gathered, self._has_overflowed = [], False
            try:
                until = await self._log.join(self)
                while order_of(self._after) < order_of(until):
                    yield self._given(await self._log.read(self._after, until, self._size))
                while batch := await self._next_gathered():
                    yield self._given(batch)
            finally:
                await self._log.leave(self)

    def offer(self, page: list[Entry]) -> None:
        if len(self.gathered) > MAX_GATHERED:
            self.gathered, self._has_overflowed = [], True
        if self._has_overflowed:
            return
        # The partition's last holder may have got further than this process has read.
        if order_of(page[0][0]) <= (after := order_of(self._after)):
            page = [entry for entry in page if order_of(entry[0]) > after]
        self.gathered += page
        self._idle_pages = 0 if self._wants(page) else self._idle_pages + 1
        if not self._idle_pages or len(self.gathered) >= self._size:
            self.wake()

    def wake(self, error: Exception | None = None) -> None:
        self._error = self._error or error
        if self.gathered or error:
            self._is_due.set()

    def _given(self, batch: list[Entry]) -> list[Entry]:
        self._after = batch[-1][0].decode()
        return batch

    async def _next_gathered(self) -> list[Entry]:
        """Nothing if some were dropped."""
        if not (self._has_overflowed or self._is_due.is_set()):
            self._is_waiting = True
            self._log.hurry_for(self)
            await self._is_due.wait()
            self._is_waiting = False
        if self._error is not None:
            raise self._error
        batch, self.gathered = self.gathered[: self._size], self.gathered[self._size :]
        if not self.gathered:
            self._is_due.clear()
        return batch


class SharedLog:
    """It reads from the log's end for as long as it has shares."""

    def __init__(self, redis: Redis, key: str) -> None:
        self._redis = redis
        self._key = key
        self._shares: set[LogShare] = set()
        self._position = START
        self._task: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._is_wanted = asyncio.Event()
        self._passing: asyncio.TimerHandle | None = None
        self._pass_by = 0.0

    async def join(self, share: LogShare) -> str:
        """The share is offered every entry after the id that this returns."""
        async with self._starting:
            if self._task is None:
                newest: Any = await self._redis.xrevrange(self._key, count=1)
                self._position = newest[0][0].decode() if newest else START
                self._task = asyncio.create_task(self._read_on())
        self._shares.add(share)
        return self._position

    async def leave(self, share: LogShare) -> None:
        self._shares.discard(share)
        if not self._shares:
            await self._stop()

    async def read(self, after: str, until: str, count: int) -> list[Entry]:
        if page := await read_range(self._redis, self._key, f"({after}", until, count):
            return page
        # The store has gone back in time, so the place that all have read to may lie past its next entries.
        await self._stop(lost := CommitConflict("the log no longer has entries that were read"))
        raise lost

    def hurry_for(self, share: LogShare) -> None:
        if share.is_eager:
            self._is_wanted.set()

    async def _read_on(self) -> None:
        # A cancellation can be swallowed, and by then another reading may have taken this one's place.
        own = asyncio.current_task()
        try:
            async for page in new_pages(self._redis, self._key, self._position):
                if self._task is not own:
                    return
                if page:
                    self._hand_out(page)
                if 0 < len(page) < PAGE:
                    await self._pause()
        except Exception as error:
            if self._task is own:
                self._task = None
                self._fail(error)

    def _hand_out(self, page: list[Entry]) -> None:
        self._position = page[-1][0].decode()
        for share in self._shares:
            share.offer(page)
        if self._passing is None:
            self._pass_by = monotonic() + PASS_SECONDS
        else:
            self._passing.cancel()
        wait = min(QUIET_SECONDS, self._pass_by - monotonic())
        self._passing = asyncio.get_running_loop().call_later(wait, self._pass_unwanted)

    def _pass_unwanted(self) -> None:
        self._passing = None
        for share in self._shares:
            share.wake()

    async def _pause(self) -> None:
        # Those who were woken take their batches first, and are then no longer waiting.
        self._is_wanted.clear()
        await asyncio.sleep(0)
        if not any(share.is_eager for share in self._shares):
            with suppress(TimeoutError):
                async with asyncio.timeout(IDLE_PAUSE_SECONDS):
                    await self._is_wanted.wait()

    def _fail(self, error: Exception) -> None:
        for share in self._shares:
            share.wake(error)
        self._shares.clear()

    async def _stop(self, error: Exception | None = None) -> None:
        task, self._task = self._task, None
        if error is not None:
            self._fail(error)
        await cancel_all([task] if task else [])
