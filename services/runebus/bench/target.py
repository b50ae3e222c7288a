"""The deployment under load, and what every workload does to it before and after."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from redis.asyncio import Redis

from runebus.bench.driver import Lane
from runebus.bench.log_senders import LogSenders, log_senders
from runebus.client import BusClient, Refused
from runebus_contracts import match
from runebus_contracts.messages import Command
from runebus_contracts.record import Record

T = TypeVar("T")
U = TypeVar("U")

ACTOR = "operator.bench"
AT_ONCE = 200
# Analysts' figures leave out the seats whose names begin so.
BOT_SEATS = ("bot.bench-0", "bot.bench-1")


@dataclass(frozen=True)
class Target:
    """`gateway` is its URL, and `secret` what it signs tokens with, unless the store holds that."""

    redis: Redis
    client: BusClient
    partitions: int
    gateway: str | None = None
    secret: str | None = None

    def new_stream(self, kind: str, number: int) -> str:
        """Numbers in a row go round the partitions."""
        return f"{kind}.{number % self.partitions}.bench-{secrets.token_hex(5)}"

    async def send(self, stream: str, command: Command | Mapping[str, Any], actor: str = ACTOR) -> Record:
        """Raises `Refused`."""
        record = await self.client.send(stream, command, actor=actor)
        if record.error is not None:
            raise Refused(record.error)
        return record

    def log_senders(self, kind: str) -> AbstractAsyncContextManager[LogSenders]:
        """For a step that ends with a later record than its command's own."""
        return log_senders(self.redis, kind)

    async def open_match(self, number: int, creation: match.CreateMatch) -> str:
        return (await self.send(self.new_stream(match.KIND, number), creation)).stream

    async def abort(self, streams: Iterable[str]) -> None:
        """So that the archive can take them. One that has finished refuses."""
        ending = match.AbortMatch("the benchmark is over")
        await for_each(list(streams), lambda stream: self.client.send(stream, ending, actor=ACTOR))


class Workload(NamedTuple):
    """`step` is what it counts. `lanes` prepares that many lanes, and tidies up after them."""

    step: str
    lanes: Callable[[Target, int], AbstractAsyncContextManager[list[Lane]]]


async def for_each(items: Sequence[T], work: Callable[[T], Awaitable[U]]) -> list[U]:
    """Many at a time, but not so many as to run out of connections."""
    done: list[U] = []
    for start in range(0, len(items), AT_ONCE):
        # All of them end before a failure is raised, so that whoever tidies up knows all that was made.
        for result in await asyncio.gather(
            *map(work, items[start : start + AT_ONCE]), return_exceptions=True
        ):
            if isinstance(result, BaseException):
                raise result
            done.append(result)
    return done
