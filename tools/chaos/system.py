"""A Redis server and `runebus serve` processes on loopback, restarted as an orchestrator would."""

import asyncio
import re
import resource
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

from runebus.environment import environment_with
from runebus.tasks import cancel_all
from tests.support.processes import ROOT, RUNEBUS
from tools.chaos.relay import Relay
from tools.chaos.report import Violated
from tools.chaos.store import Store, running_store
from tools.deployment import CONTENT

T = TypeVar("T")

PARTITIONS = 2
PATIENCE_SECONDS = 150
RESTART_SECONDS = 0.3
# Small batches, caches and retention put more commits, loads and archiving in each fault's way.
SETTINGS = {
    "RUNEBUS_PARTITIONS": PARTITIONS,
    "RUNEBUS_CONTENT": CONTENT,
    "RUNEBUS_BATCH_SIZE": 8,
    "RUNEBUS_CACHE_SIZE": 4,
    "RUNEBUS_SNAPSHOT_EVERY": 7,
    "RUNEBUS_RETAIN_SECONDS": 3,
    "RUNEBUS_IDLE_SECONDS": 1,
    "RUNEBUS_SWEEP_SECONDS": 1,
    "RUNEBUS_RATE": 1_000,
}


def limit_files(pid: int, size: int) -> None:
    """The process's writes past this size of file fail, as they would on a full disk. It needs no root."""
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


class Replica:
    """One place for a service's process. `surprises` lists the ends that nobody asked for."""

    def __init__(self, service: str, command: Sequence[str], settings: Mapping[str, str], log: Path) -> None:
        self.service, self.log = service, log
        self.ready = asyncio.Event()
        self.port = 0
        self.surprises: list[str] = []
        self._command, self._settings = command, settings
        self._is_doomed = self._is_retired = False
        self._keeper = asyncio.create_task(self._keep_running())

    def signal(self, number: signal.Signals) -> None:
        if number in (signal.SIGKILL, signal.SIGTERM):
            self._is_doomed = True
            self.ready.clear()
        with suppress(ProcessLookupError):
            self.process.send_signal(number)

    def limit_files(self, size: int) -> None:
        with suppress(ProcessLookupError):
            if self.process.returncode is None:
                limit_files(self.process.pid, size)

    async def retire(self) -> None:
        self._is_retired = True
        self.signal(signal.SIGTERM)
        await self._keeper

    async def close(self) -> None:
        await cancel_all([self._keeper])

    async def _keep_running(self) -> None:
        while not self._is_retired:
            self._is_doomed = False
            with self.log.open("a") as log:
                self.process = await asyncio.create_subprocess_exec(
                    *self._command, stdout=asyncio.subprocess.PIPE, stderr=log, env=self._settings, cwd=ROOT
                )
            try:
                await self._watch()
            finally:
                self.signal(signal.SIGKILL)
                await self.process.wait()
            await asyncio.sleep(RESTART_SECONDS)

    async def _watch(self) -> None:
        assert self.process.stdout is not None
        # A service that starts while Redis is away says so and exits. That is no surprise.
        if (line := (await self.process.stdout.readline()).decode()).startswith("ready"):
            self.port = int(found[1]) if (found := re.search(r"http=\S+:(\d+)", line)) else 0
            self.ready.set()
            status = await self.process.wait()
            if not self._is_doomed or status not in (0, -signal.SIGKILL):
                self.surprises.append(f"{self.service} ended with status {status}; see {self.log.name}")


class System:
    """Every second process, and the direct client, reach Redis through `store_relay`, which loses answers.
    Where Redis can fail over, the others go through `endpoint`. Both lead to whichever server is primary."""

    def __init__(self, folder: Path, store: Store, without: str | None, awaited: int | None) -> None:
        self.folder, self.store = folder, store
        self.settings: Mapping[str, object] = SETTINGS
        self.replicas: list[Replica] = []
        self.retired: list[Replica] = []
        self.store_relay = Relay(lambda: [store.primary.port])
        self.endpoint = Relay(lambda: [store.primary.port])
        self._query = "" if awaited is None else f"?replicas={awaited}"
        self.balancer = Relay(lambda: [each.port for each in self.of("gateway") if each.ready.is_set()])
        self._runebus = RUNEBUS if without is None else (sys.executable, "-m", "tools.chaos.serve", without)

    @property
    def relayed_url(self) -> str:
        return f"redis://127.0.0.1:{self.store_relay.port}{self._query}"

    @property
    def steady_url(self) -> str:
        port = self.endpoint.port if self.store.replica else self.store.primary.port
        return f"redis://127.0.0.1:{port}{self._query}"

    @property
    def gateway_url(self) -> str:
        return f"http://127.0.0.1:{self.balancer.port}"

    def of(self, service: str) -> list[Replica]:
        return [replica for replica in self.replicas if replica.service == service]

    def add(self, service: str) -> Replica:
        number = sum(each.service == service for each in (*self.replicas, *self.retired))
        url = self.relayed_url if number % 2 else self.steady_url
        command = [
            *self._runebus,
            "serve",
            service,
            "--redis",
            url,
            "--archive",
            str(self.folder / "archive"),
        ]
        settings = environment_with(self.settings)
        if service == "gateway":
            command += ["--port", "0"]
        self.replicas.append(Replica(service, command, settings, self.folder / f"{service}-{number}.log"))
        return self.replicas[-1]

    async def replace(self, old: Replica) -> None:
        """One step of a rolling restart: the new process joins, and then the old one gets SIGTERM."""
        await self.add(old.service).ready.wait()
        await old.retire()
        self.replicas.remove(old)
        self.retired.append(old)

    async def all_ready(self) -> None:
        for replica in self.replicas:
            await patient(replica.ready.wait(), f"{replica.service} to start; see {replica.log.name}")

    def surprises(self) -> list[str]:
        return [each for replica in (*self.replicas, *self.retired) for each in replica.surprises]

    async def close(self) -> None:
        await asyncio.gather(*(replica.close() for replica in self.replicas))


@asynccontextmanager
async def running(
    folder: Path,
    services: Sequence[str],
    without: str | None = None,
    *,
    replicated: bool = False,
    awaited: int | None = None,
    settings: Mapping[str, object] = SETTINGS,
) -> AsyncIterator[System]:
    """Name a service twice for two processes. `awaited` is `--replicas`, which by default isn't given."""
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(running_store(folder, replicated=replicated))
        if replicated:
            await patient(store.replica_is_ready(), "the replica to attach")
        system = System(folder, store, without, awaited)
        system.settings = settings
        for relay in (system.store_relay, system.endpoint, system.balancer):
            await relay.start()
            stack.push_async_callback(relay.close)
        stack.push_async_callback(system.close)
        for service in services:
            system.add(service)
        await system.all_ready()
        yield system


async def patient(awaited: Awaitable[T], what: str) -> T:
    """The deadline only ends a run that would hang."""
    try:
        return await asyncio.wait_for(awaited, PATIENCE_SECONDS)
    except TimeoutError:
        raise Violated(f"waited {PATIENCE_SECONDS} s for {what}") from None
