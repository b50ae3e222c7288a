"""Live streams. One follower reads each partition's log, and a stream is folded once for all viewers."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, Protocol

import msgspec
import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus import streams
from runebus.bus.backoff import Backoff
from runebus.bus.connection import Entry, read_after, read_range
from runebus.bus.tasks import cancel_all
from runebus.gateway.denial import busy
from runebus.gateway.history import History
from runebus.gateway.kinds.kind import Kind, Moment
from runebus.gateway.sight import Sight
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys

BATCH = 1_000
# A follower that has been away from the log for this long checks that nothing was trimmed meanwhile.
AWAY_SECONDS = 0.25

log = structlog.get_logger()


class Watcher(Protocol):
    def on_moment(self, moment: Moment, texts: dict[Sight, str]) -> None:
        """`texts` has the updates that were already made of this moment."""

    def on_reset(self) -> None:
        """The feed may have missed something and is gone. Join again, and read on from the store."""


class _Heading(msgspec.Struct):
    version: int
    error: Any = None
    retry: bool = False


_HEADING = msgspec.json.Decoder(_Heading)


class Feed:
    """`present` is None while it loads."""

    def __init__(self, kind: Kind, stream: str) -> None:
        self.kind = kind
        self.stream = stream
        self.watchers: set[Watcher] = set()
        self.present: Moment | None = None
        self._loading = asyncio.Lock()
        self._newest_heard = 0

    async def load(self, history: History) -> Moment:
        async with self._loading:
            if self.present is None:
                present = await history.present(self.kind, self.stream)
                while present.version < (heard := self._newest_heard):
                    present = await history.onward(self.kind, present)
                    if present.version < heard:
                        raise busy("the store has gone back in time")
                self.present = present
            return self.present

    def take(self, entry: Entry) -> None:
        """Fold a record of the log, unless it changed nothing or was read from the stream already."""
        heading, before = _HEADING.decode(entry[1][b"json"]), self.present
        if heading.error is not None or heading.retry:
            return
        if before is None:
            self._newest_heard = heading.version
        elif heading.version > before.version:
            record = streams.read_record(self.stream, before.version + 1, entry)
            step = streams.fold_record(self.kind.decider, before.state, record)
            self.present = Moment(self.stream, record.version, step.state, before.content, step.change)
            texts: dict[Sight, str] = {}
            for watcher in tuple(self.watchers):
                watcher.on_moment(self.present, texts)


class _Follower:
    def __init__(self, redis: Redis, partition: Partition) -> None:
        self.feeds: dict[bytes, Feed] = {}
        self._redis = redis
        self._key = PartitionKeys(partition).log
        self._position: bytes | None = None
        self._finding = asyncio.Lock()
        self.task = asyncio.create_task(self._follow())

    async def position(self) -> bytes:
        """A feed loads only once this is known, so that nothing falls between its load and the log."""
        async with self._finding:
            if self._position is None:
                newest: Any = await self._redis.xrevrange(self._key, count=1)
                self._position = newest[0][0] if newest else b"0-0"
            return self._position

    def drop(self, name: bytes) -> None:
        for watcher in tuple(self.feeds.pop(name).watchers):
            watcher.on_reset()

    async def _follow(self) -> None:
        backoff = Backoff()
        while True:
            try:
                await self._read_on(backoff.reset)
            except RedisError as error:
                log.debug("the gateway lost a log", key=self._key, cause=str(error))
            self._position = None
            for name in list(self.feeds):
                self.drop(name)
            await backoff.wait()

    async def _read_on(self, on_answer: Callable[[], None]) -> None:
        """Returns if the log has been trimmed past what was read."""
        position, is_behind = await self.position(), False
        while True:
            entries = await read_after(self._redis, self._key, position, BATCH)
            if is_behind and not await read_range(self._redis, self._key, "-", position.decode(), 1):
                return
            on_answer()
            began = time.monotonic()
            for entry in entries:
                if (feed := self.feeds.get(name := entry[1].get(b"stream", b""))) is not None:
                    try:
                        feed.take(entry)
                    except Exception as error:
                        log.warning("a feed is read again", stream=feed.stream, cause=type(error).__name__)
                        self.drop(name)
            if entries:
                position = entries[-1][0]
                # The sockets' writers go first.
                await asyncio.sleep(0)
            is_behind = len(entries) == BATCH or (bool(entries) and time.monotonic() - began > AWAY_SECONDS)


class Feeds:
    """A feed lives for as long as somebody watches it."""

    def __init__(self, redis: Redis, history: History, capacity: int) -> None:
        self._redis = redis
        self._history = history
        self._capacity = capacity
        self._followers: dict[Partition, _Follower] = {}

    def __len__(self) -> int:
        return sum(len(follower.feeds) for follower in self._followers.values())

    @property
    def is_healthy(self) -> bool:
        return not any(follower.task.done() for follower in self._followers.values())

    async def join(self, kind: Kind, stream: str, watcher: Watcher) -> Feed:
        """The stream's feed, loaded. Call `leave` even if this raises."""
        await self._history.check_partition(stream)
        partition, name = partition_of(stream), stream.encode()
        if (follower := self._followers.get(partition)) is None:
            follower = self._followers[partition] = _Follower(self._redis, partition)
        if (feed := follower.feeds.get(name)) is None:
            if len(self) >= self._capacity:
                raise busy("this gateway follows as many streams as it can")
            feed = follower.feeds[name] = Feed(kind, stream)
        feed.watchers.add(watcher)
        await follower.position()
        await feed.load(self._history)
        return feed

    def leave(self, stream: str, watcher: Watcher) -> None:
        follower = self._followers.get(partition_of(stream))
        if follower is not None and (feed := follower.feeds.get(stream.encode())) is not None:
            feed.watchers.discard(watcher)
            if not feed.watchers:
                del follower.feeds[stream.encode()]

    async def close(self) -> None:
        await cancel_all(follower.task for follower in self._followers.values())
