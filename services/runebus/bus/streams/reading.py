"""Reads aggregates' streams, and folds them."""

import heapq
from collections.abc import AsyncIterator
from typing import Any, Generic, TypeVar

import msgspec
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.budget import GUARD
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.archived import ArchivedStream, Tombstone, read_archived, tombstone_place
from runebus.bus.streams.changes import read_changes
from runebus.errors import RunebusError
from runebus.store.connection import Entry, order_of, read_range
from runebus.store.topology.fast_paths import as_entries
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import StoredRecord, decode_record
from runebus_domain.kernel.decider import Change, Decider, read_change

S = TypeVar("S")

PAGE = 1_000

_RECORD = msgspec.json.Decoder(StoredRecord)
# Not a transaction: when Redis 7.0 is full, it refuses even one that only reads.
WITH_TOMBSTONE = """#!lua flags=no-writes
return {redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3)), redis.call('HGET', KEYS[2], ARGV[1])}
"""


class DamagedStream(RunebusError):
    """A stream that can't be folded. Guessing past the fault would give a wrong state."""

    def __init__(self, stream: str, version: int, cause: object) -> None:
        super().__init__(f"{stream} can't be read at version {version}: {cause}")


class Step(msgspec.Struct, Generic[S], frozen=True):
    """A record, and the state after it."""

    record: StoredRecord
    change: Change
    state: S


def stream_key(stream: str) -> str:
    try:
        return PartitionKeys(partition_of(stream)).stream(stream)
    except ValueError as error:
        raise RunebusError(str(error)) from None


def read_record(stream: str, version: int, entry: Entry) -> StoredRecord:
    """The record that `entry` holds, which must be the stream's `version`."""
    try:
        record = decode_record(entry[1].get(b"json", b""), _RECORD)
    except (ValueError, RecursionError) as error:
        raise DamagedStream(stream, version, error) from None
    if record.version != version or record.stream != stream:
        raise DamagedStream(stream, version, f"found {record.stream} version {record.version} in its place")
    return record


def fold_record(decider: Decider[S], state: S, record: StoredRecord) -> Step[S]:
    try:
        return GUARD.run(record.stream, record.version, "fold", None, _step, decider, state, record)
    except Exception as error:
        raise DamagedStream(record.stream, record.version, error) from error


def _step(decider: Decider[S], state: S, record: StoredRecord) -> Step[S]:
    change = read_change(decider, state, record)
    return Step(record, change, decider.evolve(state, change))


async def read_entries(
    redis: Redis, stream: str, after: int = 0, until: int | None = None
) -> AsyncIterator[Entry]:
    """The stream's entries after version `after`, whether it is live, archived, or moved as they are read."""
    async for page in read_pages(redis, stream, after, until):
        for entry in page:
            yield entry


async def read_pages(
    redis: Redis, stream: str, after: int = 0, until: int | None = None
) -> AsyncIterator[list[Entry]]:
    while until is None or after < until:
        page, tombstone = await _read_page(redis, stream, after, until)
        if tombstone is not None and after < tombstone.version:
            page = (await open_archived(redis, stream, tombstone)).entries[max(after, 0) : until]
        yield page
        if tombstone is not None or len(page) < PAGE:
            return
        after = order_of(page[-1][0])[0]


async def _read_page(
    redis: Redis, stream: str, after: int, until: int | None
) -> tuple[list[Entry], Tombstone | None]:
    first, last = f"{after + 1}-0", "+" if until is None else f"{until}-0"
    try:
        if page := await read_range(redis, stream_key(stream), first, last, PAGE):
            return page, None
        entries, stored = await _with_tombstone(redis, stream, "XRANGE", first, last, "COUNT", PAGE)
    except ResponseError as error:
        if "WRONGTYPE" not in str(error):
            raise
        raise DamagedStream(stream, after + 1, "its key holds another type") from None
    page = as_entries(entries)
    return page, Tombstone.parse(stored) if stored and not page else None


