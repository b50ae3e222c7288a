"""Reads aggregates' streams, whether they are in Redis or in the archive."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.archived import ArchivedStream, Tombstone, read_archived, tombstone_place
from runebus.errors import RunebusError
from runebus.store.connection import Entry, order_of, read_range
from runebus.store.topology.fast_paths import as_entries
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import StoredRecord, decode_record
from runebus_domain.kernel.versions import RulesNotInstalled

PAGE = 1_000
# A long read lets the process's other work go on this often.
ENTRIES_BETWEEN_PAUSES = 100

_RECORD = msgspec.json.Decoder(StoredRecord)
# Not a transaction: when Redis 7.0 is full, it refuses even one that only reads.
WITH_TOMBSTONE = """#!lua flags=no-writes
return {redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3)), redis.call('HGET', KEYS[2], ARGV[1])}
"""


class DamagedStream(RunebusError):
    """A stream that can't be folded. Guessing past the fault would give a wrong state."""

    def __init__(self, stream: str, version: int, cause: object) -> None:
        super().__init__(f"{stream} can't be read at version {version}: {cause}")


class NewerStream(DamagedStream, RulesNotInstalled):
    """A stream that this process lacks the rules for. A newer one may have them."""

    def __init__(self, stream: str, version: int, missing: RulesNotInstalled) -> None:
        super().__init__(stream, version, missing)
        self.stream = stream
        self.may_be_damage = missing.may_be_damage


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


async def read_entries(
    redis: Redis, stream: str, after: int = 0, until: int | None = None
) -> AsyncIterator[Entry]:
    """The stream's entries after version `after`, whether it is live, archived, or moved as they are read."""
    async for page in read_pages(redis, stream, after, until):
        for number, entry in enumerate(page, 1):
            yield entry
            if number % ENTRIES_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)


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
