"""What must hold once a run has gone quiet."""

from collections import Counter
from collections.abc import Iterator, Mapping

import msgspec

from runebus.bus.worker.cache import read_snapshot
from runebus.testing.simulation.scenes import Scenes
from runebus.testing.simulation.world import World
from runebus_contracts.errors import UNREMEMBERED, Code
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record
from runebus_domain.kernel.check import Check

_RECORD = msgspec.json.Decoder(Record)


class RunVerdict:
    """Each of `failures` begins with its kind: lost, doubled, stale, stuck, crashed or audit.

    With `scenes`, by service, every saga should have ended, and their rules say which have not.
    """

    def __init__(self, world: World, scenes: Mapping[str, Scenes] | None = None) -> None:
        self.totals = world.totals.copy()
        self._world = world
        self._scenes = scenes or {}
        self._outcomes: dict[tuple[str, str, str], Record] = {}
        self.failures = [f"crashed: {crash}" for crash in world.crashes]
        services = world.deployment.services.values()
        optional = {each.kind for service in services for each in service.reactors if each.optional}
        optional |= {each.kind for service in services for each in service.watches if each.optional}
        for partition, keys in world.partitions.items():
            if partition.kind in world.deciders:
                self.failures += [*self._dead_letters(keys), *self._log(partition, keys)]
            elif partition.kind in optional:
                self.totals["commands to a service that is left out"] += len(
                    world.data.streams[keys.commands].entries
                )
            else:
                self.failures.append(f"lost: commands were sent to {partition}, whose kind no service has")
        self.failures += [*self._told(), *self._streams()]

    def _dead_letters(self, keys: PartitionKeys) -> Iterator[str]:
        for letter in self._world.data.streams[keys.dead_letters].entries:
            yield f"crashed: {letter.fields[b'json'].decode()}\n{letter.fields[b'error'].decode()}"

    def _log(self, partition: Partition, keys: PartitionKeys) -> Iterator[str]:
        """One record for each command entry, each decided on the state that the log had reached."""
        commands, log = (self._world.data.streams[key].entries for key in (keys.commands, keys.log))
        sent, logged = {entry.id for entry in commands}, {entry.id for entry in log}
        for entry_id in sorted(sent - logged):
            yield f"lost: the command entry {entry_id.decode()} of {partition} has no record"
        for entry_id in sorted(logged - sent):
            yield f"stale: the record {entry_id.decode()} of {partition} has no command entry"
        versions: Counter[str] = Counter()
        for entry in log:
            record = _RECORD.decode(entry.fields[b"json"])
            self.totals["records"] += 1
            self.totals["retries"] += record.retry
            if record.error and record.error.code in UNREMEMBERED:
                # A dead letter has been reported, with its traceback.
                if record.error.code != Code.INTERNAL_ERROR:
                    yield f"crashed: {_name(record)} was refused as {record.error.code}"
            elif not record.retry:
                if self._outcomes.setdefault(_sender(record), record) is not record:
                    yield f"doubled: {_name(record)} was decided a second time"
                versions[record.stream] += record.ok
                if record.version != (version := versions[record.stream]):
                    yield f"stale: {_name(record)} has version {record.version}, and the log gives {version}"

    def _told(self) -> Iterator[str]:
        senders = self._world.senders
        self.totals["commands"] = senders.sent
        self.totals["acknowledgements"] = len(senders.told)
        for envelope in (each.envelope for each in senders.unanswered.values()):
            yield f"stuck: {envelope.command.get('type')} [{envelope.id}] to {envelope.stream} got no answer"
        for told, entry in senders.told:
            if entry.write.is_lost and self._world.options.loses_acknowledged:
                self.totals["acknowledgements rolled back"] += 1
            elif told.error and told.error.code in UNREMEMBERED:
                continue
            elif (stored := self._outcomes.get(_sender(told))) is None:
                yield f"lost: {_name(told)} was acknowledged, and isn't in the store"
            elif (told.version, told.error) != (stored.version, stored.error) or (
                not told.retry and told.events != stored.events
            ):
                yield f"lost: {_name(told)} has another outcome in the store than its client was told"

    def _streams(self) -> Iterator[str]:
        services = self._world.deployment.services
        checks = [(name, make()) for name, service in services.items() for make in service.checks]
        owners = {each.kind: name for name, service in services.items() for each in service.aggregates}
        for stream in self._world.streams():
            yield from self._stream(stream, [check for _, check in checks], owners)
        for service, check in checks:
            # No grace: nothing is under way any more.
            for where, cause in check.differences(self._world.loop.now + 1):
                yield f"audit: {where}: {cause}"
            figures = check.figures()
            self.totals.update({name.replace("_", " "): value for name, value in figures.items() if value})
            for name in self._scenes.get(service, Scenes()).open_figures:
                if figures.get(name):
                    yield f"stuck: {name} is {figures[name]:,}"

    def _stream(self, stream: str, checks: list[Check], owners: Mapping[str, str]) -> Iterator[str]:
        world, partition = self._world, partition_of(stream)
        steps = world.steps(stream)
        for check in checks:
            for step in steps if partition.kind in check.kinds else ():
                check.see(stream, step.change)
        if (stored := world.data.strings.get(PartitionKeys(partition).snapshot(stream))) is not None:
            snapshot = read_snapshot(world.deciders[partition.kind], stored)
            if snapshot is None or snapshot.state != steps[snapshot.version - 1].state:
                yield f"stale: the snapshot of {stream} is not what its events give"
        scenes = self._scenes.get(owners[partition.kind])
        if scenes is not None and (left := scenes.unfinished(stream, steps[-1].state)):
            yield f"stuck: {stream} {left}"


def _sender(record: Record) -> tuple[str, str, str]:
    return record.stream, record.actor, record.id


def _name(record: Record) -> str:
    return f"{record.command.get('type')} [{record.id}] to {record.stream}"
