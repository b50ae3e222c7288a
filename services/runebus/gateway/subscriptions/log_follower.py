"""Reads one partition's log on one connection, for the streams' feeds and for our commands' outcomes."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

from runebus.gateway.submit.sender import GatewaySender
from runebus.gateway.subscriptions.live_stream import LiveStream
from runebus.store.backoff import Backoff
from runebus.store.connection import read_after
from runebus.tasks import cancel_all
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import StoredRecord, decode_record

BATCH = 1_000
# After a round that took this long, a follower checks that nothing was trimmed before it was read.
AWAY_SECONDS = 0.25

_RECORD = msgspec.json.Decoder(StoredRecord)

log = structlog.get_logger()


class _Extent(NamedTuple):
    """A log's last id, and how many entries it has ever had and lost."""

    last: bytes
    added: int
    trimmed: int


async def _extent(redis: Redis, key: str) -> _Extent:
    try:
        info: Any = await redis.xinfo_stream(key)
    except ResponseError as error:
        if "no such key" not in str(error):
            raise
        return _Extent(b"0-0", 0, 0)
    return _Extent(info["last-generated-id"], info["entries-added"], info["entries-added"] - info["length"])


class LogFollower:
    def __init__(self, redis: Redis, partition: Partition) -> None:
        self.feeds: dict[bytes, LiveStream] = {}
        self.line = GatewaySender(redis, partition)
        self._redis = redis
        self._key = PartitionKeys(partition).log
        self._start: _Extent | None = None
        self._finding = asyncio.Lock()
        self.task = asyncio.create_task(self._follow())

    async def start(self) -> _Extent:
        """A feed loads only once this is known, so that nothing falls between its load and the log."""
        async with self._finding:
            if self._start is None:
                self._start = await _extent(self._redis, self._key)
            return self._start

    async def close(self) -> None:
        await cancel_all([self.task])
        await self.line.close()

    def drop(self, name: bytes) -> None:
        for watcher in tuple(self.feeds.pop(name).watchers):
            watcher.on_reset()

    async def _follow(self) -> None:
        backoff = Backoff()
        while True:
            try:
                await self._read_on(backoff.reset)
            except RedisError as error:
                self.line.read_error = error
                log.debug("the gateway lost a log", key=self._key, cause=str(error))
            self._start = None
            for name in list(self.feeds):
                self.drop(name)
            await backoff.wait()

    async def _read_on(self, on_answer: Callable[[], None]) -> None:
        """Returns if the log has been trimmed past what was read."""
        position, passed, _ = await self.start()
        # Whatever was decided before that position was missed, and is now answered as a retry.
        self.line.resend()
        is_behind = False
        while True:
            began = time.monotonic()
            entries = await read_after(self._redis, self._key, position, BATCH)
            if is_behind and (await _extent(self._redis, self._key)).trimmed > passed:
                return
            on_answer()
            self.line.read_error = None
            for entry, fields in entries:
                self._take(entry, fields)
            if entries:
                position, passed = entries[-1][0], passed + len(entries)
            is_behind = len(entries) == BATCH or time.monotonic() - began > AWAY_SECONDS

    def _take(self, entry: bytes, fields: dict[bytes, bytes]) -> None:
        feed = self.feeds.get(name := fields.get(b"stream", b""))
        if feed is None and not self.line.unanswered:
            return
        record = None
        try:
            record = decode_record(fields[b"json"], _RECORD)
            if feed is not None:
                feed.take(record)
        except Exception as error:
            if feed is not None:
                log.warning("a feed is read again", stream=feed.stream, cause=type(error).__name__)
                self.drop(name)
        if record is not None:
            self.line.deliver(record, entry)
