"""One fault at a time, under the mixed load, with what it costs measured."""

import asyncio
import signal
import statistics
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import psutil

from runebus.client import BusClient, OutcomeUnknown
from runebus.host.deployment import find_deployment
from runebus.operations.audit import audit
from runebus.store.connection import connect
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tests.support.waiting import eventually
from tools.chaos.checker import check
from tools.chaos.load import OPERATOR, Load, mixed_load
from tools.chaos.report import Report
from tools.chaos.storm import REPLICAS
from tools.chaos.system import System, patient, running

RESUME_SECONDS = 5
OUTAGE_SECONDS = 12
IDLE_SECONDS = 5
# A loop that spins takes all the CPU that it can get, and makes thousands of calls a second.
MOST_CPU_SHARE = 0.2
MOST_CALLS_OVER_IDLE = 2
# Any outcome shows that the partition is served, so a refusal will do.
PROBE = ("match.0.probe", {"type": "resign"})
# The fewest processes that carry the load and can take over from a killed worker.
LEAN = ("match", "match", "ledger", "gacha", "matchmaking", "gateway")


async def drills(folder: Path, kills: int, lean: bool, progress: Callable[[str], None]) -> Report:
    report, shown = Report([], {}), set[str]()

    def say(next_step: str) -> None:
        for name in [name for name in report.figures if name not in shown]:
            progress(f"  {name}: {report.figures[name]}")
            shown.add(name)
        progress(next_step)

    async with running(folder, LEAN if lean else REPLICAS) as system:
        async with mixed_load(system, seed=1) as load:
            await load.until(commands=100)
            say(f"killing the match worker {kills} times")
            await kill_the_worker(system, load, kills, report)
            say("restarting every process in turn")
            await restart_in_turn(system, load, report)
            for name, outage in (("full", _full), ("away", _away)):
                say(f"Redis is {name}")
                await sit_out(system, load, name, outage, report)
        say("checking the store")
        report.violations.extend((await check(system, load.told))[0])
        idle = await _calls_a_second(system, IDLE_SECONDS)
    report.figures["idle_calls_a_second"] = idle
    for name in ("full", "away"):
        if float(report.figures[f"{name}_calls_a_second"]) > idle * MOST_CALLS_OVER_IDLE:
            report.violations.append(f"while Redis is {name}, some loop calls it without a pause")
    return report


async def kill_the_worker(system: System, load: Load, kills: int, report: Report) -> None:
    waits = []
    for _ in range(kills):
        await patient(system.all_ready(), "the worker to start again")
        await load.until(commands=100)
        async with connect(system.store.primary.url) as redis:
            holder = await eventually(partial(redis.get, PartitionKeys(Partition("match", 0)).lease("match")))
        (worker,) = [each for each in system.of("match") if f"-{each.process.pid}-".encode() in holder]
        began = time.monotonic()
        worker.signal(signal.SIGKILL)
        await worker.process.wait()
        await load.send(*PROBE)
        waits.append(round(time.monotonic() - began, 2))
    report.figures.update(
        kills=kills, median_resume_seconds=statistics.median(waits), worst_resume_seconds=max(waits)
    )
    if max(waits) > RESUME_SECONDS:
        report.violations.append(f"a killed worker's matches took {max(waits)} s to resume")


async def restart_in_turn(system: System, load: Load, report: Report) -> None:
    await patient(system.all_ready(), "the services to start")
    await load.until(commands=100)
    before, load.told.slowest_seconds = load.told.counts.copy(), 0
    for replica in list(system.replicas):
        await patient(system.replace(replica), f"a new {replica.service}")
    await load.until(commands=100)
    during = load.told.counts - before
    report.figures.update(
        rolling_processes=len(system.retired),
        rolling_commands=during["commands"],
        rolling_failed_commands=during["timeouts"],
        rolling_slowest_seconds=round(load.told.slowest_seconds, 2),
    )
    if during["timeouts"]:
        report.violations.append(f"a rolling restart failed {during['timeouts']} commands")


