"""Reads one partition's log on one connection, for the live streams and for our commands' outcomes."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

import msgspec
import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

from runebus.bus.streams.following import follow, new_pages
from runebus.bus.streams.reading import PAGE
from runebus.gateway.submit.sender import GatewaySender
from runebus.gateway.subscriptions.live_stream import LiveStream
from runebus.store.connection import Entry
from runebus.tasks import cancel_all
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import StoredRecord, decode_record

# After a round that took this long, a follower checks that nothing was trimmed before it was read.
AWAY_SECONDS = 0.25

_RECORD = msgspec.json.Decoder(StoredRecord)

log = structlog.get_logger()


class _Trimmed(Exception):
    """The log has been trimmed past what was read."""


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
        self.live_streams: dict[bytes, LiveStream] = {}
        self.sender = GatewaySender(redis, partition)
        self._redis = redis
        self._key = PartitionKeys(partition).log
        self._start: _Extent | None = None
        self._finding = asyncio.Lock()
        self.task = asyncio.create_task(self._follow())

    async def start(self) -> _Extent:
        """A live stream loads only once this is known, so that nothing falls between its load and the log."""
        async with self._finding:
            if self._start is None:
                self._start = await _extent(self._redis, self._key)
            return self._start

    async def close(self) -> None:
        await cancel_all([self.task])
        await self.sender.close()

    def drop(self, name: bytes) -> None:
        for watcher in tuple(self.live_streams.pop(name).watchers):
            watcher.on_reset()

    async def _follow(self) -> None:
        errors = (RedisError, _Trimmed)
        # Live streams are loaded again after an error, so the log is read on from its end.
        async for page in follow(lambda _: self._pages_from_end(), errors=errors, on_error=self._start_over):
            self.sender.read_error = None
            for entry, fields in page:
                self._take(entry, fields)

    async def _pages_from_end(self) -> AsyncIterator[list[Entry]]:
        end, passed, _ = await self.start()
        # Whatever was decided before that position was missed, and is now answered as a retry.
        self.sender.resend()
        is_behind, began = False, time.monotonic()
        async for page in new_pages(self._redis, self._key, end.decode()):
            if is_behind and (await _extent(self._redis, self._key)).trimmed > passed:
                raise _Trimmed
            yield page
            passed, now = passed + len(page), time.monotonic()
            is_behind, began = len(page) == PAGE or now - began > AWAY_SECONDS, now

    def _start_over(self, error: Exception) -> None:
        if isinstance(error, RedisError):
            self.sender.read_error = error
            log.debug("the gateway lost a log", key=self._key, cause=str(error))
        self._start = None
        for name in list(self.live_streams):
            self.drop(name)

    def _take(self, entry: bytes, fields: dict[bytes, bytes]) -> None:
        live = self.live_streams.get(name := fields.get(b"stream", b""))
        if live is None and not self.sender.unanswered:
            return
        record = None
        try:
            record = decode_record(fields[b"json"], _RECORD)
            if live is not None:
                live.take(record)
        except Exception as error:
            if live is not None:
                log.warning("a live stream is read again", stream=live.stream, cause=type(error).__name__)
                self.drop(name)
        if record is not None:
            self.sender.deliver(record, entry)
