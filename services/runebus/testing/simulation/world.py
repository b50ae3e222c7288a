"""One simulated system: a deployment's jobs on a fake store."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import msgspec
import structlog
from redis.asyncio import Redis

from runebus.bus.job import Bus, Job
from runebus.bus.observers.accounts import SUFFIX as ACCOUNTS
from runebus.bus.streams.folding import Step, fold_record
from runebus.bus.streams.reading import read_record, stream_key
from runebus.errors import RunebusError
from runebus.extension.service import Service
from runebus.host.deployment import Deployment
from runebus.host.jobs import jobs_of
from runebus.testing.simulation.fake_redis import FakeRedis
from runebus.testing.simulation.faults import Chance, FaultOptions
from runebus.testing.simulation.functions import FakeFunctions
from runebus.testing.simulation.keyspace import FakeEntry, Keyspace
from runebus.testing.simulation.process import FakeProcess
from runebus.testing.simulation.senders import FakeSenders
from runebus_contracts import gateway_keys, keys
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record
from runebus_domain.kernel.decider import Decider

MOST_STEPS = 500_000

_ERRORS_ONLY = structlog.make_filtering_bound_logger(logging.ERROR)


class StillBusy(RunebusError):
    pass


class World:
    """Without `options` there are no faults. `without` names reactors and watches that aren't run."""

    def __init__(
        self,
        deployment: Deployment,
        seed: int,
        options: FaultOptions | None,
        without: Collection[str] = (),
        tracing: bool = False,
    ) -> None:
        self.deployment = deployment
        self.deciders: Mapping[str, Decider[Any]] = {each.kind: each for each in deployment.deciders}
        self.options = options or FaultOptions()
        self.chance = Chance(seed, options is not None, tracing)
        self.loop = self.chance.loop
        self.data = Keyspace(self.loop)
        self.functions = FakeFunctions(self.data, self.loop, self.options.without)
        self.senders = FakeSenders(self.chance, self.data, self.publish)
        self.totals: Counter[str] = Counter()
        # What consumers have raised or logged as errors, and the error that ends the run.
        self.crashes: list[str] = []
        self.fatal: Exception | None = None
        # The loop holds its tasks only weakly.
        self.tasks: list[asyncio.Task[None]] = []
        # A partition's processes start when it is first sent a command.
        self.partitions: dict[Partition, PartitionKeys] = {}

        redis = cast(Redis, FakeRedis(self.data, self.functions, self.loop))
        self._bus = Bus("", redis, self.chance.settings, entropy=self.chance.secret, has_workers=False)
        self._services = {name: _simulated(each, without) for name, each in deployment.services.items()}
        self._jobs = [job for each in self._services.values() for job in jobs_of(each, self._bus, deployment)]
        self._steps: dict[FakeEntry, Step[Any]] = {}
        self.functions.on_record = self._on_record
        self.data.on_new_stream = self._on_new_stream
        self.loop.set_exception_handler(self._on_loop_error)
        # The store has no accounts from before announcements were made.
        self.data.set_field(gateway_keys.UPGRADES, "announcements", b"1")

    def run(self, is_done: Callable[[], bool] = lambda: False, *, alarms_until: int = 0) -> None:
        """Until `is_done`, or until nothing is left to do but ring the alarms after `alarms_until`."""
        with self._logs_captured():
            has_ended = self.loop.run(lambda: self.fatal is not None or is_done(), alarms_until, MOST_STEPS)
        if self.fatal is not None:
            raise self.fatal
        if not has_ended:
            raise StillBusy(f"still busy after {MOST_STEPS:,} steps")

    def publish(self, partition: Partition, envelope: bytes) -> None:
        self.data.begin_write()
        self.data.append(PartitionKeys(partition).commands, {b"json": envelope})

    def announce(self, actor: str, change: str) -> None:
        for job in self._jobs:
            if job.name.endswith(ACCOUNTS):
                self._open(Partition(job.kind, partition_of(actor).number))
        self.data.acknowledge(self.data.begin_write())
        self.data.append(gateway_keys.ANNOUNCEMENTS, {b"actor": actor.encode(), b"change": change.encode()})

    def job_afresh(self, job: Job) -> Job:
        """As a new process has it, with watchers that remember nothing."""
        jobs = jobs_of(self._services[job.service], self._bus, self.deployment)
        return next(each for each in jobs if each.name == job.name)

    def maybe_roll_back(self) -> None:
        if self.chance.strikes("rollback"):
            most = self.chance.between(1, 12)
            if lost := self.data.roll_back(most, acknowledged_too=self.options.loses_acknowledged):
                self.chance.fault("store", "rollback", f"the last {lost} writes are lost")

    def decider_of(self, stream: str) -> Decider[Any]:
        try:
            kind = partition_of(stream).kind
        except ValueError as error:
            raise RunebusError(str(error)) from None
        if kind not in self.deciders:
            raise RunebusError(f"no service here has the kind {kind}; there are: {', '.join(self.deciders)}")
        return self.deciders[kind]

    def streams(self) -> list[str]:
        return [stream for each in self.partitions.values() for stream in self.data.maps[each.streams]]

    def entries(self, stream: str) -> list[FakeEntry]:
        return self.data.streams[stream_key(stream)].entries

    def steps(self, stream: str) -> list[Step[Any]]:
        """The stream folded from its stored JSON, apart from any worker's cache."""
        decider = self.decider_of(stream)
        state, steps = decider.initial, []
        for version, entry in enumerate(self.entries(stream), 1):
            if entry not in self._steps:
                record = read_record(stream, version, (entry.id, entry.fields))
                self._steps[entry] = fold_record(decider, state, record)
            steps.append(self._steps[entry])
            state = steps[-1].state
        return steps

    def state(self, stream: str) -> Any:
        steps = self.steps(stream)
        return steps[-1].state if steps else self.decider_of(stream).initial

    def _on_new_stream(self, key: str) -> None:
        if key.endswith("}:commands"):
            kind, _, number = key[key.index("{") + 1 : key.index("}")].partition(".")
            self._open(Partition(kind, int(number)))

    def _open(self, partition: Partition) -> None:
        if partition not in self.partitions:
            self.partitions[partition] = PartitionKeys(partition)
            count = 1 + max(each.number for each in self.partitions)
            self.data.strings[keys.PARTITION_COUNT] = b"%d" % count
            for job in self._jobs:
                if job.kind == partition.kind:
                    FakeProcess(self, job, partition)

    def _on_record(self, entry: FakeEntry, is_reply: bool) -> None:
        if self.chance.trace is not None:
            record = msgspec.json.decode(entry.fields[b"json"], type=Record)
            outcome = f"refused, {record.error.code}" if record.error else entry.fields[b"types"].decode()
            what = f"{record.command.get('type')} [{record.id}] -> {'a retry' if record.retry else outcome}"
            self.chance.note(f"{record.stream}@{record.version}", what)
        if is_reply:
            self.senders.reply(entry)

    def _on_loop_error(self, _: object, context: dict[str, Any]) -> None:
        """Says nothing. A finished run is simply dropped, along with the tasks that still wait in it."""

    @contextmanager
    def _logs_captured(self) -> Iterator[None]:
        """A watch may log an error and carry on, and that must fail the run too."""
        before = structlog.get_config()
        structlog.configure(processors=[self._on_log], wrapper_class=_ERRORS_ONLY)
        try:
            yield
        finally:
            structlog.configure(**before)

    def _on_log(self, _logger: object, _level: str, line: Any) -> Any:
        # A dead letter is read from the store, which has its traceback.
        if line["event"] != "dead letter":
            self.crashes.append(", ".join([line.pop("event"), *(f"{k}={v}" for k, v in line.items())]))
        raise structlog.DropEvent


def _simulated(service: Service, without: Collection[str]) -> Service:
    return replace(
        service,
        reactors=[each for each in service.reactors if (each.name or service.name) not in without],
        watches=[
            each for each in service.watches if each.simulated and (each.name or service.name) not in without
        ],
    )
