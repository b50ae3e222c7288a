"""What waits for one webhook, and its log of failures. outbox.lua has the keys and every write.

A message that finds no room isn't lost. Its time is noted as a gap, and it is read from the log again later.
"""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from runebus.extension import Store
from runebus.features.webhooks.endpoints import ENDPOINTS, PREFIX, Endpoint, all_endpoints
from runebus_contracts.ids import Partition

MAX_MESSAGES = 100_000
MAX_BYTES = 64 * 2**20
MAX_FAILURES_LOGGED = 1_000
GIVE_UP_SECONDS = 3 * 24 * 60 * 60
PAGE = 500

NEWS = PREFIX + "news"

_SCRIPT = files(__package__).joinpath("outbox.lua").read_text()


class Message(NamedTuple):
    id: str
    at: int
    body: bytes


class Due(NamedTuple):
    """`failures` counts those of this message."""

    id: str
    body: bytes
    failures: int


class Gap(NamedTuple):
    partition: Partition
    start: int
    end: int
    stored: bytes


class WebhookFailure(Struct, frozen=True, omit_defaults=True):
    """One attempt that failed. `status` is what has become of its message since."""

    at: int
    message: str
    type: str
    stream: str
    attempt: int
    cause: str
    status: Literal["waiting", "given_up", "delivered"] | None = None


class Attempt(NamedTuple):
    message: str
    failure: WebhookFailure | None = None
    retry_ms: int = 0


class WebhookStatus(Struct, frozen=True):
    """`failures` counts the receiver's latest in a row. From `behind_since`, events wait in the logs."""

    id: str
    url: str
    events: tuple[str, ...]
    added_at: int
    by: str
    delivered: int
    delivered_at: int | None
    waiting: int
    given_up: int
    failures: int
    paused_until: int | None
    is_full: bool
    behind_since: int | None


class Outbox:
    def __init__(self, store: Store, id: str) -> None:
        self._redis: Any = store.redis
        self._id = id
        self._keys = [
            f"{PREFIX}{id}:{name}" for name in ("bodies", "due", "given_up", "tries", "gaps", "state", "log")
        ]
        self._bodies, self._due, self._given_up, self._tries, self._gaps, self._state, self._log = self._keys

    async def add(
        self, partition: Partition, messages: Sequence[Message], *, past_limit: bool = False
    ) -> int:
        """Returns how many found no room."""
        limits = (2**53, 2**53) if past_limit else (MAX_MESSAGES, MAX_BYTES)
        left_out = 0
        for start in range(0, len(messages), PAGE):
            words = (word for message in messages[start : start + PAGE] for word in message)
            left_out += await self._run("add", str(partition), *limits, *words)
        return left_out

    async def room(self) -> tuple[int, int]:
        """In messages and in bytes."""
        size = int(await self._redis.hget(self._state, "bytes") or 0)
        return MAX_MESSAGES - await self._redis.hlen(self._bodies), MAX_BYTES - size

    async def next_due(self, now: int, most: int) -> tuple[list[Due], int | None]:
        """Those that are due, or else the time at which one will be."""
        first = await self._redis.zrange(self._due, 0, most - 1, withscores=True)
        if not (ids := [id for id, at in first if at <= now]):
            return [], int(first[0][1]) if first else None
        pipeline = self._redis.pipeline(transaction=False)
        found = zip(
            ids, *await pipeline.hmget(self._bodies, ids).hmget(self._tries, ids).execute(), strict=True
        )
        return [
            Due(id.decode(), body, int((tries or b"0").split()[0])) for id, body, tries in found if body
        ], now

    async def settle(self, attempts: Sequence[Attempt], pause_ms: int) -> None:
        words = (
            word
            for id, failure, retry_ms in attempts
            for word in (id, retry_ms, msgspec.json.encode(failure) if failure else "")
        )
        await self._run("settle", pause_ms, GIVE_UP_SECONDS * 1000, MAX_FAILURES_LOGGED, *words)

    async def has(self, message: str) -> bool:
        return bool(await self._redis.hexists(self._bodies, message))

    async def count_failed(self) -> int:
        return int(await self._redis.hlen(self._tries))

    async def retry(self, message: str | None = None) -> None:
        """By default, every message that has failed."""
        ids = (
            [message] if message else [id async for id, _ in self._redis.hscan_iter(self._tries, count=PAGE)]
        )
        for start in range(0, max(len(ids), 1), PAGE):
            await self._run("retry", *ids[start : start + PAGE])

    async def gaps(self) -> list[Gap]:
        """The oldest first."""
        found = []
        for name, stored in (await self._redis.hgetall(self._gaps)).items():
            (kind, number), (start, end, _) = name.decode().split("."), map(int, stored.split())
            found.append(Gap(Partition(kind, int(number)), start, end, stored))
        return sorted(found, key=lambda gap: gap.start)

    async def open_gaps(self, partitions: Sequence[Partition], start: int, end: int) -> None:
        await self._run("open_gaps", start, end, *map(str, partitions))

    async def narrow_gap(self, gap: Gap, start: int | None) -> None:
        """With None, all of it is here."""
        await self._run("narrow_gap", str(gap.partition), gap.stored, "" if start is None else start)

    async def remove(self) -> None:
        """The webhook itself too."""
        await self._run("remove")

    async def state(self) -> dict[str, int]:
        return {name.decode(): int(value) for name, value in (await self._redis.hgetall(self._state)).items()}

    async def status(self, endpoint: Endpoint) -> WebhookStatus:
        state, gaps = await self.state(), await self.gaps()
        return WebhookStatus(
            id=endpoint.id,
            url=endpoint.url,
            events=endpoint.events,
            added_at=endpoint.since,
            by=endpoint.by,
            delivered=state.get("delivered", 0),
            delivered_at=state.get("delivered_at"),
            waiting=await self._redis.zcard(self._due),
            given_up=await self._redis.scard(self._given_up),
            failures=state.get("failures", 0),
            paused_until=state.get("paused_until"),
            is_full=min(await self.room()) <= 0,
            behind_since=gaps[0].start if gaps else None,
        )

    async def failures(self, offset: int, limit: int) -> list[WebhookFailure]:
        """The newest first."""
        stored = await self._redis.lrange(self._log, offset, offset + limit - 1)
        if not (logged := [msgspec.json.decode(each, type=WebhookFailure) for each in stored]):
            return []
        ids = [each.message for each in logged]
        due, given_up = (
            await self._redis.zmscore(self._due, ids),
            await self._redis.smismember(self._given_up, ids),
        )
        return [
            msgspec.structs.replace(
                each, status="given_up" if is_out else "delivered" if at is None else "waiting"
            )
            for each, at, is_out in zip(logged, due, given_up, strict=True)
        ]

    async def _run(self, operation: str, *arguments: str | bytes | int) -> int:
        keys = (ENDPOINTS, NEWS, *self._keys)
        return int(await self._redis.eval(_SCRIPT, len(keys), *keys, self._id, operation, *arguments))


async def all_statuses(store: Store) -> list[WebhookStatus]:
    return [await Outbox(store, each.id).status(each) for each in await all_endpoints(store)]
