"""A gateway's share of one partition's log: the records of the streams that it follows, and no others.

The worker's commit copies them to a stream of the gateway's own, in one entry for the whole batch. The
store's side is `bus/feeds.lua`. A feed that may have a gap is lost as a whole, and begins again empty.
"""

import asyncio
import secrets
from collections.abc import Callable, Set
from contextlib import suppress
from time import monotonic
from typing import Any, Protocol

import msgspec
import structlog
from redis.exceptions import RedisError

from runebus.bus.job import Bus
from runebus.bus.streams.following import new_pages
from runebus.store.connection import Entry
from runebus.store.retries import back_off
from runebus.store.topology import unconfirmed
from runebus.store.topology.fence import absent_key
from runebus.tasks import cancel_all
from runebus.turns import ITEMS_IN_A_STEP
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import KIND as MATCH

# How often a feed is checked and trimmed, and lets go of the streams that are no longer wanted.
KEEP_SECONDS = 2.0
# The feed of a gateway that was killed ends within this time.
LIFETIME_MS = 20_000
MAX_UNREAD_COMMITS = 10_000
CLOSE_SECONDS = 1.0

_RECORDS = msgspec.json.Decoder(list[msgspec.Raw])

log = structlog.get_logger()


class FeedLost(RedisError):
    """The store no longer has the feed as the gateway left it."""


class FeedReader(Protocol):
    def wanted(self) -> Set[str]:
        """The streams that are still of use."""

    def on_record(self, entry: bytes, raw: msgspec.Raw) -> None:
        """`entry` is the record's id in the log."""

    def on_loss(self) -> None:
        """Records may have been missed, and no stream is followed any more."""


class Feed:
    def __init__(self, bus: Bus, partition: Partition, reader: FeedReader) -> None:
        # Why the feed isn't open, if an attempt has failed.
        self.error: RedisError | None = None
        self._bus = bus
        self._reader = reader
        self._has_moves = partition.kind == MATCH
        self._token = secrets.token_hex(6)
        keys = PartitionKeys(partition)
        # With a key that is never there, a cluster refuses a call whole while the slot moves key by key.
        self._keys = [keys.feeds, absent_key(keys.feeds)]
        self._records_key = keys.feed(self._token)
        self._followed: set[str] = set()
        self._asked: set[str] = set()
        self._has_asked = asyncio.Event()
        self._has_answer = asyncio.Event()
        self._position = b""
        self._failures = 0
        self.task = asyncio.create_task(self._run())

    async def follow(self, streams: Set[str]) -> None:
        """Once it has returned, the reader gets each later record of these streams, or `on_loss`."""
        while not streams <= self._followed:
            self._asked |= streams
            self._has_asked.set()
            await self._has_answer.wait()
            if self.error is not None:
                raise self.error.with_traceback(None)

    async def close(self) -> None:
        await cancel_all([self.task])
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(CLOSE_SECONDS):
                await self._call("close_feed")

    async def _run(self) -> None:
        while True:
            is_open = False
            try:
                self._position = await self._call("open_feed", LIFETIME_MS)
                self.error, is_open = None, True
                await _until_one_fails(self._read, self._keep)
            except RedisError as error:
                log.debug("the gateway lost a feed", key=self._records_key, cause=str(error))
                self.error, self._followed, self._asked = error, set(), set()
                self._answer()
            if is_open:
                self._reader.on_loss()
            self._failures += 1
            await back_off(self._failures)

    async def _read(self) -> None:
        async for page in new_pages(self._bus.redis, self._records_key, self._position.decode()):
            self._failures = 0
            if page:
                await (self._take(page) if self._has_moves else self._bus.turns.run(self._take(page)))

    async def _take(self, page: list[Entry]) -> None:
        on_record, count = self._reader.on_record, 0
        for position, fields in page:
            self._position = position
            for entry, raw in zip(fields[b"entries"].split(), _RECORDS.decode(fields[b"json"]), strict=True):
                if (count := count + 1) % ITEMS_IN_A_STEP == 0 and not self._has_moves:
                    await asyncio.sleep(0)
                on_record(entry, raw)

    async def _keep(self) -> None:
        """One call at a time makes all the changes that have gathered, so a crowd's joins share a sync."""
        changes, due = 0, monotonic() + KEEP_SECONDS
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(due - monotonic()):
                    await self._has_asked.wait()
            is_due = not self._has_asked.is_set() or monotonic() >= due
            self._has_asked.clear()
            new, self._asked = self._asked - self._followed, set()
            old: set[str] = set()
            if is_due:
                old, due = self._followed - self._reader.wanted(), monotonic() + KEEP_SECONDS
                self._followed -= old
            elif not new:
                self._answer()
                continue
            state = (LIFETIME_MS, MAX_UNREAD_COMMITS, changes, self._position)
            if cause := await self._call("keep_feed", *state, len(new), *new, *old):
                raise FeedLost(f"the gateway lost its feed: {cause.decode()}")
            changes += bool(new or old)
            self._followed |= new
            self._answer()

    def _answer(self) -> None:
        self._has_answer.set()
        self._has_answer.clear()

    async def _call(self, function: str, *args: str | bytes | int) -> Any:
        # These answers tell of no record, and any later read waits for the replicas to have them too.
        redis = unconfirmed(self._bus.redis)
        return await self._bus.library.call(redis, function, self._keys, self._token, *args)


async def _until_one_fails(*jobs: Callable[[], Any]) -> None:
    tasks = [asyncio.create_task(job()) for job in jobs]
    try:
        await asyncio.gather(*tasks)
    finally:
        await cancel_all(tasks)
