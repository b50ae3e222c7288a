"""A client's line to one partition. Commands sent together share one round trip, and so do their outcomes."""

import asyncio
import secrets
from dataclasses import dataclass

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
from runebus_contracts.record import Record

SWEEP_SECONDS = 0.1
FIRST_RESEND_SECONDS = 2.0

_RECORD = msgspec.json.Decoder(Record)


@dataclass(slots=True)
class _Pending:
    envelope: Envelope
    raw: bytes
    outcome: asyncio.Future[Record]
    sent_at: float
    deadline: float
    resend_after: float = FIRST_RESEND_SECONDS
    is_queued: bool = False


class Line:
    def __init__(self, redis: Redis, partition: Partition) -> None:
        self.reply_token = secrets.token_hex(8)
        self._redis = redis
        self._partition = partition
        self._keys = PartitionKeys(partition)
        self._loop = asyncio.get_running_loop()
        self._pending: dict[str, list[_Pending]] = {}
        self._outbox: list[_Pending] = []
        self._has_mail = asyncio.Event()
        # Why the last write failed, and the last read.
        self._trouble: RedisError | None = None
        self._deafness: RedisError | None = None
        self._tasks = [asyncio.create_task(job) for job in (self._write(), self._read(), self._sweep())]

    def send(self, envelope: Envelope, raw: bytes, timeout: float) -> asyncio.Future[Record]:
        now = self._loop.time()
        pending = _Pending(envelope, raw, self._loop.create_future(), now, now + timeout)
        self._pending.setdefault(envelope.id, []).append(pending)
        self._queue(pending)
        return pending.outcome

    async def close(self) -> None:
        await cancel_all(self._tasks)
        for waiting in self._pending.values():
            for pending in waiting:
                self._give_up(pending, "the client was closed")

    def _queue(self, pending: _Pending) -> None:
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
                await publish(redis, self._partition, [item.raw for item in mail if not item.outcome.done()])
            except RedisError as error:
                self._trouble = error
                self._outbox = [item for item in self._outbox if not item.outcome.done()]
                await backoff.wait()
                continue
            backoff.reset()
            self._trouble = None
            for item in mail:
                item.is_queued = False
            del self._outbox[: len(mail)]
            if not self._outbox:
                self._has_mail.clear()

    async def _read(self) -> None:
        key, position, backoff = self._keys.reply(self.reply_token), b"0-0", Backoff()
        while True:
            try:
                entries = await read_after(self._redis, key, position, MAX_PUBLISH)
            except RedisError as error:
                self._deafness = error
                await backoff.wait()
                continue
            backoff.reset()
            self._deafness = None
            for entry_id, fields in entries:
                position = entry_id
                self._deliver(_RECORD.decode(fields[b"json"]))

    def _deliver(self, record: Record) -> None:
        unanswered = []
        for pending in self._pending.pop(record.id, ()):
            if pending.outcome.done():
                continue
            if _answers(record, pending.envelope):
                pending.outcome.set_result(record)
            else:
                unanswered.append(pending)
        if unanswered:
            self._pending[record.id] = unanswered

    async def _sweep(self) -> None:
        """One timer for all commands, which is much cheaper than one each."""
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            now = self._loop.time()
            for command_id, waiting in list(self._pending.items()):
                for pending in waiting:
                    if now >= pending.deadline:
                        cause = self._trouble or self._deafness or f"is a worker serving {self._partition}?"
                        self._give_up(pending, str(cause))
                    elif now >= pending.sent_at + pending.resend_after:
                        # The command or its reply may have been lost with a connection or a failover.
                        pending.resend_after *= 3
                        self._queue(pending)
                if all(pending.outcome.done() for pending in waiting):
                    del self._pending[command_id]

    @staticmethod
    def _give_up(pending: _Pending, cause: str) -> None:
        if not pending.outcome.done():
            pending.outcome.set_exception(OutcomeUnknown(pending.envelope.stream, pending.envelope.id, cause))


def _answers(record: Record, envelope: Envelope) -> bool:
    """The id alone won't do: the same one may be in flight for another stream, actor or body."""
    return (
        record.stream == envelope.stream
        and record.actor == envelope.actor
        and record.command == envelope.command
        and record.expect == envelope.expect
    )
