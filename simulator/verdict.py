"""What must hold once a run has gone quiet."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from runebus.bus.worker.cache import read_snapshot
from runebus_contracts import match, matchmaking
from runebus_contracts.errors import UNREMEMBERED
from runebus_contracts.matchmaking_lobbies import QUEUE
from runebus_contracts.record import Record
from runebus_domain.kernel.check import Check
from simulator.clients import Clients
from simulator.store import Shard
from simulator.world import World

# Figures of the services' checks which count what is still under way.
_UNFINISHED = ("runes_in_escrow", "runes_held", "orders_open", "pairings_open")

_RECORD = msgspec.json.Decoder(Record)


class Verdict:
    """Each of `failures` begins with its kind: lost, doubled, stale, stuck, crashed or audit."""

    def __init__(self, world: World, clients: Clients) -> None:
        self.totals: Counter[str] = Counter()
        self._world = world
        self._store = world.store
        self._outcomes: dict[tuple[str, str, str], Record] = {}
        self.failures = [f"crashed: {letter}" for letter in world.store.dead_letters]
        for shard in world.store.shards.values():
            self.failures += self._log(shard)
        self.failures += [*self._told(clients), *self._streams()]

    def _log(self, shard: Shard) -> Iterator[str]:
        """One record for each command entry, each decided on the state that the log had reached."""
        sent, logged = ({entry.id for entry in each.entries} for each in (shard.commands, shard.log))
        for entry_id in sorted(sent - logged):
            yield f"lost: the command entry {entry_id.decode()} of {shard.partition} has no record"
        for entry_id in sorted(logged - sent):
            yield f"stale: the record {entry_id.decode()} of {shard.partition} has no command entry"
        versions: Counter[str] = Counter()
        for entry in shard.log.entries:
            record = _RECORD.decode(entry.fields[b"json"])
            self.totals["records"] += 1
            self.totals["retries"] += record.retry
            if record.error and record.error.code in UNREMEMBERED:
                yield f"crashed: {_name(record)} was refused as {record.error.code}"
            elif not record.retry:
                if self._outcomes.setdefault(_sender(record), record) is not record:
                    yield f"doubled: {_name(record)} was decided a second time"
                versions[record.stream] += record.ok
                if record.version != (version := versions[record.stream]):
                    yield f"stale: {_name(record)} has version {record.version}, and the log gives {version}"

    def _told(self, clients: Clients) -> Iterator[str]:
        self.totals["commands"] = clients.sent
        self.totals["acknowledgements"] = len(clients.told)
        for envelope, _ in clients.unanswered.values():
            yield f"stuck: {envelope.command['type']} [{envelope.id}] to {envelope.stream} got no answer"
        for told, entry in clients.told:
            if entry.is_lost and self._world.options.loses_acknowledged:
                self.totals["acknowledgements rolled back"] += 1
            elif (stored := self._outcomes.get(_sender(told))) is None:
                yield f"lost: {_name(told)} was acknowledged, and isn't in the store"
            elif (told.version, told.error) != (stored.version, stored.error) or (
                not told.retry and told.events != stored.events
            ):
                yield f"lost: {_name(told)} has another outcome in the store than its client was told"

    def _streams(self) -> Iterator[str]:
        checks = [make() for make in self._world.system.checks]
        for stream in [name for name, entries in self._store.streams.items() if entries]:
            yield from self._stream(stream, checks)
        for check in checks:
            # No grace: nothing is in flight any more.
            for where, cause in check.differences(self._world.timeline.now + 1):
                yield f"audit: {where}: {cause}"
            figures = check.figures()
            self.totals["runes minted"] += figures.get("runes_minted", 0)
            yield from (f"stuck: {name} is {figures[name]:,}" for name in _UNFINISHED if figures.get(name))

    def _stream(self, stream: str, checks: list[Check]) -> Iterator[str]:
        kind, steps = stream.partition(".")[0], self._store.steps(stream)
        for check in checks:
            for step in steps if kind in check.kinds else ():
                check.see(stream, step.change)
        if (stored := self._store.snapshots.get(stream)) is not None:
            snapshot = read_snapshot(self._world.system.deciders[kind], stored.encode())
            if snapshot is None or snapshot.state != steps[snapshot.version - 1].state:
                yield f"stale: the snapshot of {stream} is not what its events give"
        state = steps[-1].state
        if kind == matchmaking.KIND and (state.open or state.playing):
            yield f"stuck: {stream} still has {'a ticket' if state.open else 'a match'}"
        elif kind == QUEUE and len(state.waiting.tickets):
            yield f"stuck: {stream} still has a ticket"
        elif kind == match.KIND and state.finished is None:
            yield f"stuck: {stream} is timed, and hasn't finished"


def _sender(record: Record) -> tuple[str, str, str]:
    return record.stream, record.actor, record.id


def _name(record: Record) -> str:
    return f"{record.command.get('type')} [{record.id}] to {record.stream}"
