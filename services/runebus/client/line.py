"""A client's line to one partition. Commands sent together share one round trip, and so do their outcomes."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Generic, TypeAlias, TypeVar

import msgspec
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.backoff import Backoff
from runebus.bus.connection import read_after
from runebus.bus.publish import MAX_PUBLISH, publish
from runebus.bus.tasks import cancel_all
from runebus.bus.topology import unconfirmed
from runebus.client.errors import OutcomeUnknown
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record, StoredRecord, decode_record

R = TypeVar("R", Record, StoredRecord)

# Called once for each command. It must not raise.
Settle: TypeAlias = Callable[[R | OutcomeUnknown], None]

SWEEP_SECONDS = 0.1
FIRST_RESEND_SECONDS = 2.0

_RECORD = msgspec.json.Decoder(Record)


class _Pending(msgspec.Struct, Generic[R], eq=False):
    """`settle` is None once it has been called. `outcome` is a future that its caller may cancel."""

    envelope: Envelope
    raw: bytes
    settle: Settle[R] | None
    sent_at: float
    deadline: float
    outcome: asyncio.Future[R] | None
    resend_after: float = FIRST_RESEND_SECONDS
    is_queued: bool = True

    def is_wanted(self) -> bool:
        return self.settle is not None and not (self.outcome is not None and self.outcome.cancelled())


class Line(Generic[R]):
    """Sends each command again and again until its record is given to `deliver`, or its time is up."""

    def __init__(self, redis: Redis, partition: Partition) -> None:
        # Why records aren't coming, if whoever delivers them knows.
        self.deafness: RedisError | None = None
        self._redis = redis
        self._partition = partition
        self._loop = asyncio.get_running_loop()
        self._pending: dict[tuple[str, str, str], list[_Pending[R]]] = {}
        self._outbox: list[_Pending[R]] = []
        self._has_mail = asyncio.Event()
        # Since when writes have been failing, on the loop's clock, and why the last one did.
        self._failing_since = 0.0
        self._trouble: RedisError | None = None
        self._tasks = [asyncio.create_task(job) for job in (self._write(), self._sweep())]

    @property
    def is_waiting(self) -> bool:
        return bool(self._pending)

    @property
    def stuck_seconds(self) -> float:
        """For how long the store has taken none of the commands that wait."""
        return 0.0 if self._trouble is None else self._loop.time() - self._failing_since

    def send(
        self,
        envelope: Envelope,
        raw: bytes,
        timeout: float,
        settle: Settle[R],
        outcome: asyncio.Future[R] | None = None,
    ) -> None:
        now = self._loop.time()
        pending = _Pending(envelope, raw, settle, now, now + timeout, outcome)
        self._pending.setdefault((envelope.stream, envelope.actor, envelope.id), []).append(pending)
        if not self._outbox:
            self._has_mail.set()
        self._outbox.append(pending)

    def deliver(self, record: R) -> None:
        address = record.stream, record.actor, record.id
        for pending in self._pending.pop(address, ()):
            # The same id may be in flight with another body.
            if record.command != pending.envelope.command or record.expect != pending.envelope.expect:
                self._pending.setdefault(address, []).append(pending)
            elif (settle := pending.settle) is not None:
                pending.settle = None
                settle(record)

    def resend(self) -> None:
        """For when records may have been missed."""
        for waiting in self._pending.values():
            for pending in waiting:
                self._queue(pending)

    async def close(self) -> None:
        await cancel_all(self._tasks)
        for waiting in list(self._pending.values()):
            for pending in waiting:
                self._give_up(pending, "the client was closed")

    def _queue(self, pending: _Pending[R]) -> None:
        if not pending.is_queued:
            pending.is_queued = True
            self._outbox.append(pending)
            self._has_mail.set()

    async def _write(self) -> None:
        # A command that a failover loses is sent again, so only its outcome waits for replicas.
        redis, backoff = unconfirmed(self._redis), Backoff()
        while True:
            await self._has_mail.wait()
            mail = self._outbox[:MAX_PUBLISH]
            try:
                # A write whose answer was lost may have landed. Its repeat is then answered as a retry.
                await publish(redis, self._partition, [item.raw for item in mail if item.is_wanted()])
            except RedisError as error:
                if self._trouble is None:
                    self._failing_since = self._loop.time()
                self._trouble = error
                self._outbox = [item for item in self._outbox if item.is_wanted()]
                await backoff.wait()
                continue
            backoff.reset()
            self._trouble = None
            for item in mail:
                item.is_queued = False
            del self._outbox[: len(mail)]
            if not self._outbox:
                self._has_mail.clear()

    async def _sweep(self) -> None:
        """One timer for all commands, which is much cheaper than one each."""
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            now = self._loop.time()
            for address, waiting in list(self._pending.items()):
                is_wanted = False
                for pending in waiting:
                    if now >= pending.deadline:
                        cause = self._trouble or self.deafness or f"is a worker serving {self._partition}?"
                        self._give_up(pending, str(cause))
                    elif now >= pending.sent_at + pending.resend_after:
                        # The command or its reply may have been lost with a connection or a failover.
                        pending.resend_after *= 3
                        self._queue(pending)
                    is_wanted |= pending.is_wanted()
                if not is_wanted:
                    del self._pending[address]

    @staticmethod
    def _give_up(pending: _Pending[R], cause: str) -> None:
        if (settle := pending.settle) is not None:
            pending.settle = None
            settle(OutcomeUnknown(pending.envelope.stream, pending.envelope.id, cause))


class ReplyLine(Line[Record]):
    """A line that has its records copied to a stream of its own, so that it reads nobody else's."""

    def __init__(self, redis: Redis, partition: Partition) -> None:
        super().__init__(redis, partition)
        self.reply_token = secrets.token_hex(8)
        self._tasks.append(asyncio.create_task(self._read()))

    def ask(self, envelope: Envelope, raw: bytes, timeout: float) -> asyncio.Future[Record]:
        outcome: asyncio.Future[Record] = self._loop.create_future()

        def settle(record: Record | OutcomeUnknown) -> None:
            if outcome.done():
                return
            if isinstance(record, OutcomeUnknown):
                outcome.set_exception(record)
            else:
                outcome.set_result(record)

        self.send(envelope, raw, timeout, settle, outcome)
        return outcome

    async def _read(self) -> None:
        key, position, backoff = PartitionKeys(self._partition).reply(self.reply_token), b"0-0", Backoff()
        while True:
            try:
                entries = await read_after(self._redis, key, position, MAX_PUBLISH)
            except RedisError as error:
                self.deafness = error
                await backoff.wait()
                continue
            backoff.reset()
            self.deafness = None
            for entry_id, fields in entries:
                position = entry_id
                self.deliver(decode_record(fields[b"json"], _RECORD))
