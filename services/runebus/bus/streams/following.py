"""Follows a Redis stream as it grows, through lost connections, with no gap and no repeat.

`follow` keeps the position and reconnects. A source only says where the entries after a position are found.
Workers and observers are given their batches by `bus/subscriber.py`, because their position is in the store.
"""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import TypeAlias

from redis.asyncio import Redis

from runebus.bus.streams.log import read_log_pages
from runebus.bus.streams.reading import PAGE, read_pages, stream_key
from runebus.store.connection import CONNECTION_ERRORS, Entry, order_of, read_after
from runebus.store.retries import Errors, back_off
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

# Gives the pages after an entry's id. An empty page says that the store answered, and had nothing new.
PageSource: TypeAlias = Callable[[str], AsyncIterator[list[Entry]]]


async def follow(
    source: PageSource,
    after: str = "0-0",
    errors: Errors = CONNECTION_ERRORS,
    on_error: Callable[[Exception], None] | None = None,
) -> AsyncIterator[list[Entry]]:
    """Each page of `source`. When that ends or raises one of `errors`, it is opened again where it was."""
    failures = 0
    while True:
        try:
            async for page in source(after):
                failures = 0
                if page:
                    after = page[-1][0].decode()
                yield page
        except errors as error:
            if on_error is not None:
                on_error(error)
            await back_off(failures := failures + 1)


async def new_pages(redis: Redis, key: str, after: str) -> AsyncIterator[list[Entry]]:
    """The source for any key. It gives only what is in Redis, and never ends."""
    while True:
        if page := await read_after(redis, key, after, PAGE):
            after = page[-1][0].decode()
        yield page


async def follow_stream(redis: Redis, stream: str, after: int = 0) -> AsyncIterator[Entry]:
    """An aggregate's entries after version `after`, whether it is live or archived, then each new one."""
    async for page in follow(partial(_stream_pages, redis, stream), f"{max(after, 0)}-0"):
        for entry in page:
            yield entry


async def follow_log(redis: Redis, partition: Partition, after: str) -> AsyncIterator[Entry]:
    """A log's entries after the id `after`, from the archive or from Redis, then each new one."""
    async for page in follow(partial(_log_pages, redis, partition), after):
        for entry in page:
            yield entry


async def _stream_pages(redis: Redis, stream: str, after: str) -> AsyncIterator[list[Entry]]:
    async for page in read_pages(redis, stream, order_of(after)[0]):
        if page:
            after = page[-1][0].decode()
        yield page
    async for page in new_pages(redis, stream_key(stream), after):
        # After a silence, the rest may be in the archive.
        if not page:
            return
        yield page


async def _log_pages(redis: Redis, partition: Partition, after: str) -> AsyncIterator[list[Entry]]:
    async for page in read_log_pages(redis, partition, after):
        after = page[-1][0].decode()
        yield page
    # This read only waits. Its entry may not be the next, if those before it have just been archived.
    await read_after(redis, PartitionKeys(partition).log, after, 1)
    yield []
