"""Shortcuts through redis-py's three hottest spots. Its replies and its errors stay the same."""

import asyncio
from functools import cache
from typing import Any, TypeVar

import hiredis
from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.connection import AbstractConnection

from runebus.store.topology.failover import following_failovers

R = TypeVar("R", bound=Redis)

# From this many arguments it pays to pack them in one call. A full commit takes a quarter of the time.
MANY_ARGUMENTS = 32


def with_fast_paths(client: R) -> R:
    """For a client that hasn't connected yet."""
    client.set_response_callback("XRANGE", as_entries)
    client.set_response_callback("XREAD", _streams)
    if (pool := getattr(client, "connection_pool", None)) is not None:
        fast: Any = _fast(pool.connection_class)
        pool.connection_class = following_failovers(fast)
    return client


@cache
def _fast(plain: type[AbstractConnection]) -> type[AbstractConnection]:
    class FastConnection(plain):  # type: ignore[misc, valid-type]
        socket_timeout: float | None

        def pack_command(self, *args: Any) -> Any:
            """A commit names hundreds of keys, and redis-py would look at each three times in Python."""
            if len(args) >= MANY_ARGUMENTS and args[0] in ("FCALL", "EVAL"):
                return [hiredis.pack_command(args)]
            return super().pack_command(*args)

        async def send_packed_command(self, command: Any, check_health: bool = True) -> None:
            """redis-py times a write by `wait_for`, which in Python 3.11 takes a task and three turns of the
            loop, and can swallow a cancellation, such as Ctrl-C's."""
            if not self.is_connected:
                await self.connect_check_health(check_health=False)
            seconds, self.socket_timeout = self.socket_timeout, None
            try:
                async with asyncio.timeout(seconds):
                    await super().send_packed_command(command, check_health)
            except TimeoutError:
                raise exceptions.TimeoutError("Timeout writing to socket") from None
            finally:
                self.socket_timeout = seconds

    return FastConnection


def as_entries(response: Any, **kwargs: Any) -> list[tuple[bytes, dict[bytes, bytes]]]:
    # A log's entry has three fields, and a command or a stream's entry has one. Spelling those two cases out
    # takes about 60% of the time of redis-py's parser, and 40% of that of the general case here.
    return [
        (entry, {words[0]: words[1], words[2]: words[3], words[4]: words[5]})
        if len(words) == 6
        else (
            entry,
            {words[0]: words[1]} if len(words) == 2 else dict(zip(words[::2], words[1::2], strict=True)),
        )
        for entry, words in response or ()
    ]


def _streams(response: Any, **kwargs: Any) -> list[list[Any]]:
    streams = response.items() if isinstance(response, dict) else response or ()
    return [[key, as_entries(entries)] for key, entries in streams]
