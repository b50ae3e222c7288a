"""The faults. A seed fixes their order, targets and lengths; where each one lands is up to the machine."""

import asyncio
import signal
from collections import defaultdict
from collections.abc import Awaitable, Callable
from random import Random
from typing import NamedTuple

from chaos.system import Replica, System, patient
from runebus.bus.connection import connect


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
    system.store.kill()
    await asyncio.sleep(seconds)
    await asyncio.to_thread(system.store.start)


async def restart_redis(system: System, seconds: float) -> None:
    system.store.process.terminate()
    await asyncio.to_thread(system.store.process.wait)
    await asyncio.to_thread(system.store.start)


async def pause_redis(system: System, seconds: float) -> None:
    system.store.process.send_signal(signal.SIGSTOP)
    await asyncio.sleep(seconds * 3)
    system.store.process.send_signal(signal.SIGCONT)


async def fill_redis(system: System, seconds: float) -> None:
    """The limit is set just above what is in use, so that the load itself runs into it. Then far below."""
    async with connect(system.store.url) as redis:
        await redis.config_set("maxmemory", (await redis.info("memory"))["used_memory"] + 2_000)
        await asyncio.sleep(seconds / 2)
        await redis.config_set("maxmemory", 1)
        await asyncio.sleep(seconds / 2)
        await redis.config_set("maxmemory", 0)


async def drop_connections(system: System, seconds: float) -> None:
    async with connect(system.store.url) as redis:
        await redis.client_kill_filter(_type="normal", skipme=True)


async def lose_redis_answers(system: System, seconds: float) -> None:
    await system.store_relay.lose_answers(seconds / 2)


async def lose_gateway_answers(system: System, seconds: float) -> None:
    await system.balancer.lose_answers(seconds / 2)


ON_A_SERVICE = {each.__name__: each for each in (kill_service, stop_service, pause_service)}
ON_REDIS = {
    each.__name__: each for each in (kill_redis, restart_redis, pause_redis, fill_redis, drop_connections)
}
ON_THE_NETWORK = {each.__name__: each for each in (lose_redis_answers, lose_gateway_answers)}
# Faults are dealt from shuffled decks, so that any ten have every kind.
DECK = (*ON_A_SERVICE, *ON_REDIS, *ON_THE_NETWORK)
MORE = ("kill_service", "kill_service", "kill_service", "pause_service", "pause_service")
OVERLAPPING = 5


def plan(seed: int, count: int) -> list[Fault]:
    random, names = Random(seed), list[str]()
    while len(names) < count:
        deck = DECK + (MORE if names else ())
        names += random.sample(deck, len(deck))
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
