"""Sends commands to one partition. Commands sent together share one round trip, and so do their outcomes."""

import asyncio
import math
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial
from time import monotonic
from typing import Generic, TypeVar

import msgspec
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.publish import MAX_PUBLISH, publish
from runebus.bus.streams.following import follow, new_pages
from runebus.client.errors import OutcomeUnknown
from runebus.store.connection import order_of
from runebus.store.retries import retry
from runebus.store.topology import replica_shortage, unconfirmed
from runebus.tasks import cancel_all
from runebus_contracts.envelope import Envelope
from runebus_contracts.errors import UNREMEMBERED, Code
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record, StoredRecord, decode_record

R = TypeVar("R", Record, StoredRecord)
# Whoever waits for an outcome.
W = TypeVar("W")

SWEEP_SECONDS = 0.1
FIRST_RESEND_SECONDS = 2.0

_encode = msgspec.json.Encoder().encode
_RECORD = msgspec.json.Decoder(Record)


class _Pending(msgspec.Struct, Generic[W], eq=False, gc=False):
    """`waiter` is None once it has been answered.

    It keeps bytes and not the envelope: by the time of the outcome, each object kept is a cache miss to free.
    """

    stream: str
    raw: bytes
    body: bytes
    waiter: W | None
    sent_at: float
    timeout: float
    resend_after: float = FIRST_RESEND_SECONDS
    is_queued: bool = True
    # No entry before this one is ours. None until the first write has been answered.
    not_before: tuple[int, int] | None = None
    why_deferred: str | None = None


class CommandSender(ABC, Generic[R, W]):
    """Sends each command again and again until its record is given to `deliver`, or its time is up."""

    def __init__(self, redis: Redis, partition: Partition) -> None:
        self.unanswered = 0
        # Since when the store has refused every write, by `time.monotonic`.
        self.failing_since: float | None = None
        self._redis = redis
        self._partition = partition
        # By stream, actor and id, with spaces between them.
        self._pending: dict[str, tuple[_Pending[W], ...]] = {}
        self._outbox: list[_Pending[W]] = []
        # Records that came before the write of their command was answered, with their entry ids.
        self._early: list[tuple[R, bytes]] = []
        self._has_queued = asyncio.Event()
        # No command is due to be sent again or given up before this.
        self._next_due = math.inf
        self._write_error: Exception | None = None
        self._tasks = [asyncio.create_task(job) for job in (self._write(), self._sweep())]

    def send(self, envelope: Envelope, raw: bytes, timeout: float, waiter: W) -> None:
        now = monotonic()
        address: str = f"{envelope.stream} {envelope.actor} {envelope.id}"
        body = _encode((envelope.command, envelope.expect))
        pending = _Pending(envelope.stream, raw, body, waiter, now, timeout)
        self._pending[address] = (
            (*self._pending[address], pending) if address in self._pending else (pending,)
        )
        self.unanswered += 1
        if not self._outbox:
            self._has_queued.set()
        self._outbox.append(pending)
        due = now + (timeout if timeout < FIRST_RESEND_SECONDS else FIRST_RESEND_SECONDS)
        if due < self._next_due:
            self._next_due = due

    def deliver(self, record: R, entry: bytes | None = None) -> None:
        """Of all who wait for one command, only one is told that it wasn't a retry.

        A record from the log may answer another process's copy of the command, so it comes with its `entry`.
        """
        address: str = f"{record.stream} {record.actor} {record.id}"
        if record.error is not None and record.error.code == Code.DEFERRED:
            # That is no outcome: a newer worker will decide the command.
            for pending in self._pending.get(address, ()):
                pending.why_deferred = record.error.message
            return
        is_taken = is_early = False
        for pending in self._pending.pop(address, ()):
            # The same id may be in flight with another body.
            if pending.body != _encode((record.command, record.expect)):
                self._pending[address] = (*self._pending.get(address, ()), pending)
            elif is_taken or (entry and pending.not_before and order_of(entry) < pending.not_before):
                self._answer(pending, _as_retry(record))
            elif entry and not pending.not_before:
                self._pending[address], is_early = (*self._pending.get(address, ()), pending), True
            else:
                is_taken = self._is_wanted(pending)
                self._answer(pending, record)
        if entry and is_early:
            self._early.append((record, entry))

    def streams(self) -> set[str]:
        """Those whose records are awaited."""
        return {waiting[0].stream for waiting in self._pending.values()}

    def resend(self) -> None:
        """For when records may have been missed."""
        for waiting in self._pending.values():
            for pending in waiting:
                self._queue(pending)

    async def close(self) -> None:
        await cancel_all(self._tasks)
        for address, waiting in list(self._pending.items()):
            for pending in waiting:
                self._give_up(address, pending, "the client was closed")

    @abstractmethod
    def _settle(self, waiter: W, record: R | OutcomeUnknown) -> None:
        """Called once for each command. It must not raise."""

    @abstractmethod
    async def _listen_to(self, streams: set[str]) -> None:
        """Called before each write. It sees to it that the records for these streams will be delivered."""

    @abstractmethod
    def _read_error(self) -> Exception | None:
        """Why records aren't coming, if that is known."""

    async def _gather(self) -> None:
        """Called when there is something to write. It may wait for more to share the write."""

    def _wanted(self, among: Iterable[_Pending[W]]) -> list[_Pending[W]]:
        return [pending for pending in among if self._is_wanted(pending)]

    def _is_wanted(self, pending: _Pending[W]) -> bool:
        return pending.waiter is not None

    def _answer(self, pending: _Pending[W], record: R | OutcomeUnknown) -> None:
        if (waiter := pending.waiter) is not None:
            pending.waiter = None
            self.unanswered -= 1
            self._settle(waiter, record)

    def _give_up(self, address: str, pending: _Pending[W], cause: str) -> None:
        stream, _, id = address.split(" ")
        self._answer(pending, OutcomeUnknown(stream, id, cause))

    def _queue(self, pending: _Pending[W]) -> None:
        if not pending.is_queued:
            pending.is_queued = True
            self._outbox.append(pending)
            self._has_queued.set()

    async def _write(self) -> None:
        # A command that a failover loses is sent again, so only its outcome waits for replicas.
        write_batch = partial(self._write_batch, unconfirmed(self._redis))
        while True:
            await self._has_queued.wait()
            await self._gather()
            await retry(write_batch, (RedisError,))

    async def _write_batch(self, redis: Redis) -> None:
        batch = self._outbox[:MAX_PUBLISH]
        try:
            await self._listen_to({item.stream for item in self._wanted(batch)})
            # A write whose answer was lost may have landed. Its repeat is then answered as a retry.
            first = await publish(redis, self._partition, [item.raw for item in self._wanted(batch)])
        except RedisError as error:
            self._note_write(batch, None)
            self._write_error, self.failing_since = error, self.failing_since or monotonic()
            self._outbox = self._wanted(self._outbox)
            raise
        self._write_error = self.failing_since = None
        for item in batch:
            item.is_queued = False
        del self._outbox[: len(batch)]
        if not self._outbox:
            self._has_queued.clear()
        self._note_write(batch, first)

    def _note_write(self, batch: list[_Pending[W]], first: bytes | None) -> None:
        """Without the `first` entry's id, the write may have landed anywhere."""
        not_before = order_of(first or b"0-0")
        for item in batch:
            item.not_before = item.not_before or not_before
        early, self._early = self._early, []
        for record, entry in early:
            self.deliver(record, entry)

    async def _sweep(self) -> None:
        """One timer for all commands, which is much cheaper than one each."""
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            if (now := monotonic()) >= self._next_due:
                self._next_due = math.inf
                for address in list(self._pending):
                    self._resend_or_give_up(address, now)

    def _resend_or_give_up(self, address: str, now: float) -> None:
        for pending in self._pending.pop(address):
            if not self._is_wanted(pending) or now >= pending.sent_at + pending.timeout:
                cause = self._write_error or replica_shortage(self._redis) or self._read_error()
                otherwise = pending.why_deferred or f"is a worker serving {self._partition}?"
                self._give_up(address, pending, str(cause or otherwise))
                continue
            if now >= pending.sent_at + pending.resend_after:
                # The command or its reply may have been lost with a connection or a failover.
                pending.resend_after *= 3
                self._queue(pending)
            self._pending[address] = (*self._pending.get(address, ()), pending)
            self._next_due = min(self._next_due, pending.sent_at + min(pending.timeout, pending.resend_after))


