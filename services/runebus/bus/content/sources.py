"""Gives pure decisions what they ask of the store.

A decision can't wait, so asking for something that isn't at hand raises `NotLoaded`. The caller loads it and
decides again. Most commands ask for nothing new, and so cost no round trip.
"""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar, cast

import msgspec
from cachetools import FIFOCache
from msgspec.structs import replace
from redis.asyncio import Redis

from runebus.bus.budget import GUARD
from runebus.bus.content.store import ContentStore
from runebus.bus.partitions import partition_count
from runebus.bus.streams.reading import read_entries, read_record
from runebus.errors import RunebusError
from runebus_contracts.record import Inputs, StoredRecord

C = TypeVar("C")
T = TypeVar("T")

CONTENT_CACHE_SIZE = 64


class NotLoaded(Exception):
    def __init__(self, load: Callable[[], Awaitable[None]]) -> None:
        self.load = load


async def loading(attempt: Callable[[], T]) -> T:
    """Run `attempt`, loading whatever it finds missing. Reading content can run a game's code."""
    return await until_loaded(partial(GUARD.run, "", 0, "content", None, attempt))


async def until_loaded(attempt: Callable[[], T]) -> T:
    """As `loading`, for an attempt that puts its own calls under the guard."""
    while True:
        try:
            return attempt()
        except NotLoaded as missing:
            await missing.load()


def new_secret() -> str:
    return secrets.token_hex(16)


def _decode(blob: bytes, shape: type[Any]) -> Any:
    return msgspec.json.decode(blob, type=shape)


# Content never changes, so all the workers and readers of a process share one decoded copy.
decode_content: Callable[[bytes, Any], Any] = lru_cache(maxsize=CONTENT_CACHE_SIZE)(_decode)


class StoreSources:
    def __init__(self, redis: Redis, content: ContentStore, entropy: Callable[[], str] = new_secret) -> None:
        self._new_entropy = entropy
        self._redis = redis
        self._store = content
        self._content: FIFOCache[tuple[str, type[Any]], Any] = FIFOCache(CONTENT_CACHE_SIZE)
        self._current: dict[str, str] = {}
        self._partitions: int | None = None
        self._history: tuple[str, int, list[StoredRecord]] | None = None
        # What the decision in hand has drawn. Whoever decides sets it to None first.
        self.inputs: Inputs | None = None

    def forget(self) -> None:
        """Drop what the store may have changed. Content by hash can't change."""
        self._current.clear()
        self._partitions = self._history = None

    def entropy(self) -> str:
        inputs = self.inputs or Inputs()
        entropy = inputs.entropy or self._new_entropy()
        self.inputs = replace(inputs, entropy=entropy)
        return entropy

    def current_content(self, name: str) -> str:
        if name not in self._current:
            raise NotLoaded(partial(self._load_current, name))
        inputs = self.inputs or Inputs()
        self.inputs = replace(inputs, content={**(inputs.content or {}), name: self._current[name]})
        return self._current[name]

    def content(self, digest: str, shape: type[C]) -> C:
        try:
            return cast(C, self._content[digest, shape])
        except KeyError:
            raise NotLoaded(partial(self._load_content, digest, shape)) from None

    def partitions(self) -> int:
        if self._partitions is None:
            raise NotLoaded(self._load_partitions)
        if self._partitions > 1:
            self.inputs = replace(self.inputs or Inputs(), partitions=self._partitions)
        return self._partitions

    def history(self, stream: str, version: int) -> Sequence[StoredRecord]:
        if self._history is None or self._history[:2] != (stream, version):
            raise NotLoaded(partial(self._load_history, stream, version))
        return self._history[2]

    async def _load_partitions(self) -> None:
        self._partitions = await partition_count(self._redis)

    async def _load_current(self, name: str) -> None:
        self._current[name] = await self._store.current(name)

    async def _load_content(self, digest: str, shape: type[Any]) -> None:
        try:
            content = decode_content(await self._store.get(digest), shape)
        except msgspec.DecodeError as error:
            raise RunebusError(f"the content {digest} doesn't fit the installed rules: {error}") from None
        self._content[digest, shape] = content

    async def _load_history(self, stream: str, version: int) -> None:
        entries = [entry async for entry in read_entries(self._redis, stream, until=version)]
        records = [read_record(stream, number, entry) for number, entry in enumerate(entries, 1)]
        self._history = (stream, version, records)


class RecordedSources(StoreSources):
    """Answers from `inputs`, as a record kept them, so that a past decision can be made again."""

    def entropy(self) -> str:
        if self.inputs is None or self.inputs.entropy is None:
            raise RunebusError("the decision asks for entropy, and the record has none")
        return self.inputs.entropy

    def current_content(self, name: str) -> str:
        if self.inputs is None or name not in (recorded := self.inputs.content or {}):
            raise RunebusError(f"the decision asks for {name}'s content, and the record names none")
        return recorded[name]

    def partitions(self) -> int:
        return self.inputs.partitions if self.inputs else 1
