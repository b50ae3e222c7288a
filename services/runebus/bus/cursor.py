import secrets
from typing import Any

import structlog
from redis.asyncio import Redis

from runebus.bus.connection import Entry, read_range
from runebus.bus.functions import Library
from runebus.bus.topology import unconfirmed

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
        self.token = token.decode()
        if not floor:
            return str(entry.decode())
        self._is_catching_up = True
        try:
            return await self._catch_up(entry.decode(), floor)
        finally:
            self._is_catching_up = False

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

    async def _advance(self, first: bytes, last: bytes, token: str) -> None:
        arguments = (self.token, first, last, token, int(self._is_catching_up))
        if reason := await self._library.call(self._redis, "advance", self._keys, *arguments):
            raise CommitConflict(reason.decode())

    async def first_unread(self) -> bytes | None:
        redis = unconfirmed(self._redis)
        stored: Any = await redis.hget(self.key, "cursor")
        unread = await read_range(redis, self.source, f"({(stored or b'0-0').decode()}", "+", 1)
        return unread[0][0] if unread else None