def _as_retry(record: R) -> R:
    """As the worker answers a repeat. It takes one for new if it doesn't remember the first outcome."""
    if record.error is not None and record.error.code in UNREMEMBERED:
        return record
    events: object = [] if isinstance(record, Record) else msgspec.Raw(b"[]")
    return msgspec.structs.replace(
        record, retry=True, events=events, undoes=None, redoes=None, rules=1, inputs=None
    )


class BusSender(CommandSender[Record, asyncio.Future[Record]]):
    """A sender that has its records copied to a stream of its own, so that it reads nobody else's."""

    def __init__(self, redis: Redis, partition: Partition) -> None:
        super().__init__(redis, partition)
        self.reply_token = secrets.token_hex(8)
        self._loop = asyncio.get_running_loop()
        self._error: Exception | None = None
        self._tasks.append(asyncio.create_task(self._read()))

    def ask(self, envelope: Envelope, raw: bytes, timeout: float) -> asyncio.Future[Record]:
        """Cancelling the future stops the command from being sent again."""
        outcome: asyncio.Future[Record] = self._loop.create_future()
        self.send(envelope, raw, timeout, outcome)
        return outcome

    def _settle(self, waiter: asyncio.Future[Record], record: Record | OutcomeUnknown) -> None:
        if waiter.done():
            return
        if isinstance(record, OutcomeUnknown):
            waiter.set_exception(record)
        else:
            waiter.set_result(record)

    async def _listen_to(self, streams: set[str]) -> None:
        """Each envelope asks for its own reply."""

    def _read_error(self) -> Exception | None:
        return self._error

    def _is_wanted(self, pending: _Pending[asyncio.Future[Record]]) -> bool:
        return pending.waiter is not None and not pending.waiter.cancelled()

    async def _read(self) -> None:
        replies = partial(new_pages, self._redis, PartitionKeys(self._partition).reply(self.reply_token))
        async for page in follow(replies, errors=(RedisError,), on_error=self._note_read_error):
            self._error = None
            for _, fields in page:
                self.deliver(decode_record(fields[b"json"], _RECORD))

    def _note_read_error(self, error: Exception) -> None:
        self._error = error
