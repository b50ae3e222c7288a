"""What a real move costs each role, on several gateways and workers and a cluster with replicas.

Matches of ElementarClash are played one after another at a steady rate, with both seats on the page. The two
seats are on different gateways, as most are behind a load balancer.
"""

import argparse
import asyncio
import itertools
import math
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import psutil
import uvloop
from msgspec import Struct

from runebus.archive.archiver.settings import ArchiveSettings
from runebus.bench.driver import Lane, LoadFigures, Pacing, drive
from runebus.bench.system import NO_RATE_LIMIT, runebus_process, trial_folder
from runebus.bench.target import ACTOR, for_each
from runebus.cli.output.logs import configure_logs
from runebus.cli.output.printing import say, say_json, say_table
from runebus.client import BusClient
from runebus.gateway.settings import GatewaySettings
from runebus.host.deployment import ANALYTICS, GATEWAY, find_deployment
from runebus.operations.http.server import allow_open_files
from runebus_contracts.match import KIND as MATCH
from tests.cluster.servers import Cluster, running_cluster
from tools.benchmarks.real_play import pages
from tools.benchmarks.real_play.browser import Browser
from tools.benchmarks.real_play.cpu import cpu_seconds, descendants_cpu_seconds
from tools.benchmarks.real_play.playing import ScriptedMatch, in_pairs, script_for
from tools.benchmarks.real_play.server import FLAGS

# In each match. It is quick enough for matches to end and begin within a run.
MOVES_A_SECOND = 4
WARM_UP_SECONDS = 3
# Longer than a lease, so that the workers have shared out the partitions.
REST_SECONDS = 5
FILES_A_MATCH = 10
# A deployment that falls further behind the rate isn't keeping up, and its batches flatter it.
LEAST_SHARE_OF_RATE = 0.95
# For the table of machines: how many play at once, how often each moves, and how full a process may be.
PLAYERS = (10_000, 50_000, 250_000, 1_000_000)
SECONDS_A_MOVE = 10
BUSY_SHARE = 0.5


class Deployment(NamedTuple):
    cluster: Cluster
    gateways: list[str]
    partitions: int
    roles: dict[str, list[psutil.Process]]


class Use(Struct):
    """Cores by role, and the growth of the primaries' memory in bytes."""

    cores: dict[str, float] = {}
    memory: int = 0


class Role(Struct):
    name: str
    processes: int
    cores_at_rest: float
    cores_in_play: float
    # Above what it uses at rest.
    cpu_us_a_move: float


class Sizing(Struct):
    cores: int
    partitions: int
    play: LoadFigures
    redis_bytes_a_move: float
    roles: list[Role]


@contextmanager
def deployed(gateways: int, workers: int) -> Iterator[Deployment]:
    """With a partition for each worker."""
    others = [name for name in find_deployment().names if name not in (GATEWAY, MATCH, ANALYTICS)]
    commands = {
        "gateway": [(GATEWAY, *FLAGS, *NO_RATE_LIMIT)] * gateways,
        "worker": [(MATCH,)] * workers,
        "other services": [others],
        "analytics": [(ANALYTICS,)],
    }
    with ExitStack() as stack:
        folder = Path(stack.enter_context(trial_folder()))
        cluster = stack.enter_context(running_cluster(folder))
        store = ("--redis", cluster.url, "--data", folder / "data", "--partitions", workers)
        started = {
            role: [stack.enter_context(runebus_process("serve", *command, *store)) for command in each]
            for role, each in commands.items()
        }
        pids = {role: [pid for pid, _ in each] for role, each in started.items()}
        pids["Redis primary"] = [node.process.pid for node in cluster.primaries()]
        pids["Redis replica"] = [node.process.pid for node in cluster.nodes if not node.is_primary]
        roles = {role: list(map(psutil.Process, each)) for role, each in pids.items()}
        yield Deployment(cluster, [ready["http"] for _, ready in started["gateway"]], workers, roles)


@contextmanager
def measuring(deployment: Deployment, use: Use) -> Iterator[None]:
    """Fills in `use` when the block ends."""

    def seconds() -> dict[str, float]:
        return {
            role: sum(cpu_seconds(each) + descendants_cpu_seconds(each) for each in processes)
            for role, processes in deployment.roles.items()
        }

    def memory() -> int:
        infos = [node.admin.info("memory") for node in deployment.cluster.primaries()]
        return sum(info["used_memory_dataset"] for info in infos)

    stored, before, began = memory(), seconds(), perf_counter()
    yield
    use.cores = {role: (used - before[role]) / (perf_counter() - began) for role, used in seconds().items()}
    use.memory = memory() - stored


