"""The content that is in force, as the workers see it."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from redis.asyncio import Redis

from runebus.bus.content import ContentStore
from runebus.bus.sources import StoreSources, loading
from runebus.loading.content import bundled_blobs
from runebus_domain import gacha, ledger
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.decider import Sources
from runebus_domain.kernel.game import AnyGame

T = TypeVar("T")

_SERVICES_CONTENT: dict[str, ContentFolder[Any]] = {ledger.NAME: ledger.CONTENT, gacha.NAME: gacha.CONTENT}


@cache
def _bundled(folders: tuple[tuple[str, ContentFolder[Any]], ...]) -> dict[str, bytes]:
    return bundled_blobs(dict(folders))


class Published:
    def __init__(self, redis: Redis, games: Mapping[str, AnyGame]) -> None:
        folders = {name: game.content for name, game in games.items() if game.content is not None}
        self.store = ContentStore(redis, _bundled(tuple((folders | _SERVICES_CONTENT).items())))
        self.stockroom = gacha.Stockroom(games)
        self._sources = StoreSources(redis, self.store)

    async def now(self, read: Callable[[Sources], T]) -> T:
        self._sources.forget()
        return await loading(partial(read, self._sources))
