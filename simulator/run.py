"""One run, from its seed to its verdict."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import partial

from runebus.bus.crashes import describe_crash
from simulator.clients import Clients
from simulator.load import Load
from simulator.paths import paths_taken
from simulator.readers import Reader, jobs_for
from simulator.store import Shard
from simulator.system import System, installed_system
from simulator.verdict import Verdict
from simulator.worker import Worker
from simulator.world import Options, World

MOST_STEPS = 200_000


@dataclass(frozen=True)
class Run:
    """`fingerprint` is a hash of every log, and is the same whenever the seed is run."""

    seed: int
    failures: list[str]
    fingerprint: str
    totals: Counter[str]
    faults: Counter[str]
    paths: Counter[str]
    trace: list[str] | None


def simulate(
    seed: int, options: Options | None = None, *, system: System | None = None, tracing: bool = False
) -> Run:
    world = World(system or installed_system(), seed, options or Options(), tracing)
    world.store.on_shard = partial(_serve, world)
    clients, timeline = Clients(world), world.timeline
    totals: Counter[str] = Counter()
    paths: Counter[str] = Counter()
    try:
        Load(world, clients).start()
        failures = [] if timeline.run(MOST_STEPS) else [f"stuck: still busy after {MOST_STEPS:,} steps"]
        verdict = Verdict(world, clients)
        failures += verdict.failures
        totals, paths = verdict.totals, paths_taken(world.store)
    except Exception as crash:
        # A stream that can't be folded, say. It needs its seed and its trace as much as any other failure.
        failures = [f"crashed: {describe_crash(crash)}"]
    logs = (entry.fields[b"json"] for shard in world.store.shards.values() for entry in shard.log.entries)
    fingerprint = hashlib.sha256(b"\n".join(logs)).hexdigest()[:16]
    return Run(seed, failures, fingerprint, totals, timeline.faults, paths, timeline.trace)


def _serve(world: World, shard: Shard) -> None:
    Worker(world, shard).go_on(0)
    for job in jobs_for(world, shard.partition.kind):
        Reader(world, shard, job).go_on(0)
