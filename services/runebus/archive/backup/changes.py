"""Learns from the server which keys change, by the tracking that it offers for client-side caches."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from redis.asyncio import ConnectionPool
from redis.asyncio.connection import parse_url
from redis.exceptions import ResponseError

from runebus.errors import RunebusError
from runebus.tasks import cancel_all
from runebus_contracts.archive import PREFIX

ANSWER_SECONDS = 60


class Changes:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._keys: set[bytes] = set()
        self._pongs: asyncio.Queue[Exception | None] = asyncio.Queue()

    async def take(self) -> set[bytes]:
        """Each key that was written since the last call, and before the last answer on any connection."""
        # The server sends its notices at the end of a turn of its loop, so perhaps after the first pong.
        for _ in range(2):
            if self._pongs.empty():
                await self._connection.send_command("PING")
            try:
                failure = await asyncio.wait_for(self._pongs.get(), ANSWER_SECONDS)
            except TimeoutError:
                raise RunebusError("Redis has stopped answering") from None
            if failure is not None:
                raise failure
        taken, self._keys = self._keys, set()
        return taken

    async def listen(self) -> None:
        """A lost connection ends the backup: whatever changed meanwhile would go unnoticed."""
        try:
            while True:
                kind, *_, payload = await self._connection.read_response()
                if kind == b"pong":
                    self._pongs.put_nowait(None)
                elif payload is None:
                    raise RunebusError("the server was flushed during the backup")
                else:
                    self._keys.update(payload)
        except Exception as error:
            self._pongs.put_nowait(error)


def plain_pool(url: str, **options: Any) -> Any:
    """Connections in RESP2, where the notices are plain messages and every answer is a flat list."""
    settings: Any = {**parse_url(url), "protocol": 2, "socket_timeout": ANSWER_SECONDS, **options}
    return ConnectionPool(**settings)


@asynccontextmanager
async def watching_changes(url: str) -> AsyncIterator[Changes]:
    connection = plain_pool(url, socket_timeout=None).make_connection()

    async def ask(*command: str | int) -> Any:
        await connection.send_command(*command)
        return await connection.read_response()

    try:
        try:
            own_id = await ask("CLIENT", "ID")
            await ask("CLIENT", "TRACKING", "ON", "REDIRECT", own_id, "BCAST", "PREFIX", PREFIX)
            await ask("SUBSCRIBE", "__redis__:invalidate")
        except ResponseError as error:
            raise RunebusError(f"a backup needs CLIENT TRACKING, and Redis refuses it: {error}") from None
        changes = Changes(connection)
        listener = asyncio.create_task(changes.listen())
        try:
            yield changes
        finally:
            await cancel_all([listener])
    finally:
        await connection.disconnect()
