"""The workloads by name, and one measured run."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

from runebus.bench import on_bus, on_sockets
from runebus.bench.driver import LoadFigures, Pacing, drive
from runebus.bench.scripts import RACE
from runebus.bench.target import Target, Workload
from runebus.bus.partitions import partition_count
from runebus.client import BusClient
from runebus.heap import freeze_heap
from runebus.host.checks import loadable_services
from runebus.host.services import load_named
from runebus.store.connection import connect

SOCKETS = "sockets"
WORKLOADS = {
    SOCKETS: Workload("move", on_sockets.matches),
    "bus": Workload("move", partial(on_bus.matches, RACE)),
    "elementar": Workload("move", partial(on_bus.matches, "elementar")),
    "tcg": Workload("move", partial(on_bus.matches, "tcg")),
}


def find_workload(name: str) -> Workload:
    """The core's, or else one that a service has."""
    if name in WORKLOADS:
        return WORKLOADS[name]
    owner = next(service for service in loadable_services()[0] if name in service.hooks.workloads)
    workload: Workload = load_named(owner.name, "hook", owner.hooks.workloads[name])
    return workload


class Endpoints(NamedTuple):
    redis: str
    gateway: str | None = None
    secret: str | None = None


async def measure(
    deployment: Endpoints,
    workload: str,
    lanes: int,
    pacing: Pacing,
    window: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> LoadFigures:
    async with connect(deployment.redis) as redis, BusClient(deployment.redis) as client:
        target = Target(redis, client, await partition_count(redis), deployment.gateway, deployment.secret)
        async with find_workload(workload).lanes(target, lanes) as ready:
            freeze_heap()
            return await drive(ready, pacing, window)
