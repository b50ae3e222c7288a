"""Content in the store: each blob once, under its hash, and a pointer to what is current."""

from collections.abc import Mapping
from typing import Any

from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus_contracts import keys
from runebus_domain.kernel.content import content_hash


class ContentStore:
    """`bundled` has the blob to use for each name under which nothing has been published."""

    def __init__(self, redis: Redis, bundled: Mapping[str, bytes] | None = None) -> None:
        self._redis = redis
        self._bundled = bundled or {}

    async def put(self, blob: bytes) -> str:
        digest = content_hash(blob)
        if not await self._redis.exists(keys.content(digest)):
            await self._redis.set(keys.content(digest), blob)
        return digest

    async def get(self, digest: str) -> bytes:
        # MGET answers nil where GET would raise on a key of another type.
        found: Any = await self._redis.mget(keys.content(digest))
        blob: bytes | None = found[0]
        if blob is None:
            raise RunebusError(f"the content {digest} is not in the store")
        if content_hash(blob) != digest:
            raise RunebusError(f"the content {digest} has been altered in the store")
        return blob

    async def current(self, name: str) -> str:
        """The hash for a new match to pin. Its blob is in the store by the time this returns."""
        published: Any = await self._redis.hget(keys.CURRENT_CONTENT, name)
        if published is not None:
            return str(published.decode())
        if name not in self._bundled:
            raise RunebusError(f"there is no content for {name}")
        return await self.put(self._bundled[name])
