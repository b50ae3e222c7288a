"""Which services run, and which ought to. Each serving process says both, and is forgotten once silent."""

import asyncio
import os
import socket
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.functions import LIBRARY
from runebus.store.topology import unconfirmed
from runebus.tasks import cancel_all
from runebus_contracts import keys

BEAT_SECONDS = 1.0
SILENT_SECONDS = 5.0
# A subscriber that is restarted is unhealthy for a moment, which is no fault.
UNHEALTHY_SECONDS = 5.0

_KEY = keys.PROCESSES


class Process(msgspec.Struct, frozen=True):
    """`failing` are those of the services that it `runs` that have been unhealthy for a while.

    bus/upgrades/releases.py explains `versions`.
    """

    name: str
    runs: list[str]
    failing: list[str]
    expects: list[str]
    versions: Mapping[str, str] = {}


async def living_processes(redis: Redis) -> list[Process]:
    # Only a write drops the silent, and looking must work on a store that takes none.
    redis = unconfirmed(redis)
    seconds, microseconds = await redis.time()
    members: Any = await redis.zrangebyscore(_KEY, seconds * 1000 + microseconds // 1000, "+inf")
    return [msgspec.json.decode(member, type=Process) for member in members]


def expected_services(processes: Iterable[Process]) -> set[str]:
    """A service that is merely down is among them. One that is left out or uninstalled is not."""
    return {name for process in processes for name in (*process.expects, *process.runs)}


class _Announcer:
    def __init__(
        self,
        redis: Redis,
        health: Callable[[], Mapping[str, bool]],
        expects: Collection[str],
        versions: Mapping[str, str],
    ) -> None:
        self._versions = versions
        self._redis = unconfirmed(redis)
        self._health = health
        self._expects = list(expects)
        self._name = f"{socket.gethostname()}-{os.getpid()}"
        self._healthy_at = dict.fromkeys(health(), time.monotonic())
        self._announced: bytes | None = None

    async def beat(self) -> None:
        now, health = time.monotonic(), self._health()
        self._healthy_at |= {service: now for service, is_healthy in health.items() if is_healthy}
        failing = [service for service, at in self._healthy_at.items() if now - at >= UNHEALTHY_SECONDS]
        member = msgspec.json.encode(
            Process(self._name, list(health), failing, self._expects, self._versions)
        )
        # While the store is away, the probes and whoever asks for the status say so.
        with suppress(RedisError):
            await LIBRARY.call(self._redis, "heartbeat", [_KEY], member, int(SILENT_SECONDS * 1000))
            if self._announced != member:
                await self.withdraw()
            self._announced = member

    async def keep(self) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            await self.beat()

    async def withdraw(self) -> None:
        if self._announced is not None:
            with suppress(RedisError):
                await self._redis.zrem(_KEY, self._announced)


@asynccontextmanager
async def announcing(
    redis: Redis,
    health: Callable[[], Mapping[str, bool]],
    expects: Collection[str],
    versions: Mapping[str, str] = {},
) -> AsyncIterator[None]:
    """`health` has each service that runs in this process. `expects` are all that the deployment needs."""
    announcer = _Announcer(redis, health, expects, versions)
    await announcer.beat()
    keeper = asyncio.create_task(announcer.keep())
    try:
        yield
    finally:
        await cancel_all([keeper])
        await announcer.withdraw()