async def _with_tombstone(redis: Redis, stream: str, *command: str | int) -> Any:
    """A read of the stream and its tombstone, at one moment: on its way back from the archive, it could be
    missed in both places."""
    client: Any = redis
    return await client.eval(WITH_TOMBSTONE, 2, stream_key(stream), *tombstone_place(stream), *command)


async def open_archived(redis: Redis, stream: str, tombstone: Tombstone) -> ArchivedStream:
    try:
        return await read_archived(redis, stream, tombstone)
    except UnreadableFile as error:
        raise DamagedStream(stream, 1, error) from None


async def stream_version(redis: Redis, stream: str) -> int:
    """The last version of a live or archived stream, or 0 if there is none."""
    length, stored = await _with_tombstone(redis, stream, "XLEN")
    return int(length) or (Tombstone.parse(stored).version if stored else 0)


class Fold(Generic[S]):
    """A stream's state at `version`. Each record that it takes moves it on, within the time budget.

    A record that can't be read or applied raises `DamagedStream`, which names its version.
    """

    def __init__(self, decider: Decider[S], stream: str, state: S, version: int = 0) -> None:
        self.state = state
        self.version = version
        self._decider = decider
        self._stream = stream

    def take(self, entry: Entry) -> Step[S]:
        step = fold_record(self._decider, self.state, read_record(self._stream, self.version + 1, entry))
        self.state, self.version = step.state, step.record.version
        return step

    async def steps(self, entries: AsyncIterator[Entry]) -> AsyncIterator[Step[S]]:
        async for entry in entries:
            yield self.take(entry)

    async def catch_up(self, redis: Redis, until: int | None = None) -> Step[S] | None:
        """Takes what the store has, more quickly than step by step. Returns the last step, if any."""
        step = None
        async for page in read_pages(redis, self._stream, self.version, until):
            if len(page) > 3:
                # Only a stream's first record tells which game's events follow.
                self.take(page[0])
                self._take_many(page[1:-1])
                page = page[-1:]
            for entry in page:
                step = self.take(entry)
        return step

    def _take_many(self, entries: list[Entry]) -> None:
        try:
            self.state = GUARD.run(self._stream, self.version, "fold", len(entries), self._after, entries)
            self.version += len(entries)
        except Exception:
            # Taken one by one, old formats are upcast and the record at fault is found.
            for entry in entries:
                self.take(entry)

    def _after(self, entries: list[Entry]) -> S:
        decider, state = self._decider, self.state
        if not (changes := read_changes(decider.events_type(state), self._stream, self.version, entries)):
            raise ValueError("the page can't be read in one call")
        for change in GUARD.each(changes):
            state = decider.evolve(state, change)
        return state


def replay(
    redis: Redis, decider: Decider[S], stream: str, until: int | None = None
) -> AsyncIterator[Step[S]]:
    """Each step of a stream, from its first."""
    return Fold(decider, stream, decider.initial).steps(read_entries(redis, stream, until=until))


async def newest_streams(redis: Redis, kind: str) -> AsyncIterator[str]:
    """Every stream of a kind, the most recently begun first."""
    sources = [
        _by_age(redis, PartitionKeys(partition).streams) for partition in await partitions_of(redis, kind)
    ]
    heads = [(head, number) for number, source in enumerate(sources) if (head := await anext(source, None))]
    heapq.heapify(heads)
    while heads:
        (_, stream), number = heapq.heappop(heads)
        yield stream
        if head := await anext(sources[number], None):
            heapq.heappush(heads, (head, number))


async def _by_age(redis: Redis, index: str) -> AsyncIterator[tuple[float, str]]:
    # New streams join at the far end, so ranks counted from the oldest hold still while we page.
    end = await redis.zcard(index)
    while end > 0:
        start = max(end - PAGE, 0)
        page: Any = await redis.zrange(index, start, end - 1, withscores=True)
        for stream, begun in reversed(page):
            yield -begun, stream.decode()
        end = start
