"""Which players have sockets here, so that a revoked token, a suspension or an erasure closes them."""

import asyncio
from typing import Any, Protocol

from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.gateway.denial import Denied
from runebus.store.backoff import Backoff
from runebus.store.connection import read_after
from runebus_contracts import gateway_keys as keys
from runebus_contracts.gateway import MAX_SOCKETS_PER_PLAYER, GatewayCode


class OpenSocket(Protocol):
    async def check_again(self) -> None: ...


class Presence:
    def __init__(self, redis: Redis) -> None:
        self.has_store = True
        self.sockets = 0
        self._redis = redis
        self._visits: dict[str, list[OpenSocket]] = {}

    def arrive(self, actor: str, visit: OpenSocket) -> None:
        visits = self._visits.setdefault(actor, [])
        if len(visits) >= MAX_SOCKETS_PER_PLAYER:
            raise Denied(
                GatewayCode.TOO_MANY_SOCKETS, f"a player may have {MAX_SOCKETS_PER_PLAYER} sockets", 5.0
            )
        visits.append(visit)

    def leave(self, actor: str, visit: OpenSocket) -> None:
        self._visits[actor].remove(visit)
        if not self._visits[actor]:
            del self._visits[actor]

    async def start(self) -> asyncio.Task[None]:
        newest: Any = await self._redis.xrevrange(keys.CHANGES, count=1)
        return asyncio.create_task(self._follow_changes(newest[0][0] if newest else b"0-0"))

    async def _follow_changes(self, position: bytes) -> None:
        backoff = Backoff()
        while True:
            try:
                for entry, fields in await read_after(self._redis, keys.CHANGES, position, 100):
                    for visit in tuple(self._visits.get(fields[b"actor"].decode(), ())):
                        await visit.check_again()
                    position = entry
            except RedisError:
                self.has_store = False
                await backoff.wait()
            else:
                self.has_store = True
                backoff.reset()
