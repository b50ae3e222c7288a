"""A model of Redis and of functions.lua. Each write keeps its undoing, so the store can be rolled back."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any, Literal, TypeAlias

import msgspec

from runebus.bus.cursor import CommitConflict
from runebus.bus.streams.reading import Step, fold_record, read_record
from runebus.bus.worker.commit import NEVER, Commit, CommitRow, Touched
from runebus.bus.worker.worker import OUTAGE_MS, OUTAGES_KEPT
from runebus_contracts import clock
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition
from runebus_domain.kernel.decider import Decider
from simulator.timeline import Timeline

CommitCheck: TypeAlias = Literal["token", "order", "seen"]


@dataclass(slots=True)
class Entry:
    """`number` orders all entries, and `write` counts the store's writes up to the one that added it."""

    id: bytes
    number: int
    fields: dict[bytes, bytes]
    write: int
    is_lost: bool = False
    step: Step[Any] | None = None


class Source:
    """A partition's commands or its log. `sleepers` are called once, when there may be more to read."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.sleepers: list[Callable[[], None]] = []

    def after(self, number: int, most: int) -> list[Entry]:
        start = bisect_right(self.entries, number, key=_NUMBER)
        return self.entries[start : start + most]

    def wake(self) -> None:
        sleepers, self.sleepers = self.sleepers, []
        for sleeper in sleepers:
            sleeper()


class Shard:
    """One partition's keys."""

    def __init__(self, partition: Partition) -> None:
        self.partition = partition
        self.commands, self.log = Source(), Source()
        self.alarms: dict[str, int] = {}
        self.outages: list[tuple[int, int]] = []
        self.ticked = 0


_NUMBER = attrgetter("number")
_START = (0, 0)


