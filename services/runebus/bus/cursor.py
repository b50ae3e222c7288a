import secrets

import structlog
from redis.asyncio import Redis

from runebus.bus.functions import Library
from runebus.store.connection import Entry
from runebus.store.topology import unconfirmed

START = "0-0"

log = structlog.get_logger()


class CommitConflict(Exception):
    """The store refused the batch and wrote nothing. The consumer must start again from what is stored."""


class Cursor:
    """How far a consumer has got through the stream `source`, as the store has it in the hash `key`.

    `token` is random and new with each commit. It names the exact history that the consumer has seen.
    """

    def __init__(self, redis: Redis, library: Library, key: str, source: str) -> None:
        self._redis = redis
        self._library = library
        self.key = key
        self.source = source
        self.token = ""
        # Where `skip_to` has moved it, until the subscriber has followed.
        self.skipped_to: str | None = None
        self._keys = [key, source]
        self._is_catching_up = False

    async def resume(self) -> str:
        """Take up the stored token, and return the id of the last entry handled."""
        entry, token, moved, floor = await self._library.call(self._redis, "resume", self._keys)
        if moved:
            log.error(
                "a stream was trimmed up to its cursor or past it; unread entries may be gone",
                key=self.source,
            )
        self.token, self.skipped_to = token.decode(), None
        await self._resumed()
        if not floor:
            return str(entry.decode())
        self._is_catching_up = True
        try:
            return await self._catch_up(entry.decode(), floor)
        finally:
            self._is_catching_up = False

    async def _resumed(self) -> None:
        """What is read from here on has all that was written before the cursor last moved."""

    async def _catch_up(self, position: str, floor: bytes) -> str:
        """Handle what Redis no longer has, up to the entry `floor` at least. Only a log has a floor."""
        return position

    async def confirmed(self, entries: list[Entry]) -> list[Entry]:
        """A subscriber's batch as it may be acted on. Nobody hears of a command before its commit."""
        return entries

    async def check(self, first: bytes, last: bytes) -> None:
        """Raise unless the batch from `first` to `last` is the next one."""
        await self._advance(first, last, "")

    async def advance(self, first: bytes, last: bytes) -> None:
        token = secrets.token_hex(8)
        await self._advance(first, last, token)
        self.token = token

    async def skip_to(self, first: bytes, last: bytes, reached: str) -> None:
        """Advance past a batch, and on to the entry `reached`, for a consumer that has read ahead."""
        if self._is_catching_up:
            await self.advance(first, last)
        else:
            await self.advance(first, reached.encode())
            self.skipped_to = reached

    async def _advance(self, first: bytes, last: bytes, token: str) -> None:
        arguments = (self.token, first, last, token, int(self._is_catching_up))
        if reason := await self._library.call(self._redis, "advance", self._keys, *arguments):
            raise CommitConflict(reason.decode())

    async def count_start(self, entry: bytes) -> int:
        """How many processes in a row, with this one, have begun their work at this entry."""
        return int(await self._library.call(unconfirmed(self._redis), "count_start", [self.key], entry))

    async def first_unread(self) -> bytes | None:
        unread: bytes | None = await self._library.call(unconfirmed(self._redis), "unread", self._keys[:2])
        return unread
