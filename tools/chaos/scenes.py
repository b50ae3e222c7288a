"""The load of the services for which the storm has no clients of its own: their scenes, on the real bus."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from random import Random
from typing import Any, TypeVar

from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.clock import store_time
from runebus.bus.streams.reading import stream_version
from runebus.bus.worker.reading import AggregateReader
from runebus.client import Record
from runebus.host.deployment import Deployment, find_deployment
from runebus.host.services import service_entry_points
from runebus.store.connection import StoreUnavailable
from runebus.testing import Scene, Script
from runebus_contracts.envelope import Envelope
from tools.chaos.system import PARTITIONS, patient

T = TypeVar("T")

# A script's waits are for a virtual clock, and may be days long.
LONGEST_WAIT_SECONDS = 1
# The storm's own clients play these, through the gateway.
WITH_CLIENTS = ("match", "ledger", "gacha", "matchmaking")
# A bundled scene may empty a wallet or take a seat, so it keeps away from the players on the ladders.
SCENE_PLAYERS = [f"player.{number % PARTITIONS}.scene{number}" for number in range(8)]


def scene_services() -> list[str]:
    return [name for name in find_deployment().services if name not in WITH_CLIENTS]


def added_services() -> list[str]:
    """The names of the deployment's services that came in a package of their own."""
    return [
        name
        for name, (entry, *_) in service_entry_points().items()
        if name in find_deployment().services and entry.dist and entry.dist.name != "runebus"
    ]


def added_senders() -> set[str]:
    """The actors as whom the services that play scenes, and those scenes, may move runes."""
    services = [find_deployment().services[name] for name in scene_services()]
    names = {each.name for one in services for each in (*one.reactors, *one.watches) if each.name}
    return {Scene.operator, *(f"service.{name}" for name in (*names, *scene_services()))}


class LiveScene(Scene):
    """A script reads without awaiting, so its steps run in a thread, which waits while the loop reads."""

    def __init__(
        self,
        deployment: Deployment,
        random: Random,
        players: Sequence[str],
        redis: Redis,
        send: Callable[[Envelope], Awaitable[Record]],
    ) -> None:
        super().__init__(deployment, random, PARTITIONS, players)
        self._redis, self._send = redis, send
        self._loop = asyncio.get_running_loop()

    @property
    def now(self) -> int:
        return self._read(lambda: store_time(self._redis))

    def state(self, stream: str) -> Any:
        return self._read(lambda: AggregateReader(self._redis).load(self._decider_of(stream), stream)).state

    def version(self, stream: str) -> int:
        return self._read(lambda: stream_version(self._redis, stream))

    def start(self, script: Script, delay: int = 0) -> None:
        self._loop.call_soon_threadsafe(lambda: self._scripts.create_task(self._run(script, delay)))

    async def play(self, script: Callable[[Scene], Script]) -> None:
        """To its end, and to that of each script that it starts."""
        async with asyncio.TaskGroup() as self._scripts:
            await self._run(script(self), 0)

    async def _run(self, script: Script, delay: int) -> None:
        wish: Envelope | int | None = delay
        while wish is not None:
            if isinstance(wish, int):
                answer = await asyncio.sleep(min(wish / 1000, LONGEST_WAIT_SECONDS))
            else:
                answer = await self._send(wish)
            wish = await asyncio.to_thread(_next_wish, script, answer)

    def _read(self, read: Callable[[], Awaitable[T]]) -> T:
        return asyncio.run_coroutine_threadsafe(
            patient(_retried(read), "a scene's read"), self._loop
        ).result()


async def _retried(read: Callable[[], Awaitable[T]]) -> T:
    while True:
        with suppress(RedisError, StoreUnavailable):
            return await read()
        await asyncio.sleep(0.2)


def _next_wish(script: Script, answer: Record | None) -> Envelope | int | None:
    try:
        return script.send(answer)
    except StopIteration:
        return None