class Store:
    def __init__(
        self, timeline: Timeline, deciders: Mapping[str, Decider[Any]], without: Collection[CommitCheck] = ()
    ) -> None:
        self.shards: dict[Partition, Shard] = {}
        self.streams: defaultdict[str, list[Entry]] = defaultdict(list)
        self.snapshots: dict[str, str] = {}
        self.dead_letters: list[str] = []
        self.rollbacks = 0
        self.on_shard: Callable[[Shard], None] = lambda shard: None
        self.on_reply: Callable[[Entry], None] = lambda entry: None
        self._timeline = timeline
        self._deciders = deciders
        self._without = without
        self._seen: dict[tuple[str, str], str] = {}
        self._positions: dict[str, tuple[int, int]] = {}
        self._numbers = count(1)
        self._journal: list[list[Callable[[], object]]] = []
        self._passed_on = 0

    def publish(self, partition: Partition, envelopes: Iterable[bytes]) -> Entry:
        """Returns the last entry."""
        if partition not in self.shards:
            self.shards[partition] = Shard(partition)
            self.on_shard(self.shards[partition])
        self._journal.append([])
        self._add_commands(self.shards[partition], envelopes)
        return self.shards[partition].commands.entries[-1]

    def position(self, post: str) -> tuple[int, int]:
        """The number of the last entry that was handled, and the token."""
        return self._positions.get(post, _START)

    def check(self, post: str, source: Source, token: int, batch: list[Entry]) -> None:
        cursor, stored_token = self.position(post)
        if "token" not in self._without and stored_token != token:
            raise CommitConflict("token")
        if "order" not in self._without:
            following = source.after(cursor, 1)
            if not following or following[0] is not batch[0] or batch[-1].is_lost:
                raise CommitConflict("order")

    def advance(self, post: str, source: Source, token: int, batch: list[Entry]) -> int:
        self.check(post, source, token, batch)
        self._journal.append([])
        return self._move(post, batch)

    def commit(
        self, post: str, shard: Shard, token: int, batch: list[Entry], commit: Commit
    ) -> int | dict[tuple[str, str], str]:
        """The next token; or, with nothing written, the first outcomes of any retries."""
        self.check(post, shard.commands, token, batch)
        for each in commit.touched.values():
            must_match = each.after > each.before or each.ended or each.loaded
            if must_match and len(self.streams[each.stream]) != each.before:
                raise CommitConflict("stream length")
        if "seen" not in self._without:
            senders = [(row.stream, row.sender) for row in commit.rows if row.seen_key]
            if seen := {sender: self._seen[sender] for sender in senders if sender in self._seen}:
                return seen
        if shard.log.after(batch[0].number - 1, 1):
            raise CommitConflict("log id")  # Redis refuses an id that isn't above the stream's last.

        self._journal.append([])
        for command, row in zip(batch, commit.rows, strict=True):
            self._write_row(shard, command, row)
        for touched in commit.touched.values():
            self._write_stream(shard, touched)
        self.dead_letters += [f"{letter.envelope}\n{letter.error}" for letter in commit.dead_letters]
        shard.log.wake()
        return self._move(post, batch)

    def tick(self, shard: Shard, away_since: int | None) -> None:
        """Ring the alarms that are due. An idle worker skips its ticks, so it says if it was really away."""
        now = self._timeline.now
        if away_since is not None and now - (since := max(away_since, shard.ticked)) > OUTAGE_MS:
            shard.outages = [*shard.outages, (since, now)][-OUTAGES_KEPT:]
        shard.ticked = now
        for due, stream in sorted((due, stream) for stream, due in shard.alarms.items() if due <= now):
            wake = msgspec.to_builtins(clock.Wake(due, tuple(shard.outages)))
            envelope = Envelope(f"wake-{next(self._numbers)}", stream, clock.ACTOR, wake)
            self.publish(shard.partition, [msgspec.json.encode(envelope)])
            self._set(shard.alarms, stream, None)

    def pass_on(self, entry: Entry) -> None:
        """A client or a reactor has been told of this entry, which acknowledges all writes up to it."""
        self._passed_on = max(self._passed_on, entry.write)

    def roll_back(self, most: int, *, acknowledged_too: bool) -> int:
        """Lose up to `most` of the latest writes, and say how many."""
        kept = max(len(self._journal) - most, 0 if acknowledged_too else self._passed_on)
        lost = len(self._journal) - kept
        for _ in range(lost):
            for undo in reversed(self._journal.pop()):
                undo()
        self.rollbacks += bool(lost)
        self._passed_on = min(self._passed_on, kept)
        for shard in self.shards.values():
            shard.commands.wake()
            shard.log.wake()
        return lost

    def steps(self, stream: str) -> list[Step[Any]]:
        """The stream folded from its stored JSON, apart from any worker's cache."""
        decider = self._deciders[stream.partition(".")[0]]
        state, steps = decider.initial, []
        for version, entry in enumerate(self.streams.get(stream, ()), 1):
            if entry.step is None:
                entry.step = fold_record(
                    decider, state, read_record(stream, version, (entry.id, entry.fields))
                )
            state = entry.step.state
            steps.append(entry.step)
        return steps

    def state(self, stream: str) -> Any:
        if not (entries := self.streams.get(stream)):
            return self._deciders[stream.partition(".")[0]].initial
        return (entries[-1].step or self.steps(stream)[-1]).state

    def _add_commands(self, shard: Shard, envelopes: Iterable[bytes]) -> None:
        for envelope in envelopes:
            number = next(self._numbers)
            entry_id = b"%d-%d" % (self._timeline.now, number)
            self._append(
                shard.commands.entries, Entry(entry_id, number, {b"json": envelope}, len(self._journal))
            )
        shard.commands.wake()

    def _write_row(self, shard: Shard, command: Entry, row: CommitRow) -> None:
        fields = {b"types": row.types.encode(), b"json": row.record.encode()}
        entry = Entry(command.id, command.number, fields, len(self._journal))
        self._append(shard.log.entries, entry)
        if row.stream_key:
            self._append(self.streams[row.stream], entry)
        if row.outcome:
            self._set(self._seen, (row.stream, row.sender), row.outcome)
        if row.reply_key:
            self.on_reply(entry)

    def _write_stream(self, shard: Shard, touched: Touched) -> None:
        if touched.snapshot_key:
            self._set(self.snapshots, touched.stream, touched.snapshot)
        if touched.alarm:
            self._set(shard.alarms, touched.stream, None if touched.alarm == NEVER else int(touched.alarm))

    def _move(self, post: str, batch: list[Entry]) -> int:
        token = next(self._numbers)
        self._set(self._positions, post, (batch[-1].number, token))
        return token

    def _append(self, entries: list[Entry], entry: Entry) -> None:
        entries.append(entry)
        self._journal[-1].append(partial(_lose_last, entries))

    def _set(self, mapping: dict[Any, Any], key: object, value: object) -> None:
        self._journal[-1].append(partial(_put, mapping, key, mapping.get(key)))
        _put(mapping, key, value)


def _lose_last(entries: list[Entry]) -> None:
    entries.pop().is_lost = True


def _put(mapping: dict[Any, Any], key: object, value: object) -> None:
    if value is None:
        mapping.pop(key, None)
    else:
        mapping[key] = value
