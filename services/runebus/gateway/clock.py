"""The time that clients count down by. Deadlines are in a partition's time, which may not be ours."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.clock import partition_time
from runebus.tasks import cancel_all
from runebus_contracts.ids import Partition
from runebus_contracts.match import KIND

COMPARE_SECONDS = 5

_lead_ms = 0


def now_ms() -> int:
    return _own_ms() + _lead_ms


def _own_ms() -> int:
    return time.time_ns() // 1_000_000


@asynccontextmanager
async def following_the_store(redis: Redis) -> AsyncIterator[None]:
    global _lead_ms
    task = asyncio.create_task(_compare(redis))
    try:
        yield
    finally:
        await cancel_all([task])
        _lead_ms = 0


async def _compare(redis: Redis) -> None:
    global _lead_ms
    while True:
        with suppress(RedisError):
            asked = _own_ms()
            theirs = await partition_time(redis, Partition(KIND, 0))
            # It was read at some moment while we waited, so this is the least difference that there can be.
            _lead_ms = theirs - min(max(theirs, asked), _own_ms())
        await asyncio.sleep(COMPARE_SECONDS)
