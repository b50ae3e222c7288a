"""A worker's aggregates: a bounded cache in front of snapshots and streams."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from msgspec import Struct
from redis.asyncio import Redis

from runebus.bus.functions import LIBRARY, Library
from runebus.bus.streams import DamagedStream, fold_entries, read_entries
from runebus.errors import RunebusError
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.decider import Decider

S = TypeVar("S")


class Aggregate(Struct, Generic[S], frozen=True):
    """`snapshot_version` is that of the newest snapshot that can be used, or 0."""

    state: S
    version: int = 0
    snapshot_version: int = 0


def write_snapshot(decider: Decider[S], aggregate: Aggregate[S]) -> str:
    return f"{aggregate.version} {decider.write_snapshot(aggregate.state).decode()}"


def read_snapshot(decider: Decider[S], snapshot: bytes) -> Aggregate[S] | None:
    """None for a snapshot that can't be used. They are disposable: the stream is folded instead."""
    version, _, state = snapshot.partition(b" ")
    try:
        return Aggregate(decider.read_snapshot(state), int(version), int(version))
    except Exception:
        return None


class Aggregates(Generic[S]):
    def __init__(
        self, redis: Redis, library: Library, keys: PartitionKeys, decider: Decider[S], capacity: int
    ) -> None:
        self._redis = redis
        self._library = library
        self._keys = keys
        self._decider = decider
        self._capacity = capacity
        self._cache: OrderedDict[str, Aggregate[S]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._cache)

    def clear(self) -> None:
        self._cache.clear()

    def keep(self, committed: Mapping[str, Aggregate[S]]) -> None:
        cache = self._cache
        for stream, aggregate in committed.items():
            # Commands to streams that don't exist must not push out those that do.
            if aggregate.version:
                cache[stream] = aggregate
                cache.move_to_end(stream)
        while len(cache) > self._capacity:
            cache.popitem(last=False)

    async def load(self, streams: Iterable[str]) -> dict[str, Aggregate[S] | DamagedStream]:
        found: dict[str, Aggregate[S] | DamagedStream] = {}
        missing: list[str] = []
        for stream in streams:
            if (aggregate := self._cache.get(stream)) is None:
                missing.append(stream)
            else:
                found[stream] = aggregate
        if missing:
            keys = self._keys
            names = [key(stream) for stream in missing for key in (keys.stream, keys.seen, keys.snapshot)]
            surveys = await self._library.call(self._redis, "survey", names)
            for stream, (length, snapshot) in zip(missing, surveys, strict=True):
                try:
                    found[stream] = await self._restore(stream, length, snapshot)
                except DamagedStream as damage:
                    found[stream] = damage
        return found

    async def _restore(self, stream: str, length: int, snapshot: bytes) -> Aggregate[S]:
        if length < 0:
            raise DamagedStream(stream, 1, "one of its keys holds another type")
        start = read_snapshot(self._decider, snapshot) if snapshot else None
        if start is None or not 0 < start.version <= length:
            start = Aggregate(self._decider.initial)
        state, version = start.state, start.version
        if version < length:
            entries = read_entries(self._redis, stream, after=version)
            async for step in fold_entries(self._decider, stream, entries, state, version):
                state, version = step.state, step.record.version
        if version < length:
            raise DamagedStream(stream, version + 1, f"it has {length} entries, which are not its versions")
        return Aggregate(state, version, start.snapshot_version)


async def load_aggregate(redis: Redis, decider: Decider[S], stream: str) -> Aggregate[S]:
    """One aggregate as it is now, from its snapshot and the records after it. Unborn, it has version 0."""
    try:
        partition = partition_of(stream)
    except ValueError as error:
        raise RunebusError(str(error)) from None
    if partition.kind != decider.kind:
        raise RunebusError(f"{stream} is not of the kind {decider.kind}")
    found = (await Aggregates(redis, LIBRARY, PartitionKeys(partition), decider, 0).load([stream]))[stream]
    if isinstance(found, DamagedStream):
        raise found
    return found
