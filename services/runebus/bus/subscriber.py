"""Gives a consumer its batches, under a watchdog. Observers share a reading of their log.

Any other consumer has a FastStream batch subscriber. Left alone, that skips a batch that raised, sleeps 5 s
on a lost connection and spins on some errors. Here any of those ends it, and a new one starts from the
stored cursor.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import Any

import structlog
from faststream import AckPolicy, StreamMessage
from faststream.exceptions import StopConsume
from faststream.redis import StreamSub

from runebus.bus import metrics
from runebus.bus.budget import GUARD
from runebus.bus.job import Bus, Consumer
from runebus.bus.observers.observer import Observer
from runebus.bus.observers.shared_log import LogShare, SharedLog
from runebus.bus.streams.log import LogCursor
from runebus.bus.upgrades.releases import LeftToNewer
from runebus.store.connection import BLOCK_MS, Entry
from runebus.store.retries import back_off
from runebus.store.topology import unconfirmed
from runebus.store.topology.brokers import broker_for
from runebus.tasks import cancel_all
from runebus_contracts.envelope import salvage_address
from runebus_contracts.match import KIND as MATCH

WATCH_SECONDS = 0.2
# Most jobs read a log. They have no alarms to ring, and no player waits for their restart.
LOG_WATCH_SECONDS = 2.0
# Looking for unread entries is most of what an idle process does. So unless a subscriber has reported an
# error lately, the watchdog looks only this often: for commands, and for a log that is quiet.
UNREAD_CHECK_SECONDS = 1.0
QUIET_LOG_CHECK_SECONDS = 4.0
RECENT_ERROR_SECONDS = 10.0
# When this many processes have begun at one entry, its batch may be what ended the others.
STARTS_TO_SUSPECT = 2

log = structlog.get_logger()


class Stalled(Exception):
    pass


class Broker:
    """A process's readers: the logs that it shares, and FastStream's broker, whose logger it is too."""

    def __init__(self, bus: Bus, middlewares: Sequence[Any] = ()) -> None:
        self.check_often_until = 0.0
        self.turns = bus.turns
        self._redis = unconfirmed(bus.redis)
        self._logs: dict[str, SharedLog] = {}
        self.faststream = broker_for(
            bus.url,
            middlewares=middlewares,
            logger=self,
            apply_types=False,
            # A commit is atomic, so a handler can be cancelled anywhere.
            graceful_timeout=None,
        )

    def shared_log(self, key: str) -> SharedLog:
        return self._logs.setdefault(key, SharedLog(self._redis, key))

    def log(self, level: int, msg: Any, /, *, exc_info: Any = None, extra: Any = None) -> None:
        """Passes warnings to structlog, and drops FastStream's two lines for every batch."""
        # It also reports each handler that a stop has cancelled.
        if level >= logging.WARNING and not isinstance(exc_info, asyncio.CancelledError):
            self.check_often_until = time.monotonic() + RECENT_ERROR_SECONDS
            log.warning("subscriber error", detail=str(msg).partition("\n")[0], cause=repr(exc_info))


