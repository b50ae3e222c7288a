"""The content that is in force, as the workers see it."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar, cast

from redis.asyncio import Redis

from runebus.bus.content.sources import StoreSources, loading
from runebus.bus.content.store import ContentStore
from runebus.host.content.loading import bundled_blobs
from runebus_contracts.record import StoredRecord
from runebus_domain import gacha, ledger, matchmaking
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.decider import Sources
from runebus_domain.kernel.game import AnyGame

T = TypeVar("T")

# Newly published content is seen after this long.
STALE_SECONDS = 1.0

_SERVICES_CONTENT: dict[str, ContentFolder[Any]] = {
    service.NAME: service.CONTENT for service in (ledger, gacha, matchmaking)
}


@cache
def _bundled(folders: tuple[tuple[str, ContentFolder[Any]], ...]) -> dict[str, bytes]:
    return bundled_blobs(dict(folders))


class Published:
    def __init__(self, redis: Redis, games: Mapping[str, AnyGame]) -> None:
        folders = {name: game.content for name, game in games.items() if game.content is not None}
        self.store = ContentStore(redis, _bundled(tuple((folders | _SERVICES_CONTENT).items())))
        self.stockroom = gacha.Stockroom(games)
        self._sources = StoreSources(redis, self.store)
        self._forgotten = 0.0

    async def now(self, read: Callable[[Sources], T]) -> T:
        if (now := time.monotonic()) > self._forgotten + STALE_SECONDS:
            self._forgotten = now
            self._sources.forget()
        return await loading(partial(read, self._sources))

    async def at_hand(self, folders: Mapping[str, ContentFolder[Any]]) -> Sources:
        """Sources that never need the store again, for views that are made in the middle of a fan-out."""
        return await self.now(partial(_AtHand, folders))


class _AtHand:
    def __init__(self, folders: Mapping[str, ContentFolder[Any]], sources: Sources) -> None:
        self._current = {name: sources.current_content(name) for name in folders}
        self._content = {
            digest: sources.content(digest, folders[name].type) for name, digest in self._current.items()
        }

    def current_content(self, name: str) -> str:
        return self._current[name]

    def content(self, digest: str, shape: type[T]) -> T:
        return cast(T, self._content[digest])

    def entropy(self) -> str:
        raise TypeError("a view draws no entropy")

    def history(self, stream: str, version: int) -> Sequence[StoredRecord]:
        raise TypeError("a view reads no other stream")
