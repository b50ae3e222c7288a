"""Folds a stream's records into its state. Workers, gateways, audits and readers all do so through here."""

from collections.abc import AsyncIterator, Sequence
from functools import lru_cache
from typing import Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Raw
from redis.asyncio import Redis

from runebus.bus.budget import GUARD
from runebus.bus.streams.reading import DamagedStream, NewerStream, read_entries, read_pages, read_record
from runebus.store.connection import Entry
from runebus_contracts.messages import Event
from runebus_contracts.record import FORMAT, StoredRecord
from runebus_domain.kernel.codec import of
from runebus_domain.kernel.decider import Change, Decider, read_change
from runebus_domain.kernel.match_decider import newest_rules
from runebus_domain.kernel.versions import RulesNotInstalled, as_missing_rules

S = TypeVar("S")


class Step(msgspec.Struct, Generic[S], frozen=True):
    """A record, and the state after it."""

    record: StoredRecord
    change: Change
    state: S


def fold_record(decider: Decider[S], state: S, record: StoredRecord, any_rules: bool = False) -> Step[S]:
    """Raises `NewerStream` for an unknown event and, unless `any_rules` will do, for newer rules."""
    try:
        step = GUARD.run(record.stream, record.version, "fold", None, _step, decider, state, record)
        if record.rules > 1 and not any_rules and record.rules > (ours := newest_rules(decider, step.state)):
            raise RulesNotInstalled(f"rules {record.rules} decided it, and rules {ours} are installed")
    except Exception as error:
        if missing := as_missing_rules(error):
            raise NewerStream(record.stream, record.version, missing) from error
        raise DamagedStream(record.stream, record.version, error) from error
    return step


def _step(decider: Decider[S], state: S, record: StoredRecord) -> Step[S]:
    change = read_change(decider, state, record)
    return Step(record, change, decider.evolve(state, change))


class Fold(Generic[S]):
    """A stream's state at `version`. Each record that it takes moves it on, within the time budget.

    A record that can't be read or applied raises `DamagedStream`, which names its version.
    """

    def __init__(self, decider: Decider[S], stream: str, state: S, version: int = 0) -> None:
        self.state = state
        self.version = version
        self._decider = decider
        self._stream = stream

    def take(self, entry: Entry, *, any_rules: bool = False) -> Step[S]:
        record = read_record(self._stream, self.version + 1, entry)
        step = fold_record(self._decider, self.state, record, any_rules)
        self.state, self.version = step.state, step.record.version
        return step

    async def steps(self, entries: AsyncIterator[Entry]) -> AsyncIterator[Step[S]]:
        async for entry in entries:
            yield self.take(entry)

    async def catch_up(self, redis: Redis, until: int | None = None) -> Step[S] | None:
        """Takes what the store has, more quickly than step by step. Returns the last step, if any."""
        step = None
        async for page in read_pages(redis, self._stream, self.version, until):
            step = self.take_page(page) or step
        return step

    def take_page(self, page: list[Entry]) -> Step[S] | None:
        step = None
        if len(page) > 3:
            # Only a stream's first record tells which game's events follow.
            self.take(page[0])
            self._take_many(page[1:-1])
            page = page[-1:]
        for entry in page:
            step = self.take(entry)
        return step

    def _take_many(self, entries: list[Entry]) -> None:
        """Decoding them in one call, and building no steps, saves about a quarter of a fold's CPU."""
        try:
            self.state = GUARD.run(
                self._stream, self.version, "fold", len(entries), self._state_after, entries
            )
            self.version += len(entries)
        except Exception:
            # Taken one by one, old formats are upcast and the record at fault is found.
            for entry in entries:
                self.take(entry)

    def _state_after(self, entries: list[Entry]) -> S:
        decider, state = self._decider, self.state
        if not (changes := _read_changes(decider.events_type(state), self._stream, self.version, entries)):
            raise ValueError("the page can't be read in one call")
        for change in GUARD.each(changes):
            state = decider.evolve(state, change)
        return state


def replay(
    redis: Redis, decider: Decider[S], stream: str, until: int | None = None
) -> AsyncIterator[Step[S]]:
    """Each step of a stream, from its first."""
    return Fold(decider, stream, decider.initial).steps(read_entries(redis, stream, until=until))


def events_of(
    decider: Decider[S], state: S, stream: str, after: int, entries: Sequence[Entry]
) -> tuple[Event, ...]:
    """All the events of the versions after `after`, with no fold. `state` is any of the stream's."""
    changes = _read_changes(decider.events_type(state), stream, after, entries) or [
        read_change(decider, state, read_record(stream, *each)) for each in enumerate(entries, after + 1)
    ]
    return tuple([event for change in changes for event in change.events])


def _read_changes(events_type: Any, stream: str, after: int, page: Sequence[Entry]) -> list[Change] | None:
    """None unless they are the stream's next versions, sound and in today's format."""
    try:
        changes = _decoder(events_type).decode_lines(b"\n".join([fields[b"json"] for _, fields in page]))
    except (KeyError, ValueError, RecursionError):
        return None
    is_next = [change.version for change in changes] == list(range(after + 1, after + len(page) + 1))
    return changes if is_next and {change.stream for change in changes} == {stream} else None


@lru_cache(maxsize=256)
def _decoder(events_type: Any) -> "msgspec.json.Decoder[Any]":
    """For a `Change` with the rest of a record's fields. As a record does, it refuses any other."""
    types = {"events": events_type, "format": of(Literal, FORMAT), "command": Raw}
    fields: list[Any] = [
        (field.name, types.get(field.name, field.type), *(() if field.required else (field.default,)))
        for field in msgspec.structs.fields(StoredRecord)
    ]
    shape = msgspec.defstruct(
        "StoredChange", fields, bases=(Change,), kw_only=True, frozen=True, forbid_unknown_fields=True
    )
    return msgspec.json.Decoder(shape)
