"""Observers follow a kind's logs from a stored cursor. A reactor is one that answers with commands."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import msgspec
import structlog

from runebus.bus.budget import GUARD
from runebus.bus.crashes import describe_crash
from runebus.bus.cursor import Cursor
from runebus.bus.job import Bus, Job
from runebus.bus.observers.deferring import Handlers
from runebus.bus.publish import Addressed, publish_all
from runebus.bus.streams.log import LogCursor
from runebus.bus.upgrades.deferred import Deferred
from runebus.store.connection import Entry
from runebus.turns import ITEMS_IN_A_STEP
from runebus_contracts.envelope import Envelope
from runebus_contracts.errors import UNREMEMBERED
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.messages import Event, type_name
from runebus_contracts.record import Record, decode_record
from runebus_domain.kernel.reaction import SendCommand
from runebus_domain.kernel.versions import RulesNotInstalled

# It passes over most entries, so it can take more at once than a worker.
BATCH_FACTOR = 4
# How many lists of event types a filter remembers its answer for.
MAX_TYPE_LISTS = 4_096

_encode = msgspec.json.Encoder().encode
_RECORD = msgspec.json.Decoder(Record)

log = structlog.get_logger()


class RecordFilter:
    """In the records that hold any of `events`, or in all that are accepted.

    With `refusals`, final refusals come too: never a retry's, nor one that the same id could yet overcome.
    `ignores` may rule out a stream by its id, before its record is decoded.
    """

    def __init__(
        self,
        events: Collection[type[Event]] | None = None,
        refusals: bool = False,
        ignores: Callable[[bytes], bool] | None = None,
    ) -> None:
        self._names = None if events is None else frozenset(type_name(event).encode() for event in events)
        self._refusals = refusals
        self._ignores = ignores
        self._wants = lru_cache(MAX_TYPE_LISTS)(self._wants_types)

    def want(self, names: Collection[str]) -> None:
        """From now on, these types take the place of `events`."""
        if (encoded := frozenset(name.encode() for name in names)) != self._names:
            self._names = encoded
            self._wants.cache_clear()

    def pick(self, batch: Sequence[dict[bytes, bytes]]) -> list[Record]:
        records = ((decode_record(each[b"json"], _RECORD), each[b"types"]) for each in self.sift(batch))
        return [record for record, types in records if types or _is_final_refusal(record)]

    def sift(self, batch: Sequence[dict[bytes, bytes]]) -> list[dict[bytes, bytes]]:
        """The entries that can't be ruled out without decoding them."""
        if self._names is not None and not (self._names or self._refusals):
            return []
        wants, ignores = self._wants, self._ignores
        found = [fields for fields in batch if wants(fields[b"types"])]
        return found if ignores is None else [fields for fields in found if not ignores(fields[b"stream"])]

    def _wants_types(self, types: bytes) -> bool:
        if not types:
            return self._refusals
        return self._names is None or not self._names.isdisjoint(types.split(b","))


def _is_final_refusal(record: Record) -> bool:
    return record.error is not None and record.error.code not in UNREMEMBERED and not record.retry


async def _nothing(partition: Partition) -> None:
    pass


class RecordHandler(NamedTuple):
    """`name` tells it from its observer's other handlers, in the records that it defers."""

    interest: RecordFilter
    on_records: Callable[[list[Record]], Awaitable[None]]
    name: str = ""
    on_start: Callable[[Partition], Awaitable[None]] = _nothing
    on_stop: Callable[[Partition], Awaitable[None]] = _nothing
    gather_seconds: Callable[[Partition], float] = lambda partition: 0
    # Asked after a batch is read and before it is sifted, so its answer is never older than the batch.
    wanted_events: Callable[[Partition], Awaitable[Collection[str]]] | None = None
    # Gets the event types of each stream's newest record in a batch. It is never woken for them.
    on_changed: Callable[[Partition, Mapping[str, Sequence[str]]], Awaitable[None]] | None = None


