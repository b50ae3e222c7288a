"""The state of a running system, read from its store in a time that doesn't grow with its history."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct
from redis.asyncio import Redis

from runebus.bus.connection import Entry, read_range
from runebus.bus.partitions import partition_count, partitions_of
from runebus.bus.present import store_time
from runebus.bus.registry import Post, registered_posts
from runebus.bus.topology import unconfirmed
from runebus.operations.dead_letters import dead_letters
from runebus.operations.server import Server, describe_primaries, fullest
from runebus_contracts.envelope import salvage_address
from runebus_contracts.keys import PartitionKeys

MAX_BACKLOG_COUNTED = 1_000
MAX_STUCK_LISTED = 100
MAX_LETTERS_READ = 1_000
STUCK_SECONDS = 60


class Lag(Struct, frozen=True):
    """`backlog` is counted up to a limit. `seconds` is the age of the oldest unread entry."""

    duty: str
    partition: str
    owner: str | None
    backlog: int
    seconds: float


class Stuck(Struct, frozen=True):
    """`trace` is what to give to `runebus trace`."""

    trace: str
    cause: str


class Status(Struct, frozen=True):
    """`server` is the fullest of the `primaries`."""

    server: Server
    partitions: int
    duties: list[Lag]
    dead_letters: dict[str, int]
    stuck: list[Stuck]
    warnings: list[str]
    primaries: list[Server]

    @property
    def needs_attention(self) -> bool:
        return bool(self.stuck or self.warnings or self.dead_letters)


async def read_status(
    redis: Redis, stuck_seconds: float = STUCK_SECONDS, expected: Sequence[Post] = ()
) -> Status:
    """Covers every duty that has run on the store, and those that are `expected` to."""
    servers, warnings = await describe_primaries(redis)
    # It must answer most of all when a replica is missing.
    redis = unconfirmed(redis)
    now = await store_time(redis)
    posts = sorted({*await registered_posts(redis), *expected}, key=lambda post: (post.duty, post.number))
    duties, stuck = [], []
    for post in posts:
        lag, oldest = await _lag(redis, post, now)
        duties.append(lag)
        if oldest is not None and lag.seconds >= stuck_seconds:
            waiting = f"has waited {lag.seconds:,.0f} s for {lag.duty} on {lag.partition}"
            stuck.append(Stuck(_trace_id(oldest), waiting + ("" if lag.owner else ", which nobody serves")))

    letters = {}
    for kind in sorted({post.kind for post in posts}):
        for partition in await partitions_of(redis, kind):
            keys = PartitionKeys(partition)
            if count := await redis.xlen(keys.dead_letters):
                letters[str(partition)] = count
            # An alarm at 0 means "at once", and tells nothing of how long it has waited.
            late: Any = await redis.zrangebyscore(
                keys.alarms, 1, now - stuck_seconds * 1000, 0, MAX_STUCK_LISTED
            )
            stuck += [Stuck(stream.decode(), "its alarm is overdue") for stream in late]
    if letters:
        stuck += await _stuck_in_dead_letters(redis)
    count = await partition_count(redis)
    return Status(fullest(servers), count, duties, letters, stuck[:MAX_STUCK_LISTED], warnings, servers)


async def _lag(redis: Redis, post: Post, now: int) -> tuple[Lag, Entry | None]:
    owner: Any = await redis.get(PartitionKeys(post.partition).lease(post.duty))
    cursor: Any = await redis.hget(post.position, "cursor")
    unread = await read_range(redis, post.source, f"({(cursor or b'0-0').decode()}", "+", MAX_BACKLOG_COUNTED)
    seconds = max(now - int(unread[0][0].partition(b"-")[0]), 0) / 1000 if unread else 0.0
    lag = Lag(post.duty, str(post.partition), owner and owner.decode(), len(unread), seconds)
    return lag, unread[0] if unread else None


class _Correlated(Struct):
    correlation: str


def _trace_id(entry: Entry) -> str:
    raw = entry[1].get(b"json", b"")
    try:
        return msgspec.json.decode(raw, type=_Correlated).correlation[:200]
    except (ValueError, RecursionError):
        return salvage_address(raw).id or entry[0].decode()


async def _stuck_in_dead_letters(redis: Redis) -> list[Stuck]:
    stuck, read = [], 0
    async for letter in dead_letters(redis):
        if letter.is_saga_step:
            trace = letter.message.get("correlation") or letter.stream
            stuck.append(Stuck(trace, f"its next step is the dead letter {letter.name}"))
        if (read := read + 1) == MAX_LETTERS_READ:
            break
    return stuck