class SupervisedSubscriber:
    """Feeds a consumer until cancelled."""

    def __init__(self, broker: Broker, job: str, consumer: Consumer) -> None:
        self.is_reading = False
        # Set if the consumer has met what only a newer process can handle, until the leases take note.
        self.left_to_newer: LeftToNewer | None = None
        self._broker = broker
        self._job = job
        self._consumer = consumer
        self._failures = 0
        self._handling = self._has_begun = False
        self._batches = 0
        self._stalls = 0
        self._share: LogShare | None = None
        self._batch_seconds = metrics.BATCH_SECONDS.labels(job)
        self._batch_entries = metrics.BATCH_ENTRIES.labels(job)

    async def run(self) -> None:
        last_cause = ""
        while True:
            try:
                await self._subscribe()
            except LeftToNewer as left:
                self.left_to_newer = left
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                # An outage is worth one line, not one a second.
                if cause != last_cause or not self._failures:
                    log.warning("restarting a subscriber", key=self._consumer.cursor.source, cause=cause)
                last_cause = cause
                metrics.RESTARTS.labels(self._job).inc()
            finally:
                await self._consumer.reset()
            self._failures += 1
            await back_off(self._failures)

    async def _subscribe(self) -> None:
        position = await self._consumer.cursor.resume()
        failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        if isinstance(self._consumer, Observer):
            reading = self._sharing(self._consumer, position, failure)
        else:
            reading = self._reading_alone(position, failure)
        async with reading:
            try:
                self.is_reading = True
                await self._watch(failure)
            finally:
                self.is_reading = False

    @asynccontextmanager
    async def _reading_alone(self, position: str, failure: asyncio.Future[Exception]) -> AsyncIterator[None]:
        cursor = self._consumer.cursor
        stream = StreamSub(
            cursor.source,
            batch=True,
            last_id=position,
            max_records=self._consumer.batch_size,
            polling_interval=BLOCK_MS,
        )
        subscriber = self._broker.faststream.subscriber(
            stream=stream,
            parser=_keep_raw,
            decoder=_entries,
            ack_policy=AckPolicy.MANUAL,
            no_reply=True,
            persistent=False,
        )

        @subscriber
        async def handle(entries: list[Entry]) -> None:
            try:
                await self._handle(entries)
            except Exception as error:
                failure.set_result(error)
                raise StopConsume from None
            if cursor.skipped_to is not None:
                subscriber.last_id, cursor.skipped_to = cursor.skipped_to, None

        try:
            await subscriber.start()
            yield
        finally:
            tasks = list(subscriber.tasks)
            await subscriber.stop()
            # The old handler must have ended before the consumer is reset.
            await cancel_all(tasks)

    @asynccontextmanager
    async def _sharing(
        self, observer: Observer, position: str, failure: asyncio.Future[Exception]
    ) -> AsyncIterator[None]:
        shared = self._broker.shared_log(observer.cursor.source)
        self._share = share = LogShare(shared, position, observer.batch_size, observer.wants)

        async def read() -> None:
            try:
                async with aclosing(share.batches()) as batches:
                    async for entries in batches:
                        await self._handle(entries)
            except Exception as error:
                failure.set_result(error)

        task = asyncio.create_task(read())
        try:
            yield
        finally:
            await cancel_all([task])

    async def _handle(self, entries: list[Entry]) -> None:
        self._handling = True
        began = time.perf_counter()
        try:
            batch = await self._consumer.cursor.confirmed(entries)
            work = self._consumer.handle(batch) if self._has_begun else self._handle_first(batch)
            await (work if self._job == MATCH else self._broker.turns.run(work))
        finally:
            self._handling = False
        self._batch_seconds.observe(time.perf_counter() - began)
        self._batch_entries.observe(len(entries))
        self._batches += 1
        self._stalls = 0
        self._failures = 0

    @property
    def _has_entries_in_hand(self) -> bool:
        return self._handling or bool(self._share and self._share.gathered)

    async def _handle_first(self, entries: list[Entry]) -> None:
        """Whoever had the partition before us may have died of this very batch."""
        self._has_begun = True
        GUARD.read_notes()
        is_suspect = await self._consumer.cursor.count_start(entries[0][0]) >= STARTS_TO_SUSPECT
        with GUARD.suspecting({_stream_of(fields) for _, fields in entries} if is_suspect else ()):
            await self._consumer.handle(entries)

    async def _watch(self, failure: asyncio.Future[Exception]) -> None:
        last_check: tuple[int, bytes] | None = None
        same_checks, next_check = 0, 0.0
        period = LOG_WATCH_SECONDS if isinstance(self._consumer.cursor, LogCursor) else WATCH_SECONDS
        while True:
            batches = self._batches
            await asyncio.wait([failure], timeout=period)
            if failure.done():
                raise failure.result()
            await self._consumer.tick()
            if (now := time.monotonic()) < next_check and now > self._broker.check_often_until:
                continue
            is_progressing = self._has_entries_in_hand or self._batches != batches
            unread = None if is_progressing else await self._consumer.cursor.first_unread()
            check = (self._batches, unread) if unread and not self._has_entries_in_hand else None
            same_checks = same_checks + 1 if check == last_check else 0
            # Each stall in a row doubles the wait, in case a huge entry is merely slow to arrive.
            if check is not None and same_checks >= 2 ** min(self._stalls, 6):
                self._stalls += 1
                raise Stalled(f"entry {check[1].decode()} was left unread")
            is_quiet_log = check is None and isinstance(self._consumer.cursor, LogCursor)
            next_check = now + (QUIET_LOG_CHECK_SECONDS if is_quiet_log else UNREAD_CHECK_SECONDS)
            last_check = check


def _stream_of(fields: dict[bytes, bytes]) -> str:
    """Of a log's entry or a command's."""
    return fields.get(b"stream", b"").decode() or salvage_address(fields.get(b"json", b"")).stream


async def _keep_raw(batch: Any) -> StreamMessage[Any]:
    """FastStream's own parser fails a whole batch on one bad byte, and obeys a sender's `reply_to`."""
    return StreamMessage(raw_message=batch, body=b"", message_id=batch["message_ids"][-1].decode())


async def _entries(message: StreamMessage[Any]) -> Any:
    return list(zip(message.raw_message["message_ids"], message.raw_message["data"], strict=True))