class Observer:
    """With `known`, it defers any record that has an event of another type."""

    def __init__(
        self,
        bus: Bus,
        name: str,
        watches: Sequence[RecordHandler],
        known: Collection[str] | None,
        partition: Partition,
    ) -> None:
        self.cursor: Cursor = LogCursor(bus, name, partition, self.handle, self._start)
        self._partition = partition
        self._watches = watches
        self.batch_size = bus.settings.batch_size * BATCH_FACTOR
        self._known = known
        self._deferred = Deferred(
            bus.redis, PartitionKeys(partition).deferred(f"{name}.{partition.kind}"), bus.release
        )
        self._handlers = Handlers(watches, self._deferred)
        self._retry = partial(self._handlers.retry, known=known)

    async def _start(self) -> None:
        for watch in self._watches:
            await watch.on_start(self._partition)
            await self._present_interest(watch)

    async def _present_interest(self, watch: RecordHandler) -> RecordFilter:
        if watch.wanted_events is not None:
            watch.interest.want(await watch.wanted_events(self._partition))
        return watch.interest

    async def reset(self) -> None:
        for watch in self._watches:
            await watch.on_stop(self._partition)
        self._deferred.reset()
        self._handlers.reset()

    async def tick(self) -> None:
        await self._deferred.retry_once(self._retry)
        await self._deferred.watch_for_successor()

    def wants(self, entries: list[Entry]) -> bool:
        batch = [fields for _, fields in entries]
        return any(watch.interest.sift(batch) for watch in self._watches)

    async def handle(self, entries: list[Entry]) -> None:
        await self._deferred.retry_once(self._retry)
        first, last, batch = entries[0][0], entries[-1][0], [fields for _, fields in entries]
        picked = [(watch, (await self._present_interest(watch)).pick(batch)) for watch in self._watches]
        work = [(watch, records) for watch, records in picked if records]
        if work:
            # Had an earlier batch been skipped, acting on this one first would act out of order.
            await self.cursor.check(first, last)
        if self._known is not None and (unknown := _with_unknown_events(batch, self._known)):
            await self._handlers.defer_unknown(unknown, self._known)
        for watch, records in work:
            await self._handlers.give(watch, records)
        for watch in self._watches:
            if watch.on_changed is not None and (changed := _newest_types(batch)):
                await watch.on_changed(self._partition, changed)
        await self.cursor.advance(first, last)
        pause = max((watch.gather_seconds(self._partition) for watch, _ in work), default=0)
        if pause and len(entries) < self.batch_size:
            await asyncio.sleep(pause)


def _newest_types(batch: Sequence[dict[bytes, bytes]]) -> dict[str, list[str]]:
    newest = {fields[b"stream"]: types for fields in batch if (types := fields[b"types"])}
    return {stream.decode(): types.decode().split(",") for stream, types in newest.items()}


def _with_unknown_events(batch: Sequence[dict[bytes, bytes]], known: Collection[str]) -> list[Record]:
    found = {fields[b"types"] for fields in batch} - {b""}
    unknown = {types for types in found if any(name not in known for name in types.decode().split(","))}
    return [decode_record(fields[b"json"], _RECORD) for fields in batch if fields[b"types"] in unknown]


def observe(
    bus: Bus, name: str, kind: str, *watches: RecordHandler, known: Collection[str] | None = None
) -> Job:
    """The job of giving each watch its records, in order and at least once, from one reading of the log.

    If one raises, all get those records again, and nothing later until they have taken them. If it
    raises `RulesNotInstalled`, that stream alone waits for a newer process.
    """
    return Job(f"{name}.{kind}", kind, partial(Observer, bus, name, watches, known))


def reacting(
    bus: Bus, name: str, interest: RecordFilter, reaction: Callable[[Record], Iterable[SendCommand]]
) -> RecordHandler:
    """Publishes, as `service.<name>`, what the pure `reaction` makes of each record.

    A record on which it crashes goes to the dead letters, with the field `reader`, and holds up no other.
    """

    def react(record: Record) -> list[Addressed]:
        return address(name, record, reaction(record))

    async def on_records(records: list[Record]) -> None:
        outbox: list[Addressed] = []
        for number, record in enumerate(records):
            if number and not number % ITEMS_IN_A_STEP:
                await asyncio.sleep(0)
            try:
                outbox += GUARD.run(record.stream, record.version, name, record.id, react, record)
            except RulesNotInstalled:
                raise
            except Exception as crash:
                await _dead_letter(bus, name, record, crash)
        await publish_all(bus.redis, outbox)

    return RecordHandler(interest, on_records)


def address(name: str, cause: Record, sends: Iterable[SendCommand]) -> list[Addressed]:
    """Each command's id derives from the record that caused it, so publishing it again is harmless."""
    addressed = []
    for number, send in enumerate(sends):
        envelope = Envelope(
            send.id or f"{name}:{cause.cause()}#{number}",
            send.stream,
            send.actor or f"service.{name}",
            msgspec.to_builtins(send.command),
            correlation=cause.correlation,
        )
        addressed.append((partition_of(send.stream), _encode(envelope)))
    return addressed


async def _dead_letter(bus: Bus, name: str, record: Record, crash: Exception) -> None:
    log.error("dead letter", reader=name, stream=record.stream, version=record.version, cause=repr(crash))
    fields: Any = {
        "reader": name,
        "stream": record.stream,
        "json": _encode(record),
        "error": describe_crash(crash),
    }
    await bus.redis.xadd(PartitionKeys(partition_of(record.stream)).dead_letters, fields)
