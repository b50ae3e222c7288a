"""A worker's aggregates: a bounded cache in front of snapshots and streams."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from msgspec import Struct
from redis.asyncio import Redis

from runebus.bus.budget import GUARD
from runebus.bus.cursor import CommitConflict
from runebus.bus.functions import Library
from runebus.bus.streams.archived import Tombstone
from runebus.bus.streams.folding import Fold
from runebus.bus.streams.reading import DamagedStream, open_archived
from runebus.bus.worker.unarchiving import ArchiveAway, unarchive
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.decider import Decider

S = TypeVar("S")


class LoadedAggregate(Struct, Generic[S], frozen=True, gc=False):
    """`snapshot_version` is that of the newest snapshot that can be used, or 0."""

    state: S
    version: int = 0
    snapshot_version: int = 0


def write_snapshot(decider: Decider[S], aggregate: LoadedAggregate[S], stream: str = "") -> str:
    state = GUARD.run(stream, aggregate.version, "snapshot", None, decider.write_snapshot, aggregate.state)
    return f"{aggregate.version} {state.decode()}"


def read_snapshot(decider: Decider[S], snapshot: bytes, stream: str = "") -> LoadedAggregate[S] | None:
    """None for a snapshot that can't be used. They are disposable: the stream is folded instead."""
    version, _, state = snapshot.partition(b" ")
    try:
        loaded = GUARD.run(stream, int(version), "load", None, decider.read_snapshot, state)
        return LoadedAggregate(loaded, int(version), int(version))
    except Exception:
        return None


class AggregateCache(Generic[S]):
    def __init__(
        self, redis: Redis, library: Library, keys: PartitionKeys, decider: Decider[S], capacity: int
    ) -> None:
        self._redis = redis
        self._library = library
        self._keys = keys
        self._decider = decider
        self._has_ended = decider.lifetime.has_ended
        self._capacity = capacity
        # Every move reads and writes this, and cachetools's LRUCache takes four times as long to do so.
        self._cache: OrderedDict[str, LoadedAggregate[S]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._cache)

    def uncached(self, streams: Iterable[str]) -> list[str]:
        return [stream for stream in streams if stream not in self._cache]

    def clear(self) -> None:
        self._cache.clear()

    def keep(self, committed: Mapping[str, LoadedAggregate[S]]) -> None:
        cache = self._cache
        for stream, aggregate in committed.items():
            # Commands to streams that don't exist must not push out those that do.
            if not aggregate.version:
                continue
            # One that has ended may be archived at any time, and only loading it again would tell.
            if self._has_ended is not None and self._has_ended(aggregate.state):
                cache.pop(stream, None)
            else:
                cache[stream] = aggregate
                cache.move_to_end(stream)
        while len(cache) > self._capacity:
            cache.popitem(last=False)

    async def load(self, streams: Iterable[str]) -> dict[str, LoadedAggregate[S] | DamagedStream]:
        """For deciding: an archived stream is brought back first, with the outcomes that its retries need."""
        found: dict[str, LoadedAggregate[S] | DamagedStream] = {}
        missing: list[str] = []
        for stream in streams:
            if (aggregate := self._cache.get(stream)) is None:
                missing.append(stream)
            else:
                found[stream] = aggregate
        if not missing:
            return found
        headers = await self._read_headers(missing)
        if archived := {stream: tombstone for stream, (_, _, tombstone) in headers.items() if tombstone}:
            bring_back = partial(unarchive, self._redis, self._keys, self._decider.lifetime)
            failures = await asyncio.gather(*map(bring_back, archived, archived.values()))
            found |= {stream: damage for stream, damage in zip(archived, failures, strict=True) if damage}
            headers |= await self._read_headers(list(archived))
        for stream, (length, snapshot, tombstone) in headers.items():
            if stream in found:
                continue
            try:
                if tombstone:
                    # A failover may have lost its return.
                    raise ArchiveAway(stream, 1, "it can't be brought back from the archive")
                found[stream] = await self._restore(stream, length, snapshot)
            except DamagedStream as damage:
                # A failover between the two reads can take records away, which is no damage.
                if not tombstone and (await self._read_headers([stream]))[stream][0] < length:
                    raise CommitConflict(f"{stream} lost records while it was loaded") from None
                found[stream] = damage
        return found

    async def read(self, stream: str, header: Any) -> LoadedAggregate[S]:
        """For readers: an archived stream stays where it is."""
        length, snapshot, tombstone = header
        if not tombstone:
            return await self._restore(stream, length, snapshot)
        archived = await open_archived(self._redis, stream, Tombstone.parse(tombstone))
        start = self._start(stream, len(archived.entries), archived.snapshot)
        fold = Fold(self._decider, stream, start.state, start.version)
        fold.take_page(archived.entries[start.version :])
        return LoadedAggregate(fold.state, fold.version, start.snapshot_version)

    async def drop_archived(self, streams: Sequence[str]) -> bool:
        """Forget those of `streams` that have gone to the archive, and say if any has."""
        headers = await self._read_headers(streams)
        archived = [stream for stream, (_, _, tombstone) in headers.items() if tombstone]
        for stream in archived:
            self._cache.pop(stream, None)
        return bool(archived)

    async def _read_headers(self, streams: Sequence[str]) -> dict[str, Any]:
        headers = await read_headers(self._redis, self._library, self._keys, streams)
        return dict(zip(streams, headers, strict=True))

    def _start(self, stream: str, length: int, snapshot: bytes) -> LoadedAggregate[S]:
        start = read_snapshot(self._decider, snapshot, stream) if snapshot else None
        return start if start and 0 < start.version <= length else LoadedAggregate(self._decider.initial)

    async def _restore(self, stream: str, length: int, snapshot: bytes) -> LoadedAggregate[S]:
        if length < 0:
            raise DamagedStream(stream, 1, "one of its keys holds another type")
        start = self._start(stream, length, snapshot)
        fold = Fold(self._decider, stream, start.state, start.version)
        if fold.version < length:
            await fold.catch_up(self._redis)
        if fold.version < length:
            cause = f"it has {length} entries, which are not its versions"
            raise DamagedStream(stream, fold.version + 1, cause)
        return LoadedAggregate(fold.state, fold.version, start.snapshot_version)


async def read_headers(
    redis: Redis, library: Library, keys: PartitionKeys, streams: Sequence[str]
) -> Sequence[Any]:
    """For each stream, its length, its snapshot and its tombstone."""
    names = [key(stream) for stream in streams for key in (keys.stream, keys.seen, keys.snapshot)]
    headers: Sequence[Any] = await library.call(redis, "read_headers", [ArchiveKeys(keys).tombstones, *names])
    return headers