@asynccontextmanager
async def _full(system: System, report: Report) -> AsyncIterator[None]:
    async with connect(system.store.primary.url) as redis:
        await redis.config_set("maxmemory", 1)
        yield
        # The store is still as the first refused write left it.
        deciders = find_deployment().deciders
        differences = (await audit(redis, deciders)).differences
        report.violations.extend(f"half written: {each.where}: {each.cause}" for each in differences)
        await redis.config_set("maxmemory", 0)


@asynccontextmanager
async def _away(system: System, report: Report) -> AsyncIterator[None]:
    system.store.primary.kill()
    yield
    await asyncio.to_thread(system.store.primary.start)


async def sit_out(system: System, load: Load, name: str, outage: Any, report: Report) -> None:
    async with (
        BusClient(system.store.primary.url) as bus,
        httpx.AsyncClient(base_url=system.gateway_url, timeout=30) as web,
    ):
        guest = (await web.post("/v1/guests")).json()
        opening = {"id": name, "stream": "wallet", "command": {"type": "open_wallet"}}
        command = partial(
            web.post, "/v1/commands", json=opening, headers={"authorization": f"Bearer {guest['token']}"}
        )
        async with outage(system, report):
            calls, shares, said, *answers = await asyncio.gather(
                _calls_a_second(system, OUTAGE_SECONDS),
                _cpu_shares(system),
                _error_of(bus),
                command(),
                web.post("/v1/guests"),
            )
        began = time.monotonic()
        await load.send(*PROBE)
        report.figures[f"{name}_resume_seconds"] = round(time.monotonic() - began, 2)
        await load.until(commands=100, pull_delivered=1, result_recorded=1)
        if (again := await command()).json().get("version") != 1:
            report.violations.append(f"after Redis was {name}, the same command got {again.text}")

    report.figures[f"{name}_bus_client"] = said or "no error"
    if said is None:
        report.violations.append(f"BusClient got an outcome while Redis was {name}")
    for what, answer in zip(("command", "sign_up"), answers, strict=True):
        report.figures[f"{name}_{what}"] = f"{answer.status_code} {answer.text}"
        if answer.status_code != 503 or "retry_after" not in answer.json():
            report.violations.append(f"while Redis is {name}, a {what} isn't told to retry: {answer.text}")
    report.figures[f"{name}_calls_a_second"] = calls
    services = {each.process.pid: each.service for each in system.replicas}
    busiest = max(shares, key=lambda pid: sum(shares[pid]))
    by_second = " ".join(f"{share:.0%}" for share in shares[busiest])
    report.figures[f"{name}_busiest_by_second"] = f"{services[busiest]}: {by_second}"
    report.violations.extend(
        f"while Redis is {name}, {services[pid]} never rests" for pid in shares if spins(shares[pid])
    )


async def _error_of(bus: BusClient) -> str | None:
    try:
        await bus.send(*PROBE, actor=f"{OPERATOR}-probe", timeout=2)
    except OutcomeUnknown as error:
        return str(error)
    return None


async def _calls_a_second(system: System, seconds: float) -> int:
    """Commands, refused ones included. With no server, attempts to connect through the relay."""

    async def count() -> int:
        if system.store.primary.process.poll() is not None:
            return system.store_relay.accepted
        async with connect(system.store.primary.url) as redis:
            stats = await redis.info("commandstats")
        return int(sum(each["calls"] + each["rejected_calls"] for each in stats.values()))

    before = await count()
    await asyncio.sleep(seconds)
    return round((await count() - before) / seconds)


async def _cpu_shares(system: System) -> dict[int, list[float]]:
    """For each process, its share of a core in each second of an outage."""
    shares: dict[int, list[float]] = {each.process.pid: [] for each in system.replicas}
    for _ in range(OUTAGE_SECONDS):
        before, began = _cpu_seconds(system), time.monotonic()
        await asyncio.sleep(1)
        for pid, now in _cpu_seconds(system).items():
            shares[pid].append((now - before[pid]) / (time.monotonic() - began))
    return shares


def spins(shares: Sequence[float]) -> bool:
    """A backlog comes to an end, and so does a merge of analytics' files. A loop that spins never rests."""
    return min(shares[len(shares) // 2 :]) > MOST_CPU_SHARE


def _cpu_seconds(system: System) -> dict[int, float]:
    return {
        each.process.pid: sum(psutil.Process(each.process.pid).cpu_times()[:2]) for each in system.replicas
    }
