"""The workloads by name, and one measured run."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

from runebus.bench import on_bus, on_sockets
from runebus.bench.driver import Lane, LoadFigures, Pacing, drive
from runebus.bench.scripts import RACE
from runebus.bench.target import Target
from runebus.bus.partitions import partition_count
from runebus.client import BusClient
from runebus.heap import settle_heap
from runebus.store.connection import connect


class Workload(NamedTuple):
    """`step` is what it counts."""

    step: str
    lanes: Callable[[Target, int], AbstractAsyncContextManager[list[Lane]]]


SOCKETS = "sockets"
WORKLOADS = {
    SOCKETS: Workload("move", on_sockets.matches),
    "bus": Workload("move", partial(on_bus.matches, RACE)),
    "elementar": Workload("move", partial(on_bus.matches, "elementar")),
    "tcg": Workload("move", partial(on_bus.matches, "tcg")),
    "pulls": Workload("pack", on_bus.pulls),
    "ledger": Workload("entry", on_bus.ledger_entries),
}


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
        stage = Target(redis, client, await partition_count(redis), deployment.gateway, deployment.secret)
        async with WORKLOADS[workload].lanes(stage, lanes) as ready:
            settle_heap()
            return await drive(ready, pacing, window)
