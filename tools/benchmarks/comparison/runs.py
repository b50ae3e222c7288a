"""One measured run of Runebus or of a peer, each on a server that is started for it."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import psutil
import redis
import uvloop
from msgspec import Struct

from runebus.bench.driver import Pacing
from runebus.bench.system import trial_deployment, trial_folder
from runebus.bench.workloads import measure
from runebus.host.deployment import GATEWAY, find_deployment
from runebus.operations.http.server import allow_open_files
from runebus.store.embedded.server import embedded_server
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tests.support.processes import until_ready

PEERS = Path(__file__).parents[1] / "peers"


class Run(Struct, kw_only=True):
    """`cores` and `megabytes` are by process: the server, the gateway, analytics, Redis and the load."""

    per_second: float
    p50_ms: float
    p99_ms: float
    cores: dict[str, float]
    megabytes: dict[str, float]
    # How old the oldest record was that analytics hadn't written, at the end: work put off isn't speed.
    tables_lag_seconds: float = 0.0


class Usage:
    """What processes use while `window` is open."""

    def __init__(self, pids: Mapping[str, int]) -> None:
        self._processes = {name: psutil.Process(pid) for name, pid in pids.items()}
        self.cores: dict[str, float] = {}
        self.megabytes: dict[str, float] = {}

    @contextmanager
    def window(self) -> Iterator[None]:
        before, began = self._cpu_seconds(), time.perf_counter()
        yield
        seconds = time.perf_counter() - began
        self.cores = {name: (used - before[name]) / seconds for name, used in self._cpu_seconds().items()}
        self.megabytes = {name: each.memory_info().rss / 1e6 for name, each in self._processes.items()}

    def _cpu_seconds(self) -> dict[str, float]:
        return {name: sum(process.cpu_times()[:4]) for name, process in self._processes.items()}


def run_runebus(workload: str, lanes: int, pacing: Pacing, *, under_up: bool = False) -> Run:
    with (
        trial_deployment(
            [] if under_up else [name for name in find_deployment().names if name != GATEWAY]
        ) as trial,
        redis.Redis.from_url(trial.deployment.redis) as store,
    ):
        assert store.config_get("appendfsync") == {"appendfsync": "always"}
        (analytics,) = psutil.Process(trial.pids["server"]).children()
        others = {
            "analytics": analytics.pid,
            "redis": store.info("server")["process_id"],
            "load": os.getpid(),
        }
        usage = Usage(trial.pids | others)
        lag = 0.0

        @contextmanager
        def window() -> Iterator[None]:
            nonlocal lag
            with usage.window():
                yield
            lag = max(_tables_lag(store, kind) for kind in ("match", "wallet", "album"))

        figures = uvloop.run(measure(trial.deployment, workload, lanes, pacing, window))
    return Run(
        per_second=figures.per_second,
        p50_ms=figures.p50_ms,
        p99_ms=figures.p99_ms,
        cores=usage.cores,
        megabytes=usage.megabytes,
        tables_lag_seconds=lag,
    )


def _tables_lag(store: redis.Redis, kind: str) -> float:
    keys = PartitionKeys(Partition(kind, 0))
    cursor = store.hget(keys.reader("analytics"), "cursor") or b"0-0"
    unwritten = store.xrange(keys.log, b"(" + cursor, "+", 1)
    return time.time() - int(unwritten[0][0].partition(b"-")[0]) / 1000 if unwritten else 0.0


def install_peers() -> None:
    subprocess.run(
        ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"], cwd=PEERS, check=True
    )


def run_durable_colyseus(matches: int, pacing: Pacing) -> Run:
    """On the Redis that Runebus runs, with the same settings and on the same disk."""
    with trial_folder() as data, embedded_server(Path(data)) as url, redis.Redis.from_url(url) as store:
        assert store.config_get("appendfsync") == {"appendfsync": "always"}
        run = run_peer("colyseus", matches, pacing, store)
        stored = sum(store.xlen(key) for key in store.scan_iter("race:*"))
        assert stored >= run.per_second * pacing.seconds, "Colyseus told of more moves than it stored"
    return run


def run_peer(name: str, matches: int, pacing: Pacing, store: redis.Redis | None = None) -> Run:
    allow_open_files(2 * matches)
    arguments = [] if store is None else [store.get_connection_kwargs()["path"]]
    pids = {} if store is None else {"redis": store.info("server")["process_id"]}
    with until_ready("node", PEERS / name / "server.mjs", *arguments) as server:
        flags = {"url": server.ready.split()[1], "matches": matches, "seconds": pacing.seconds}
        flags |= {"warm-up": pacing.warm_up} | ({} if pacing.rate is None else {"rate": pacing.rate})
        command = ["node", PEERS / name / "load.mjs", *(f"--{flag}={value}" for flag, value in flags.items())]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as load:
            try:
                assert load.stdout.readline() == "measuring\n", f"{name}'s load failed"
                usage = Usage({"server": server.pid, "load": load.pid} | pids)
                # A little short of the load's own window, since the load exits at its end.
                with usage.window():
                    time.sleep(0.95 * pacing.seconds)
                figures = json.loads(load.stdout.readline())
                # It goes on to check the moves that were in flight.
                assert load.wait() == 0, f"{name}'s load failed"
            finally:
                load.kill()
    return Run(
        per_second=figures["moves"] / figures["seconds"],
        p50_ms=figures["p50_ms"],
        p99_ms=figures["p99_ms"],
        cores=usage.cores,
        megabytes=usage.megabytes,
    )
