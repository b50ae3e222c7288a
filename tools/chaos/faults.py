"""The faults. A seed fixes their order, targets and lengths; where each one lands is up to the machine."""

import asyncio
import resource
import signal
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from random import Random
from subprocess import Popen
from typing import NamedTuple

from tools.chaos.store import admin
from tools.chaos.system import Replica, System, limit_files, patient


class Fault(NamedTuple):
    """`target` picks a replica, or the next that is up. `gap` is the time until the next fault begins."""

    name: str
    target: int
    seconds: float
    gap: float


async def kill_service(replica: Replica, seconds: float) -> None:
    replica.signal(signal.SIGKILL)


async def stop_service(replica: Replica, seconds: float) -> None:
    replica.signal(signal.SIGTERM)


async def pause_service(replica: Replica, seconds: float) -> None:
    """About half of these outlast the lease, so that the process wakes beside its successor."""
    replica.signal(signal.SIGSTOP)
    await asyncio.sleep(seconds * 3)
    replica.signal(signal.SIGCONT)


async def kill_redis(system: System, seconds: float) -> None:
    system.store.primary.kill()
    await asyncio.sleep(seconds)
    await asyncio.to_thread(system.store.primary.start)


async def restart_redis(system: System, seconds: float) -> None:
    system.store.primary.process.terminate()
    await asyncio.to_thread(system.store.primary.process.wait)
    await asyncio.to_thread(system.store.primary.start)


async def pause_redis(system: System, seconds: float) -> None:
    system.store.primary.process.send_signal(signal.SIGSTOP)
    await asyncio.sleep(seconds * 3)
    system.store.primary.process.send_signal(signal.SIGCONT)


async def fill_redis(system: System, seconds: float) -> None:
    """The limit is set just above what is in use, so that the load itself runs into it. Then far below."""
    async with admin(system.store.primary) as redis:
        await redis.config_set("maxmemory", (await redis.info("memory"))["used_memory"] + 2_000)
        await asyncio.sleep(seconds / 2)
        await redis.config_set("maxmemory", 1)
        await asyncio.sleep(seconds / 2)
        await redis.config_set("maxmemory", 0)


async def fill_disk(system: System, seconds: float) -> None:
    """First under the archive, the tables and the logs. Then under Redis, which ends in mid-write."""
    server = system.store.primary
    for replica in system.replicas:
        replica.limit_files(0)
    await asyncio.sleep(1 + seconds)
    limit_files(server.process.pid, _append_only_size(server.folder) + 100)
    await asyncio.sleep(seconds / 2)
    # In case a rewrite has just begun a new file, which is far from the limit.
    if server.process.poll() is None:
        limit_files(server.process.pid, 0)
    await patient(_ended(server.process), "Redis to run into the full disk")
    for replica in system.replicas:
        replica.limit_files(resource.RLIM_INFINITY)
    await asyncio.to_thread(server.start)


def _append_only_size(folder: Path) -> int:
    """That of the file which is being written: the manifest's last."""
    name = (folder / "appendonlydir/appendonly.aof.manifest").read_text().splitlines()[-1].split()[1]
    return (folder / "appendonlydir" / name).stat().st_size


async def _ended(process: Popen[bytes]) -> None:
    while process.poll() is None:  # noqa: ASYNC110  # A thread that waited couldn't be cancelled.
        await asyncio.sleep(0.02)


async def lose_primary(system: System, seconds: float) -> None:
    """The replica hears nothing for a while. Then the primary dies, and later returns as its replica."""
    store = system.store
    await patient(store.replica_is_ready(), "the replica to catch up")
    with store.link.losing_answers():
        await asyncio.sleep(1 + seconds)
        store.primary.kill()
        old = await store.promote()
    await asyncio.sleep(seconds / 2)
    await asyncio.to_thread(old.start)
    await patient(store.replica_is_ready(), "the old primary to follow the new one")


async def demote_primary(system: System, seconds: float) -> None:
    """The same, but the old primary lives and keeps its connections. It takes writes a little longer,
    with no replica, and then answers READONLY."""
    store = system.store
    await patient(store.replica_is_ready(), "the replica to catch up")
    with store.link.losing_answers():
        await asyncio.sleep(1 + seconds)
        old = await store.promote()
    await asyncio.sleep(seconds / 2)
    async with admin(old) as redis:
        await redis.replicaof("127.0.0.1", store.link.port)
    await patient(store.replica_is_ready(), "the old primary to follow the new one")


async def drop_connections(system: System, seconds: float) -> None:
    async with admin(system.store.primary) as redis:
        await redis.client_kill_filter(_type="normal", skipme=True)


async def lose_redis_answers(system: System, seconds: float) -> None:
    await system.store_relay.lose_answers(seconds / 2)


async def lose_gateway_answers(system: System, seconds: float) -> None:
    await system.balancer.lose_answers(seconds / 2)


ON_A_SERVICE = {each.__name__: each for each in (kill_service, stop_service, pause_service)}
FAILOVERS = (lose_primary, demote_primary)
ON_REDIS = {
    each.__name__: each
    for each in (kill_redis, restart_redis, pause_redis, fill_redis, fill_disk, drop_connections, *FAILOVERS)
}
ON_THE_NETWORK = {each.__name__: each for each in (lose_redis_answers, lose_gateway_answers)}
# Faults are dealt from shuffled decks, so that a short storm has every kind.
DECK = (*ON_A_SERVICE, *ON_REDIS, *ON_THE_NETWORK)
# These end the first deck, so that a storm of ten has all the others.
MILDEST = ("stop_service", "restart_redis", "drop_connections")
MORE = ("kill_service", "kill_service", "kill_service", "pause_service", "pause_service")
OVERLAPPING = 5


def plan(seed: int, count: int) -> list[Fault]:
    random = Random(seed)
    names = sorted(random.sample(DECK, len(DECK)), key=lambda name: name in MILDEST)
    while len(names) < count:
        names += random.sample(DECK + MORE, len(DECK + MORE))
    return [
        Fault(
            name, random.randrange(2**16), round(random.uniform(0.1, 2), 2), round(random.uniform(0, 0.6), 2)
        )
        for name in names[:count]
    ]


async def inflict(
    system: System, faults: list[Fault], recover: Callable[[], Awaitable[None]], done: Callable[[Fault], None]
) -> None:
    """A few at a time. Each few meet a system that is playing again, since `recover` comes between."""
    locks: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def strike(fault: Fault) -> None:
        if fault.name in ON_A_SERVICE:
            first = fault.target % len(system.replicas)
            in_turn = system.replicas[first:] + system.replicas[:first]
            replica = min(in_turn, key=lambda each: locks[each].locked() or not each.ready.is_set())
            async with locks[replica]:
                await patient(replica.ready.wait(), f"{replica.service} to start")
                await ON_A_SERVICE[fault.name](replica, fault.seconds)
        else:
            async with locks["redis" if fault.name in ON_REDIS else fault.name]:
                await (ON_REDIS | ON_THE_NETWORK)[fault.name](system, fault.seconds)
        done(fault)

    for start in range(0, len(faults), OVERLAPPING):
        async with asyncio.TaskGroup() as strikes:
            for fault in faults[start : start + OVERLAPPING]:
                strikes.create_task(strike(fault))
                await asyncio.sleep(fault.gap)
        await recover()
