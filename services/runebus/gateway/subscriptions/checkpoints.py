"""States of matches that were lately folded, from which any reader's next fold starts."""

import asyncio
from typing import Any, NamedTuple

from cachetools import LRUCache
from redis.asyncio import Redis

from runebus.bus.streams.folding import Fold
from runebus.bus.streams.reading import read_pages
from runebus.bus.worker.cache import read_snapshot
from runebus.store.connection import Entry
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.decider import Decider

EVERY = 50
MOST_KEPT = 4_000
MOST_OF_ONE = 100


class _Checkpoint(NamedTuple):
    """`record` is the stored one that led to it, or None for the store's own snapshot."""

    version: int
    state: Any
    record: bytes | None = None


class Checkpoints:
    """Of each stream it keeps every 50th state that was passed, and the newest.

    One is used only if the store still has its very record, so a rollback can't leave a wrong one in use.
    """

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._kept: LRUCache[str, list[_Checkpoint]] = LRUCache(MOST_KEPT, len)

    async def fold(self, decider: Decider[Any], stream: str, until: int | None = None) -> Fold[Any]:
        """At version `until`, or as far as the stream goes."""
        start = await self._nearest(decider, stream, until)
        if start is not None and (fold := await self._fold_from(start, decider, stream, until)) is not None:
            return fold
        if start is not None:
            self._kept.pop(stream, None)
        fold = Fold(decider, stream, decider.initial)
        async for page in read_pages(self._redis, stream, 0, until):
            await self._take(stream, fold, page)
        return fold

    def keep(self, stream: str, fold: Fold[Any], entry: Entry) -> None:
        """`entry` is the last that the fold has taken."""
        kept = {each.version: each for each in self._kept.get(stream, ())}
        kept[fold.version] = _Checkpoint(fold.version, fold.state, entry[1][b"json"])
        newest = max(kept)
        wanted = [each for version, each in kept.items() if version % EVERY == 0 or version == newest]
        self._kept[stream] = wanted[-MOST_OF_ONE:]

    async def _nearest(self, decider: Decider[Any], stream: str, until: int | None) -> _Checkpoint | None:
        kept = [each for each in self._kept.get(stream, ()) if until is None or each.version <= until]
        nearest = max(kept, key=lambda each: each.version, default=None)
        version = 0 if nearest is None else nearest.version
        if (nearest is not None) if until is None else (until - version <= EVERY):
            return nearest
        # MGET answers nil where GET would raise on a key of another type.
        found: Any = await self._redis.mget(PartitionKeys(partition_of(stream)).snapshot(stream))
        stored = read_snapshot(decider, found[0], stream) if found[0] else None
        if stored is not None and version < stored.version and (until is None or stored.version <= until):
            return _Checkpoint(stored.version, stored.state)
        return nearest

    async def _fold_from(
        self, start: _Checkpoint, decider: Decider[Any], stream: str, until: int | None
    ) -> Fold[Any] | None:
        """None if the store doesn't have the checkpoint's record."""
        fold = None
        async for page in read_pages(self._redis, stream, start.version - 1, until):
            if fold is None:
                if not page or page[0][0] != b"%d-0" % start.version:
                    return None
                if (record := page[0][1].get(b"json")) is None or start.record not in (None, record):
                    return None
                fold = Fold(decider, stream, start.state, start.version)
                if start.record is None:
                    self.keep(stream, fold, page[0])
                page = page[1:]
            await self._take(stream, fold, page)
        return fold

    async def _take(self, stream: str, fold: Fold[Any], page: list[Entry]) -> None:
        while page:
            count = EVERY - fold.version % EVERY
            piece, page = page[:count], page[count:]
            fold.take_page(piece)
            self.keep(stream, fold, piece[-1])
            if page:
                await asyncio.sleep(0)
