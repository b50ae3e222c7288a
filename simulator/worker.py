"""A partition's worker: the real intake and the real draft, committed to the model."""

from functools import partial
from typing import Any

import msgspec

from runebus.bus.streams.reading import fold_record
from runebus.bus.worker.cache import LoadedAggregate, read_snapshot
from runebus.bus.worker.commit import Commit
from runebus.bus.worker.draft import Draft
from runebus.bus.worker.intake import take_in
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record
from simulator.process import Process, Steps
from simulator.store import Entry, Shard
from simulator.world import World


class Worker(Process):
    role = "worker"

    def __init__(self, world: World, shard: Shard) -> None:
        super().__init__(world, str(shard.partition), shard.commands, partial(Worker, world, shard))
        self._shard = shard
        self._decider = world.system.deciders[shard.partition.kind]
        self._keys = PartitionKeys(shard.partition)
        self._cache: dict[str, LoadedAggregate[Any]] = {}

    def reset(self) -> None:
        self._cache.clear()

    def tick(self) -> None:
        if self._decider.has_alarms:
            self.world.store.tick(self._shard, self.away_since)
        self.away_since = None

    def next_alarm(self) -> int | None:
        return min(self._shard.alarms.values(), default=None)

    def handle(self, batch: list[Entry]) -> Steps:
        world = self.world
        commands = take_in([(entry.id, entry.fields) for entry in batch], self._shard.partition)
        streams = [each.envelope.stream for each in commands if each.fault is None]
        uncached = [stream for stream in streams if stream not in self._cache]
        loaded = {stream: self._cache.get(stream) or self._load(stream) for stream in streams}
        first_outcomes: dict[tuple[str, str], str] = {}
        while True:
            yield "before its commit"
            draft = Draft(self._decider, self._keys, world.sources, loaded, first_outcomes)
            for incoming in commands:
                draft.add(incoming)
            draft.add_snapshots(world.snapshot_every)
            draft.commit.mark_loaded(uncached)
            answer = world.store.commit(self.post, self._shard, self.token, batch, draft.commit)
            if isinstance(answer, int):
                break
            first_outcomes.update(answer)
        self.token = answer
        self._cache.update({stream: each for stream, each in draft.decided().items() if each.version})
        if world.timeline.trace is not None:
            self._trace(draft.commit)
        world.maybe_roll_back()
        yield "after its commit"

    def _load(self, stream: str) -> LoadedAggregate[Any]:
        store = self.world.store
        snapshot = store.snapshots.get(stream)
        if snapshot is None or (start := read_snapshot(self._decider, snapshot.encode())) is None:
            return LoadedAggregate(store.state(stream), len(store.streams[stream]))
        state, steps = start.state, store.steps(stream)
        for step in steps[start.version :]:
            state = fold_record(self._decider, state, step.record).state
        return LoadedAggregate(state, len(steps), start.version)

    def _trace(self, commit: Commit) -> None:
        for row in commit.rows:
            record = msgspec.json.decode(row.record, type=Record)
            outcome = f"refused, {record.error.code}" if record.error else row.types.replace(",", ", ")
            what = f"{record.stream}@{record.version} {record.command.get('type')} [{record.id}]"
            self.world.timeline.note(self.name, f"{what} -> {'a retry' if record.retry else outcome}")
