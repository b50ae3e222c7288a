"""Clients on a bad network. Each sends a command again, under the same id, until it is told the outcome."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from runebus.testing.simulation.faults import Chance
from runebus.testing.simulation.keyspace import FakeEntry, Keyspace
from runebus.testing.simulation.loop import Callback
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.record import Record

FIRST_PATIENCE_MS = 3_000
MOST_ATTEMPTS = 16

_RECORD = msgspec.json.Decoder(Record)


@dataclass
class Unanswered:
    envelope: Envelope
    on_answer: Callable[[Record], None]
    next_attempt: Callback | None = None


class FakeSenders:
    def __init__(self, chance: Chance, data: Keyspace, publish: Callable[[Partition, bytes], None]) -> None:
        # Every reply that a client read, with the entry that it was a copy of.
        self.told: list[tuple[Record, FakeEntry]] = []
        # By id.
        self.unanswered: dict[str, Unanswered] = {}
        self.sent = 0
        self._chance = chance
        self._loop = chance.loop
        self._data = data
        self._publish = publish

    def send(self, envelope: Envelope, on_answer: Callable[[Record], None]) -> None:
        """An envelope with an empty id is given a new one."""
        self.sent += 1
        envelope = msgspec.structs.replace(envelope, id=envelope.id or f"sim-{self.sent}", reply="clients")
        self.unanswered[envelope.id] = waiting = Unanswered(envelope, on_answer)
        self._attempt(waiting, 0)

    def reply(self, entry: FakeEntry) -> None:
        if self._chance.strikes("network"):
            self._chance.fault("network", "reply dropped")
        else:
            self._loop.after(self._chance.between(0, 10), self._read, entry)

    def _attempt(self, waiting: Unanswered, attempts: int) -> None:
        if attempts == MOST_ATTEMPTS:
            return
        chance, loop, envelope = self._chance, self._loop, waiting.envelope
        who, what = envelope.actor, f"{envelope.command.get('type')} [{envelope.id}] to {envelope.stream}"
        if attempts:
            chance.fault(who, "command sent again", what)
        else:
            chance.note(who, f"sends {what}")
        waiting.next_attempt = loop.after(FIRST_PATIENCE_MS << attempts, self._attempt, waiting, attempts + 1)
        arrival = self._publish, partition_of(envelope.stream), msgspec.json.encode(envelope)
        if chance.strikes("network"):
            chance.fault(who, "command duplicated", what)
            loop.after(chance.random.choice([0, 3, 30, chance.a_long_while()]), *arrival)
        if chance.strikes("network"):
            chance.fault(who, "command dropped", what)
        elif chance.strikes("network"):
            chance.fault(who, "command delayed", what)
            loop.after(chance.a_long_while() // 4, *arrival)
        else:
            loop.after(chance.between(0, 10), *arrival)

    def _read(self, entry: FakeEntry) -> None:
        if entry.write.is_lost:
            return
        self._data.acknowledge(entry.write)
        record = _RECORD.decode(entry.fields[b"json"])
        self.told.append((record, entry))
        outcome = record.error.code if record.error else f"version {record.version}"
        self._chance.note(record.actor, f"is told [{record.id}]: {outcome}")
        # A late copy of an earlier answer may have the same id.
        waiting = self.unanswered.get(record.id)
        if waiting is not None and waiting.envelope.stream == record.stream:
            del self.unanswered[record.id]
            if waiting.next_attempt is not None:
                waiting.next_attempt.cancel()
            waiting.on_answer(record)
