"""The content that is in force, held in memory, because a view can't wait for the store."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, cast

import msgspec
from cachetools import LRUCache
from redis.asyncio import Redis

from runebus.bus.content.sources import CONTENT_CACHE_SIZE
from runebus.bus.content.store import ContentStore
from runebus.errors import RunebusError
from runebus_contracts import keys
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.content import content_hash

T = TypeVar("T")

# Newly published content is seen after this long.
STALE_SECONDS = 1.0


class ContentSnapshot:
    """The `Sources` of a view. Content that can't be read fails only the views that ask for it."""

    def __init__(self, hashes: Mapping[str, str], blobs: Mapping[str, bytes | RunebusError]) -> None:
        self.hashes = hashes
        self.blobs = blobs
        self._decoded: dict[tuple[str, type[Any]], Any] = {}

    def current_content(self, name: str) -> str:
        if name not in self.hashes:
            raise RunebusError(f"there is no content for {name}")
        return self.hashes[name]

    def content(self, digest: str, shape: type[T]) -> T:
        if (digest, shape) not in self._decoded:
            blob = self.blobs.get(digest, f"a view reads only content that is in force, and not {digest}")
            if not isinstance(blob, bytes):
                raise RunebusError(str(blob))
            self._decoded[digest, shape] = msgspec.json.decode(blob, type=shape)
        return cast(T, self._decoded[digest, shape])

    def entropy(self) -> str:
        raise TypeError("a view draws no entropy")

    def partitions(self) -> int:
        raise TypeError("a view doesn't depend on the partitions")

    def history(self, stream: str, version: int) -> Sequence[StoredRecord]:
        raise TypeError("a view reads no other stream")


class CurrentContent:
    def __init__(self, redis: Redis, bundled: Mapping[str, bytes]) -> None:
        self.store = ContentStore(redis, bundled)
        self._redis = redis
        self._bundled_hashes = {name: content_hash(blob) for name, blob in bundled.items()}
        self._bundled_blobs = {digest: bundled[name] for name, digest in self._bundled_hashes.items()}
        self._snapshot = ContentSnapshot(self._bundled_hashes, self._bundled_blobs)
        self._fresh_until = 0.0
        self._blobs: LRUCache[str, bytes] = LRUCache(CONTENT_CACHE_SIZE)

    async def blob(self, digest: str) -> bytes:
        """Any content, in force or not. What a hash names never changes."""
        if (blob := self._blobs.get(digest)) is None:
            blob = self._blobs[digest] = await self.store.get(digest)
        return blob

    async def snapshot(self) -> ContentSnapshot:
        if (now := time.monotonic()) >= self._fresh_until:
            self._snapshot = await self._read()
            self._fresh_until = now + STALE_SECONDS
        return self._snapshot

    async def _read(self) -> ContentSnapshot:
        stored: Any = await self._redis.hgetall(keys.CURRENT_CONTENT)
        published = {name.decode(): digest.decode() for name, digest in stored.items()}
        hashes, last = self._bundled_hashes | published, self._snapshot
        if hashes == last.hashes and all(isinstance(blob, bytes) for blob in last.blobs.values()):
            return last
        blobs: dict[str, bytes | RunebusError] = dict(self._bundled_blobs)
        for digest in published.values():
            try:
                blobs[digest] = await self.store.get(digest)
            except RunebusError as error:
                blobs[digest] = error
        return ContentSnapshot(hashes, blobs)
