"""A game server's side of the bus, at its leanest: it publishes commands and follows the logs."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import msgspec
from redis.asyncio import Redis

from runebus.analytics.feed import log_end
from runebus.bus.partitions import partitions_of
from runebus.bus.publish import publish
from runebus.bus.streams.following import new_pages
from runebus.errors import RunebusError
from runebus.tasks import cancel_all
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record

_encode = msgspec.json.Encoder().encode
_RECORD = msgspec.json.Decoder(Record)


class LogSender:
    """For one partition. It sends nothing twice, so any fault of the store ends the run."""

    def __init__(self, redis: Redis, partition: Partition, position: str) -> None:
        self._redis = redis
        self._partition = partition
        self._loop = asyncio.get_running_loop()
        self._ids = itertools.count()
        self._outbox: list[bytes] = []
        self._has_queued = asyncio.Event()
        self._awaited: dict[str, tuple[int, asyncio.Future[Record]]] = {}
        self.tasks = [asyncio.create_task(job) for job in (self._write(), self._read(position))]
        for task in self.tasks:
            task.add_done_callback(self._fail)

    def send(self, stream: str, actor: str, command: Any, version: int) -> asyncio.Future[Record]:
        """Gives the stream's record at `version`, as a reader of the log gets it. A refusal fails it."""
        if not self._outbox:
            self._has_queued.set()
        self._outbox.append(_encode(Envelope(str(next(self._ids)), stream, actor, command)))
        arrival: asyncio.Future[Record] = self._loop.create_future()
        self._awaited[stream] = version, arrival
        return arrival

    async def _write(self) -> None:
        while await self._has_queued.wait():
            batch, self._outbox = self._outbox, []
            self._has_queued.clear()
            await publish(self._redis, self._partition, batch)

    async def _read(self, after: str) -> None:
        async for page in new_pages(self._redis, PartitionKeys(self._partition).log, after):
            for _, fields in page:
                record = _RECORD.decode(fields[b"json"])
                version, arrival = self._awaited.get(record.stream, (0, None))
                if arrival is None or arrival.done():
                    continue
                if record.error is not None:
                    arrival.set_exception(
                        RunebusError(f"{record.stream} refused a step: {record.error.message}")
                    )
                elif record.version == version:
                    arrival.set_result(record)

    def _fail(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()) is not None:
            for _, arrival in self._awaited.values():
                if not arrival.done():
                    arrival.set_exception(error)


class LogSenders(dict[Partition, LogSender]):
    def to(self, stream: str) -> LogSender:
        return self[partition_of(stream)]


@asynccontextmanager
async def log_senders(redis: Redis, kind: str) -> AsyncIterator[LogSenders]:
    senders = LogSenders()
    async with AsyncExitStack() as stack:
        for partition in await partitions_of(redis, kind):
            senders[partition] = LogSender(redis, partition, await log_end(redis, partition))
            stack.push_async_callback(cancel_all, senders[partition].tasks)
        yield senders