async def matches_in_turn(bus: BusClient, partition: int, number: int, seats: Sequence[Browser]) -> Lane:
    """It yields once the first match is open, and then after each move."""
    for count in itertools.count():
        stream, script = f"{MATCH}.{partition}.bench-{number}-{count}", script_for(number + count, seats)
        assert (await bus.send(stream, script.creation, actor=ACTOR)).ok
        match = ScriptedMatch([await pages.open_match(seat, stream) for seat in seats], script.moves)
        if not count:
            # Each begins at another point of its match, so that they don't all end together.
            await match.play(number % len(match.moves))
            yield
        while await match.play(1):
            yield
        for page in match.seats:
            page.close()


async def measure(deployment: Deployment, rate: float, seconds: float) -> Sizing:
    matches, traffic = math.ceil(rate / MOVES_A_SECOND), Counter[str]()
    allow_open_files(FILES_A_MATCH * matches)
    urls = itertools.islice(itertools.cycle(deployment.gateways), 2 * matches)
    browsers, rest, play = [Browser(url, traffic) for url in urls], Use(), Use()
    try:
        async with BusClient(deployment.cluster.url, timeout=60) as bus:
            print(f"{len(browsers):,} players arrive", file=sys.stderr)
            for browser in browsers:
                await pages.arrive(browser)
            await asyncio.sleep(REST_SECONDS)
            with measuring(deployment, rest):
                await asyncio.sleep(REST_SECONDS)
            lanes = [
                matches_in_turn(bus, number % deployment.partitions, number, seats)
                for number, seats in enumerate(in_pairs(browsers))
            ]
            await for_each(lanes, anext)
            print(f"They play for {seconds:g} s", file=sys.stderr)
            pacing = Pacing(seconds=seconds, warm_up=WARM_UP_SECONDS, rate=rate)
            figures = await drive(lanes, pacing, lambda: measuring(deployment, play))
    finally:
        for browser in browsers:
            browser.close()
        # So that the sockets are closed before the wait for the processes.
        await asyncio.sleep(0.05)
    roles = []
    for name, processes in deployment.roles.items():
        added = max(play.cores[name] - rest.cores[name], 0)
        roles.append(
            Role(name, len(processes), rest.cores[name], play.cores[name], 1e6 * added / figures.per_second)
        )
    return Sizing(os.cpu_count(), deployment.partitions, figures, play.memory / figures.steps, roles)


def say_sizing(sizing: Sizing) -> None:
    play = sizing.play
    say(f"{play.per_second:,.0f} moves a second on {sizing.cores} cores and {sizing.partitions} partitions")
    say(f"A move took {play.p50_ms:,.1f} ms, and {play.p99_ms:,.1f} ms at p99")
    say(f"The primaries grew by {sizing.redis_bytes_a_move:,.0f} bytes a move")
    say()
    say_table(
        ["Role", "Processes", "Cores at rest", "Cores in play", "CPU a move, µs"],
        [
            [
                role.name,
                str(role.processes),
                f"{role.cores_at_rest:.2f}",
                f"{role.cores_in_play:.2f}",
                f"{role.cpu_us_a_move:,.0f}",
            ]
            for role in sizing.roles
        ],
    )
    say()
    headings = ["Players at once", "Moves a second", "Gateways", "Partitions and workers"]
    headings += ["Other services' cores", "Analytics cores", "Primaries", "Redis memory"]
    say_table(headings, [machines_for(players, sizing) for players in PLAYERS])


def machines_for(players: int, sizing: Sizing) -> list[str]:
    rate = players / SECONDS_A_MOVE
    cores = {role.name: role.cpu_us_a_move * rate / 1e6 for role in sizing.roles}
    count = {name: max(math.ceil(used / BUSY_SHARE), 1) for name, used in cores.items()}
    gateways = max(count["gateway"], math.ceil(players / GatewaySettings().max_sockets))
    gigabytes = sizing.redis_bytes_a_move * rate * ArchiveSettings().retain_seconds / 1e9
    return [
        *(f"{number:,.0f}" for number in (players, rate, gateways, count["worker"])),
        *(f"{cores[name]:.1f}" for name in ("other services", "analytics")),
        str(count["Redis primary"]),
        f"{gigabytes:,.1f} GB",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmarks.sizing", description=__doc__)
    parser.add_argument("--rate", type=float, default=400, help="moves a second")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--gateways", type=int, default=2)
    parser.add_argument("--workers", type=int, default=2, help="of matches, each with a partition")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if min(options.rate, options.seconds, options.gateways, options.workers) <= 0:
        parser.error("each number must be above 0")
    configure_logs("error")
    print("Starting the cluster and the services", file=sys.stderr)
    with deployed(options.gateways, options.workers) as deployment:
        sizing = uvloop.run(measure(deployment, options.rate, options.seconds))
    (say_json if options.json else say_sizing)(sizing)
    if sizing.play.per_second < LEAST_SHARE_OF_RATE * options.rate:
        print("This machine didn't keep up with that rate. Give a lower --rate.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
