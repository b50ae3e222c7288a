"""Gives a log's records to an observer's handlers, and defers the streams that need a newer process."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from runebus.bus.upgrades.deferred import Deferred
from runebus_contracts.record import Record
from runebus_domain.kernel.versions import RulesNotInstalled

if TYPE_CHECKING:
    from runebus.bus.observers.observer import RecordHandler

# In place of a handler's name.
_ALL = "*"


class Handlers:
    """Once a handler has deferred a record, it defers the stream's later ones too, to keep their order."""

    def __init__(self, handlers: Sequence["RecordHandler"], deferred: Deferred) -> None:
        self._handlers = handlers
        self._deferred = deferred
        self._held_back: dict[tuple[str, str], RulesNotInstalled] = {}

    def reset(self) -> None:
        self._held_back.clear()

    async def give(self, handler: "RecordHandler", records: list[Record]) -> None:
        while records := await self._not_held_back(handler.name, records):
            try:
                return await handler.on_records(records)
            except RulesNotInstalled as missing:
                await self._deferred.leave_to_successor(missing)
                if all(record.stream != missing.stream for record in records):
                    raise
                self._held_back[handler.name, missing.stream] = missing
        return None

    async def defer_unknown(self, records: list[Record], known: Collection[str]) -> None:
        """For records with an event that this process lacks, which any handler may want later."""
        for record in records:
            name = next(event["type"] for event in record.events if event["type"] not in known)
            missing = RulesNotInstalled(f"{record.stream} has the unknown event {name}", record.stream)
            await self._deferred.leave_to_successor(missing)
            await self._defer(_ALL, [record], missing)
            self._held_back |= {(each.name, record.stream): missing for each in self._handlers}

    async def retry(self, deferred: Mapping[str, bytes], known: Collection[str] | None) -> None:
        found = [
            (key.partition(" ")[0], msgspec.json.decode(raw, type=Record)) for key, raw in deferred.items()
        ]
        found.sort(key=lambda each: (each[1].at, each[1].version))
        if known is not None:
            unknown = [each for _, each in found if any(event["type"] not in known for event in each.events)]
            await self.defer_unknown(unknown, known)
        names = {handler.name for handler in self._handlers}
        for handler in self._handlers:
            # A handler may have been renamed since.
            theirs = {each.cause(): each for name, each in found if name == handler.name or name not in names}
            await self.give(handler, handler.interest.pick(list(map(_as_logged, theirs.values()))))

    async def _not_held_back(self, name: str, records: list[Record]) -> list[Record]:
        if not self._held_back:
            return records
        if held := [record for record in records if (name, record.stream) in self._held_back]:
            await self._defer(name, held, self._held_back[name, held[0].stream])
        return [record for record in records if (name, record.stream) not in self._held_back]

    async def _defer(self, name: str, records: list[Record], cause: RulesNotInstalled) -> None:
        await self._deferred.add(
            {f"{name} {each.cause()}": msgspec.json.encode(each) for each in records}, cause
        )


def _as_logged(record: Record) -> dict[bytes, bytes]:
    types = ",".join(event["type"] for event in record.events)
    return {b"stream": record.stream.encode(), b"types": types.encode(), b"json": msgspec.json.encode(record)}
