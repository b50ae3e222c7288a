"""Shortcuts through redis-py's three hottest spots. Its replies and its errors stay the same."""

import asyncio
from contextlib import nullcontext
from functools import cache
from typing import Any, TypeVar

import hiredis
from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.connection import AbstractConnection

from runebus.store.topology.failover import following_failovers

R = TypeVar("R", bound=Redis)

# Those that each move takes. Their arguments are only texts, bytes and whole numbers.
_HOT_COMMANDS = frozenset(["FCALL", "EVAL", "XREAD", "XRANGE"])
# A transport takes this much without making its writer wait.
NEVER_WAITS_BYTES = 16 * 1024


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
            if args[0] in _HOT_COMMANDS:
                return [hiredis.pack_command(args)]
            return super().pack_command(*args)

        async def send_packed_command(self, command: Any, check_health: bool = True) -> None:
            """redis-py times a write by `wait_for`, which in Python 3.11 takes a task and three turns of the
            loop, and can swallow a cancellation, such as Ctrl-C's."""
            if not self.is_connected:
                await self.connect_check_health(check_health=False)
            seconds, self.socket_timeout = self.socket_timeout, None
            is_short = type(command) is list and sum(map(len, command)) < NEVER_WAITS_BYTES
            # A health check waits for its answer in here.
            never_waits = is_short and not self.health_check_interval
            try:
                async with nullcontext() if never_waits else asyncio.timeout(seconds):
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
