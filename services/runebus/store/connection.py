"""Connections to the store."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeAlias, TypeVar

import redis.exceptions
import structlog
from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus.store.retries import retry
from runebus.store.topology import open_client, unconfirmed
from runebus.store.topology.address import Address
from runebus.store.topology.fence import Unconfirmed
from runebus.store.topology.replicas import RECALL, is_unknown
from runebus.store.topology.url import split_url

NEEDS_FUNCTIONS = "Runebus needs Redis 7.0 or later, or Valkey, with FUNCTION and FCALL allowed"
T = TypeVar("T")

# A stream entry as redis-py gives it: its id and its fields.
Entry: TypeAlias = tuple[bytes, dict[bytes, bytes]]

# Shorter than redis-py's socket timeout of 5 s, which would otherwise cut a blocking read short.
BLOCK_MS = 2_000
# The store is away for now; trying again may work.
CONNECTION_ERRORS = (redis.exceptions.ConnectionError, redis.exceptions.TimeoutError)


class StoreUnavailable(RunebusError):
    pass


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Redis]:
    """A client that never repeats a write by itself, for a server, a Sentinel group or a cluster."""
    try:
        address = Address.parse(url)
    except ValueError as error:
        raise StoreUnavailable(f"bad Redis URL: {error}") from None
    async with open_client(address) as client:
        try:
            await client.ping()
            await _check_functions(client)
        except redis.exceptions.RedisError as error:
            raise StoreUnavailable(_why_not(url, error)) from None
        yield client


async def _check_functions(client: Redis) -> None:
    # A user who only sends commands may be refused them.
    with suppress(redis.exceptions.NoPermissionError):
        plain: Any = unconfirmed(client)
        await plain.execute_command(*RECALL)


def _why_not(url: str, error: redis.exceptions.RedisError) -> str:
    place = without_secrets(url)
    if is_unknown(error):
        return f"Redis at {place} won't do: {NEEDS_FUNCTIONS} ({error})"
    is_login = isinstance(error, redis.exceptions.AuthenticationError)
    hint = (
        " In a URL's password, % is written %25, and among the options + is %2B and & is %26."
        if is_login
        else ""
    )
    return f"can't reach Redis at {place}: {error}{hint}"


async def retry_read(read: Callable[[], Awaitable[T]], seconds: float) -> T:
    """Repeat a read until the store answers. After a restart, each pooled connection fails once."""
    deadline = time.monotonic() + seconds

    def give_up_if_late(error: Exception) -> None:
        if time.monotonic() >= deadline:
            raise StoreUnavailable(f"can't reach Redis: {error}") from None

    return await retry(read, CONNECTION_ERRORS, give_up_if_late)


async def once_replicated(repeatable: Callable[[], Awaitable[T]]) -> T:
    """For a service that starts while a replica is missing: it waits, as those that are running do."""
    try:
        return await repeatable()
    except Unconfirmed as error:
        structlog.get_logger().warning("waiting for replicas", cause=str(error))
    return await retry(repeatable, (Unconfirmed,))


def without_secrets(url: str) -> str:
    """Nothing of a URL that can't be read is shown, since any part of it may be the password."""
    try:
        Address.parse(url)
    except ValueError:
        return "URL"
    return repr(split_url(url))


def order_of(entry_id: str | bytes) -> tuple[int, int]:
    """An entry id's time in ms and its number, which sort as the entries do."""
    time, _, number = (entry_id if isinstance(entry_id, str) else entry_id.decode()).partition("-")
    return int(time), int(number or 0)


def id_before(entry_id: str | bytes) -> str:
    """The id after which a read begins with `entry_id`."""
    time, number = order_of(entry_id)
    if number or not time:
        return f"{time}-{max(number - 1, 0)}"
    return f"{time - 1}-{2**64 - 1}"


async def read_range(client: Redis, key: str, first: str, last: str, count: int) -> list[Entry]:
    entries: Any = await client.xrange(key, first, last, count)
    return list(entries)


async def read_after(client: Redis, key: str, position: str | bytes, count: int) -> list[Entry]:
    """The entries after `position`, waiting a while if there are none."""
    answer: Any = await client.xread({key: position}, count=count, block=BLOCK_MS)
    return list(answer[0][1]) if answer else []


async def scan_entries(
    client: Redis, key: str, first: str = "-", last: str = "+", page: int = 1_000
) -> AsyncIterator[Entry]:
    while True:
        entries = await read_range(client, key, first, last, page)
        for entry in entries:
            yield entry
        if len(entries) < page:
            return
        first = f"({entries[-1][0].decode()}"
