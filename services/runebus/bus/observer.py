"""Observers follow a kind's logs from a stored cursor. A reactor is one that answers with commands."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from functools import partial
from typing import Any

import msgspec
import structlog

from runebus.bus.connection import Entry
from runebus.bus.crashes import describe_crash
from runebus.bus.cursor import Cursor
from runebus.bus.duty import Bus, Duty
from runebus.bus.log import LogCursor
from runebus.bus.publish import Addressed, publish_all
from runebus_contracts.envelope import Envelope
from runebus_contracts.errors import UNREMEMBERED
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.messages import Event, type_name
from runebus_contracts.record import Record, decode_record
from runebus_domain.kernel.reaction import Send

_encode = msgspec.json.Encoder().encode
_RECORD = msgspec.json.Decoder(Record)

log = structlog.get_logger()


class Observer:
    def __init__(
        self,
        bus: Bus,
        name: str,
        on_records: Callable[[list[Record]], Awaitable[None]],
        types: frozenset[bytes] | None,
        refusals: bool,
        partition: Partition,
    ) -> None:
        self.cursor: Cursor = LogCursor(bus, name, partition, self.handle)
        self.on_records = on_records
        self._types = types
        self._refusals = refusals

    def reset(self) -> None:
        """An observer keeps nothing between batches."""

    async def tick(self) -> None:
        """An observer acts only on records."""

    async def handle(self, entries: list[Entry]) -> None:
        first, last = entries[0][0], entries[-1][0]
        if records := [record for _, fields in entries if (record := self._wanted(fields))]:
            # Had an earlier batch been skipped, acting on this one first would act out of order.
            await self.cursor.check(first, last)
            await self.on_records(records)
        await self.cursor.advance(first, last)

    def _wanted(self, fields: dict[bytes, bytes]) -> Record | None:
        if types := fields[b"types"]:
            is_wanted = self._types is None or not self._types.isdisjoint(types.split(b","))
            return decode_record(fields[b"json"], _RECORD) if is_wanted else None
        if not self._refusals:
            return None
        record = decode_record(fields[b"json"], _RECORD)
        is_final = record.error is not None and record.error.code not in UNREMEMBERED
        return record if is_final and not record.retry else None


def observe(
    bus: Bus,
    name: str,
    kind: str,
    on_records: Callable[[list[Record]], Awaitable[None]],
    *,
    events: Collection[type[Event]] | None = None,
    refusals: bool = False,
) -> Duty:
    """The duty of passing on, in order and at least once, the records that hold any of `events`.

    With `refusals`, final refusals come too: never a retry's, nor one that the same id could yet overcome.
    If `on_records` raises, it gets those records again, and nothing later until it has taken them.
    """
    types = None if events is None else frozenset(type_name(event).encode() for event in events)
    return Duty(f"{name}.{kind}", kind, partial(Observer, bus, name, on_records, types, refusals))


def react(
    bus: Bus,
    name: str,
    kind: str,
    reaction: Callable[[Record], Iterable[Send]],
    *,
    events: Collection[type[Event]] | None = None,
    refusals: bool = False,
) -> Duty:
    """The duty of publishing, as `service.<name>`, what the pure `reaction` makes of each record.

    A record on which it crashes goes to the dead letters, with the field `reader`, and holds up no other.
    """

    async def on_records(records: list[Record]) -> None:
        outbox: list[Addressed] = []
        for record in records:
            try:
                outbox += address(name, record, reaction(record))
            except Exception as crash:
                await _bury(bus, name, record, crash)
        await publish_all(bus.redis, outbox)

    return observe(bus, name, kind, on_records, events=events, refusals=refusals)


def address(name: str, cause: Record, sends: Iterable[Send]) -> list[Addressed]:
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


async def _bury(bus: Bus, name: str, record: Record, crash: Exception) -> None:
    log.error("dead letter", reader=name, stream=record.stream, version=record.version, cause=repr(crash))
    fields: Any = {
        "reader": name,
        "stream": record.stream,
        "json": _encode(record),
        "error": describe_crash(crash),
    }
    await bus.redis.xadd(PartitionKeys(partition_of(record.stream)).dead_letters, fields)
