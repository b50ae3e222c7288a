"""Which of a cluster's primaries serves which key."""

import asyncio
import time
from typing import Any

from redis.asyncio import Redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import ConnectionError, RedisError

from runebus.store.topology.address import Address, name_of
from runebus.tasks import cancel_all

# While a primary is away every command fails, and each would ask for a new map.
LEAST_MAP_SECONDS = 0.1


class Cluster:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._seeds = {name_of(*host) for host in address.hosts}
        self._members: set[str] = set()
        self._clients: dict[str, Redis] = {}
        self._owners = [""] * REDIS_CLUSTER_HASH_SLOTS
        self._primaries: set[str] = set()
        self._is_stale = True
        self._mapped_at = float("-inf")
        self._mapping = asyncio.Lock()

    def client(self, name: str) -> Redis:
        if name not in self._clients:
            self._clients[name] = self._address.client(name)
        return self._clients[name]

    def mark_stale(self) -> None:
        self._is_stale = True

    def is_primary(self, name: str) -> bool:
        return name in self._primaries

    async def owner(self, key: bytes) -> str:
        if self._is_stale:
            async with self._mapping:
                if self._is_stale and time.monotonic() - self._mapped_at >= LEAST_MAP_SECONDS:
                    await self.slots()
        if not (name := self._owners[key_slot(key)]):
            self.mark_stale()
            raise ConnectionError(f"no primary is known for slot {key_slot(key)}")
        return name

    async def primaries(self) -> dict[str, Redis]:
        return {name: self.client(name) for name in await self.slots()}

    async def slots(self) -> dict[str, list[range]]:
        """Each primary's, as the first node to answer has them now."""
        try:
            asked, rows = await self._first_answer()
        finally:
            self._mapped_at = time.monotonic()
        found: dict[str, list[range]] = {}
        self._owners, self._members = [""] * REDIS_CLUSTER_HASH_SLOTS, set()
        for first, last, *nodes in sorted(rows, key=lambda row: row[0]):
            names = [beside(asked, (host or b"").decode(), port) for host, port, *_ in nodes]
            self._members.update(names)
            self._owners[first : last + 1] = [names[0]] * (last + 1 - first)
            found.setdefault(names[0], []).append(range(first, last + 1))
        self._is_stale, self._primaries = False, set(found)
        return dict(sorted(found.items()))

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def _first_answer(self) -> tuple[str, Any]:
        """All are asked at once, so that one that hangs holds up nobody."""

        async def ask(name: str) -> tuple[str, Any]:
            client: Any = self.client(name)
            return name, await client.execute_command("CLUSTER", "SLOTS")

        asking = [asyncio.create_task(ask(name)) for name in self._seeds | self._members]
        try:
            for answer in asyncio.as_completed(asking):
                try:
                    return await answer
                except RedisError as error:
                    failure = error
            raise failure
        finally:
            await cancel_all(asking)


def beside(asked: str, host: str, port: int) -> str:
    """A node that names no host means the one by which it was reached."""
    return name_of(host, port) if host not in ("", "?") else f"{asked.rpartition(':')[0]}:{port}"
