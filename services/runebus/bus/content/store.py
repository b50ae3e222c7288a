"""Content in the store: each blob once, under its hash, a pointer to what is current, and its history."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import msgspec
from msgspec import Struct
from redis.asyncio import Redis
from redis.exceptions import WatchError

from runebus.errors import RunebusError
from runebus.store.connection import CONNECTION_ERRORS, StoreUnavailable, scan_entries
from runebus_contracts import keys
from runebus_domain.kernel.content import content_hash

ATTEMPTS = 10

# Each batch that pins bundled content would otherwise hash the same blob again.
_hash_of = lru_cache(maxsize=16)(content_hash)


class Revision(Struct, frozen=True, kw_only=True):
    """One change of what is current. `content` and `files` are hashes, or None for what is bundled."""

    action: Literal["publish", "rollback"]
    content: str | None
    # The files as they were written, comments and all, so that they can be exported and edited again.
    files: str | None
    # How many publishes are in force after it, each on top of the one before.
    depth: int
    by: str
    why: str
    # The operator's action that made it, so that a repeat of that action makes no second one.
    cause: str = ""
    # These two come from its place in the history: a count from 1, and ms since 1970.
    number: int = 0
    at: int = 0


def in_force(history: Sequence[Revision]) -> list[Revision]:
    """The publishes that haven't been rolled back, oldest first."""
    stack: list[Revision] = []
    for revision in history:
        stack = [*stack, revision] if revision.action == "publish" else stack[: revision.depth]
    return stack


class ContentStore:
    """`bundled` has the blob to use for each name under which nothing has been published."""

    def __init__(self, redis: Redis, bundled: Mapping[str, bytes] | None = None) -> None:
        self._redis = redis
        self._bundled = {} if bundled is None else bundled
        self._pinned: dict[str, bytes] = {}

    async def put(self, blob: bytes) -> str:
        digest = _hash_of(blob)
        if not await self._redis.exists(keys.content(digest)):
            await self._redis.set(keys.content(digest), blob)
        return digest

    async def get(self, digest: str) -> bytes:
        # MGET answers nil where GET would raise on a key of another type.
        found: Any = await self._redis.mget(keys.content(digest))
        blob: bytes | None = found[0]
        if blob is None and digest in self._pinned:
            # A failover has taken back the write of `current`.
            await self.put(blob := self._pinned[digest])
        if blob is None:
            raise RunebusError(f"the content {digest} is not in the store")
        if _hash_of(blob) != digest:
            raise RunebusError(f"the content {digest} has been altered in the store")
        return blob

    async def current(self, name: str) -> str:
        """The hash for a new match to pin. Its blob is in the store by the time this returns."""
        if (published := await self.published(name)) is not None:
            return published
        if name not in self._bundled:
            raise RunebusError(f"there is no content for {name}")
        digest = await self.put(self._bundled[name])
        self._pinned[digest] = self._bundled[name]
        return digest

    async def published(self, name: str) -> str | None:
        digest: Any = await self._redis.hget(keys.CURRENT_CONTENT, name)
        return None if digest is None else str(digest.decode())

    async def history(self, name: str) -> list[Revision]:
        revisions: list[Revision] = []
        async for entry_id, fields in scan_entries(self._redis, keys.content_history(name)):
            try:
                revision = msgspec.json.decode(fields.get(b"json", b""), type=Revision)
            except msgspec.DecodeError as error:
                raise RunebusError(f"the history of {name}'s content is damaged: {error}") from None
            at = int(entry_id.partition(b"-")[0])
            revisions.append(msgspec.structs.replace(revision, number=len(revisions) + 1, at=at))
        return revisions

    async def revise(
        self, name: str, propose: Callable[[list[Revision]], Awaitable[Revision | None]]
    ) -> Revision | None:
        """`propose` gets the history, checks its change and stores its blobs. If any name's content changes
        meanwhile it is asked again, so that nothing is made current on the strength of a stale check."""
        for _ in range(ATTEMPTS):
            async with self._redis.pipeline() as transaction:
                await transaction.watch(keys.CURRENT_CONTENT, keys.content_history(name))
                history = await self.history(name)
                if (revision := await propose(history)) is None:
                    return None
                transaction.multi()  # type: ignore[no-untyped-call]
                transaction.xadd(keys.content_history(name), {"json": msgspec.json.encode(revision)})
                if revision.content is None:
                    transaction.hdel(keys.CURRENT_CONTENT, name)
                else:
                    transaction.hset(keys.CURRENT_CONTENT, name, revision.content)
                try:
                    await transaction.execute()
                except WatchError as error:
                    # redis-py says this of a lost connection too, when the change may have been made.
                    if isinstance(error.__context__, CONNECTION_ERRORS):
                        raise StoreUnavailable(
                            "the connection was lost; `runebus content history` shows if the change was made"
                        ) from None
                    continue
            return (await self.history(name))[len(history)]
        raise RunebusError("others keep changing the content; nothing was changed, so try again")
