"""Clients on a bad network. Each sends a command again, under the same id, until it is told the outcome."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import msgspec

from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Command
from runebus_contracts.record import Record
from simulator.store import Entry
from simulator.world import World

FIRST_PATIENCE_MS = 3_000
MOST_ATTEMPTS = 16

_RECORD = msgspec.json.Decoder(Record)


@dataclass(frozen=True)
class Ask:
    actor: str
    stream: str
    command: Command
    expect: int | None = None


# A script yields a command, and gets its record; or it yields the milliseconds to wait.
Script: TypeAlias = Generator[Ask | int, Any, None]


class Clients:
    def __init__(self, world: World) -> None:
        # Every reply that a client read, with the entry that it was a copy of.
        self.told: list[tuple[Record, Entry]] = []
        self.unanswered: dict[str, tuple[Envelope, Script]] = {}
        self.sent = 0
        self._world = world
        self._timeline = world.timeline
        world.store.on_reply = self._reply

    def start(self, script: Script, delay: int = 0) -> None:
        self._timeline.after(delay, partial(self._resume, script, None))

    def _resume(self, script: Script, record: Record | None) -> None:
        try:
            wish = script.send(record)
        except StopIteration:
            return
        if isinstance(wish, int):
            self.start(script, wish)
            return
        self.sent += 1
        command = msgspec.to_builtins(wish.command)
        envelope = Envelope(f"c{self.sent}", wish.stream, wish.actor, command, wish.expect, reply="clients")
        self.unanswered[envelope.id] = (envelope, script)
        self._attempt(envelope, 0)

    def _attempt(self, envelope: Envelope, attempts: int) -> None:
        if envelope.id not in self.unanswered or attempts == MOST_ATTEMPTS:
            return
        world, timeline, who = self._world, self._timeline, envelope.actor
        what = f"{envelope.command['type']} [{envelope.id}] to {envelope.stream}"
        if attempts:
            timeline.fault(who, "command sent again", what)
        else:
            timeline.note(who, f"sends {what}")
        timeline.after(FIRST_PATIENCE_MS << attempts, partial(self._attempt, envelope, attempts + 1))
        arrive = partial(world.store.publish, partition_of(envelope.stream), [msgspec.json.encode(envelope)])
        if world.strikes("network"):
            timeline.fault(who, "command duplicated", what)
            timeline.after(timeline.chance.choice([0, 3, 30, world.a_long_while()]), arrive)
        if world.strikes("network"):
            timeline.fault(who, "command dropped", what)
        elif world.strikes("network"):
            timeline.fault(who, "command delayed", what)
            timeline.after(world.a_long_while() // 4, arrive)
        else:
            timeline.after(timeline.between(0, 10), arrive)

    def _reply(self, entry: Entry) -> None:
        if self._world.strikes("network"):
            self._timeline.fault("network", "reply dropped")
        else:
            self._timeline.after(self._timeline.between(0, 10), partial(self._read, entry))

    def _read(self, entry: Entry) -> None:
        if entry.is_lost:
            return
        self._world.store.pass_on(entry)
        record = _RECORD.decode(entry.fields[b"json"])
        self.told.append((record, entry))
        outcome = record.error.code if record.error else f"version {record.version}"
        self._timeline.note(record.actor, f"is told [{record.id}]: {outcome}")
        if (waiting := self.unanswered.pop(record.id, None)) is not None:
            self._resume(waiting[1], record)
