"""Which players have sockets here, so that a revoked token, a suspension or an erasure closes them."""

import asyncio
from functools import partial
from typing import Any, Protocol

from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.streams.following import follow, new_pages
from runebus.gateway.denial import Denied
from runebus.gateway.socket.signals import Signals
from runebus.store.retries import retry
from runebus.tasks import cancel_all
from runebus_contracts import gateway_keys as keys
from runebus_contracts.gateway import MAX_SOCKETS_PER_PLAYER, GatewayCode


class OpenSocket(Protocol):
    async def check_again(self) -> None: ...


class Presence:
    def __init__(self, redis: Redis) -> None:
        self.has_store = True
        self.sockets = 0
        self.signals = Signals(redis)
        self._redis = redis
        self._visits: dict[str, list[OpenSocket]] = {}

    def arrive(self, actor: str, visit: OpenSocket) -> None:
        visits = self._visits.setdefault(actor, [])
        if len(visits) >= MAX_SOCKETS_PER_PLAYER:
            raise Denied(
                GatewayCode.TOO_MANY_SOCKETS, f"a player may have {MAX_SOCKETS_PER_PLAYER} sockets", 5.0
            )
        if not visits:
            self.signals.arrive(actor)
        visits.append(visit)

    def leave(self, actor: str, visit: OpenSocket) -> None:
        self._visits[actor].remove(visit)
        if not self._visits[actor]:
            del self._visits[actor]
            self.signals.leave(actor)

    async def start(self) -> asyncio.Task[None]:
        newest: Any = await self._redis.xrevrange(keys.CHANGES, count=1)
        return asyncio.create_task(self._run(newest[0][0].decode() if newest else "0-0"))

    async def _run(self, after: str) -> None:
        signalling = asyncio.create_task(self.signals.run())
        try:
            await self._follow_changes(after)
        finally:
            await cancel_all([signalling])

    async def _follow_changes(self, after: str) -> None:
        changes = partial(new_pages, self._redis, keys.CHANGES)
        async for page in follow(changes, after, (RedisError,), self._note_outage):
            for _, fields in page:
                check = partial(self._check_sockets, fields[b"actor"].decode())
                await retry(check, (RedisError,), self._note_outage)
            self.has_store = True

    async def _check_sockets(self, actor: str) -> None:
        for socket in tuple(self._visits.get(actor, ())):
            await socket.check_again()

    def _note_outage(self, error: Exception) -> None:
        self.has_store = False
