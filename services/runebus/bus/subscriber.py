"""A FastStream batch subscriber under a watchdog.

Left alone, a subscriber skips a batch that raised, sleeps 5 s on a lost connection and spins on some errors.
Here any of those ends it, and a new one starts from the stored cursor.
"""

import asyncio
import logging
import time
from collections.abc import Sequence
from typing import Any

import structlog
from faststream import AckPolicy, StreamMessage
from faststream.exceptions import StopConsume
from faststream.redis import StreamSub

from runebus.bus import metrics
from runebus.bus.budget import GUARD
from runebus.bus.job import Consumer
from runebus.bus.upgrades.releases import LeftToNewer
from runebus.store.connection import BLOCK_MS, Entry
from runebus.store.retries import back_off
from runebus.store.topology.brokers import broker_for
from runebus.tasks import cancel_all
from runebus_contracts.envelope import salvage_address

WATCH_SECONDS = 0.2
# Looking for unread entries is most of what an idle process does. So unless a subscriber has reported an
# error lately, the watchdog looks only this often.
UNREAD_CHECK_SECONDS = 1.0
RECENT_ERROR_SECONDS = 10.0
# When this many processes have begun at one entry, its batch may be what ended the others.
STARTS_TO_SUSPECT = 2

log = structlog.get_logger()


class Stalled(Exception):
    pass


class Broker:
    """FastStream's broker, and its logger too."""

    def __init__(self, url: str, middlewares: Sequence[Any] = ()) -> None:
        self.check_often_until = 0.0
        self.faststream = broker_for(
            url,
            middlewares=middlewares,
            logger=self,
            apply_types=False,
            # A commit is atomic, so a handler can be cancelled anywhere.
            graceful_timeout=None,
        )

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
        cursor = self._consumer.cursor
        stream = StreamSub(
            cursor.source,
            batch=True,
            last_id=await cursor.resume(),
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
        failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

        @subscriber
        async def handle(entries: list[Entry]) -> None:
            self._handling = True
            began = time.perf_counter()
            try:
                batch = await cursor.confirmed(entries)
                await (self._consumer.handle(batch) if self._has_begun else self._handle_first(batch))
            except Exception as error:
                failure.set_result(error)
                raise StopConsume from None
            finally:
                self._handling = False
            if cursor.skipped_to is not None:
                subscriber.last_id, cursor.skipped_to = cursor.skipped_to, None
            metrics.BATCH_SECONDS.labels(self._job).observe(time.perf_counter() - began)
            metrics.BATCH_ENTRIES.labels(self._job).observe(len(entries))
            self._batches += 1
            self._stalls = 0
            self._failures = 0

        try:
            await subscriber.start()
            self.is_reading = True
            await self._watch(failure)
        finally:
            self.is_reading = False
            tasks = list(subscriber.tasks)
            await subscriber.stop()
            # The old handler must have ended before the consumer is reset.
            await cancel_all(tasks)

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
        while True:
            batches = self._batches
            await asyncio.wait([failure], timeout=WATCH_SECONDS)
            if failure.done():
                raise failure.result()
            await self._consumer.tick()
            if (now := time.monotonic()) < next_check and now > self._broker.check_often_until:
                continue
            next_check = now + UNREAD_CHECK_SECONDS
            is_progressing = self._handling or self._batches != batches
            unread = None if is_progressing else await self._consumer.cursor.first_unread()
            check = (self._batches, unread) if unread and not self._handling else None
            same_checks = same_checks + 1 if check == last_check else 0
            # Each stall in a row doubles the wait, in case a huge entry is merely slow to arrive.
            if check is not None and same_checks >= 2 ** min(self._stalls, 6):
                self._stalls += 1
                raise Stalled(f"entry {check[1].decode()} was left unread")
            last_check = check


def _stream_of(fields: dict[bytes, bytes]) -> str:
    """Of a log's entry or a command's."""
    return fields.get(b"stream", b"").decode() or salvage_address(fields.get(b"json", b"")).stream


async def _keep_raw(batch: Any) -> StreamMessage[Any]:
    """FastStream's own parser fails a whole batch on one bad byte, and obeys a sender's `reply_to`."""
    return StreamMessage(raw_message=batch, body=b"", message_id=batch["message_ids"][-1].decode())


async def _entries(message: StreamMessage[Any]) -> Any:
    return list(zip(message.raw_message["message_ids"], message.raw_message["data"], strict=True))
