"""One run, from its seed to its verdict."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from runebus.bus.crashes import describe_crash
from runebus.host.deployment import Deployment
from runebus.testing.simulation.faults import FaultOptions
from runebus.testing.simulation.loop import NotSimulated
from runebus.testing.simulation.scenes import Scenes, play_scenes, scenes_of
from runebus.testing.simulation.verdict import RunVerdict
from runebus.testing.simulation.world import StillBusy, World
from runebus_contracts.messages import type_name
from tools.deployment import played_deployment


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
    seed: int,
    options: FaultOptions | None = None,
    *,
    deployment: Deployment | None = None,
    tracing: bool = False,
) -> Run:
    world = World(deployment or played_deployment(), seed, options or FaultOptions(), tracing=tracing)
    scenes = scenes_of(world.deployment)
    totals, paths = Counter[str](), Counter[str]()
    try:
        play_scenes(world, scenes)
        verdict = RunVerdict(world, scenes)
        failures, totals, paths = verdict.failures, verdict.totals, _paths_taken(world, scenes)
    except NotSimulated:
        raise
    except StillBusy as error:
        failures = [f"stuck: {error}"]
    except Exception as crash:
        # A stream that can't be folded, say. It needs its seed and its trace as much as any other failure.
        failures = [f"crashed: {describe_crash(crash)}"]
    logs = [world.data.streams[keys.log] for keys in world.partitions.values()]
    records = b"\n".join(entry.fields[b"json"] for log in logs for entry in log.entries)
    fingerprint = hashlib.sha256(records).hexdigest()[:16]
    return Run(seed, failures, fingerprint, totals, world.chance.faults, paths, world.chance.trace)


def _paths_taken(world: World, scenes: Mapping[str, Scenes]) -> Counter[str]:
    """Which ways the sagas went, counted by their events. A clean run proves only the paths that it took."""
    services = world.deployment.services.values()
    variants = {
        each.kind: scenes[service.name].variant for service in services for each in service.aggregates
    }
    paths: Counter[str] = Counter()
    for stream in world.streams():
        kind = stream.partition(".")[0]
        for step in world.steps(stream):
            for event in step.change.events:
                if (variant := variants[kind](event, step.state)) is not None:
                    paths[f"{kind}: {type_name(event)} {variant}".rstrip()] += 1
    return paths
