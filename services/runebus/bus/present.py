"""The store's present, for readers that decide nothing: its time, and the content that is in force."""

from collections.abc import Mapping
from typing import Any

from redis.asyncio import Redis

from runebus.bus.content import ContentStore
from runebus.bus.sources import StoreSources
from runebus.loading.content import bundled_blobs
from runebus_domain.kernel.content import ContentFolder


async def store_time(redis: Redis) -> int:
    """In ms since 1970, by the clock that stamps commands."""
    seconds, microseconds = await redis.time()
    return int(seconds * 1000 + microseconds // 1000)


def sources_for(redis: Redis, folders: Mapping[str, ContentFolder[Any]]) -> StoreSources:
    """Content as a worker would see it. Use it under `loading`, and call `forget` to see later publishing."""
    return StoreSources(redis, ContentStore(redis, bundled_blobs(folders)))
