"""The order in which anything leaves Redis: take a turn, copy, write, read back, and only then commit."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from typing import Any, Self

from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.archive.storage import MissingFile, Storage, StorageError
from runebus.archive.storage.sealed import seal
from runebus.bus.functions import Library
from runebus.bus.job import Bus
from runebus.bus.streams.archived import mark_of
from runebus.tasks import cancel_all
from runebus_contracts.archive import HOLD, ArchiveKeys
from runebus_contracts.ids import Partition

HOLD_SECONDS = 20
# The states of a file in the store's note of what it wrote. archive.lua has them too.
BEGUN, COMMITTED = "begun", "committed"

_LIBRARY = Library(files("runebus.archive.archiver").joinpath("archive.lua").read_text())


async def call(
    redis: Redis, partition: Partition, name: str, keys: Sequence[str], *args: str | bytes | int
) -> Any:
    return await _LIBRARY.call(redis, name, [ArchiveKeys(partition).progress, *keys], *args)


class FileClaim:
    """The right to commit one file. Any later turn on the partition ends it."""

    def __init__(self, bus: Bus, partition: Partition) -> None:
        self._bus = bus
        self._partition = partition
        self._token = secrets.token_hex(8)
        self._written = ArchiveKeys(partition).written
        self._mark = ""

    @classmethod
    async def take(cls, bus: Bus, partition: Partition) -> Self | None:
        """None while archivers are held."""
        turn = cls(bus, partition)
        await call(bus.redis, partition, "note", [], "turn", turn._token)
        return None if await bus.redis.exists(HOLD) else turn

    def sign(self, data: bytes) -> bytes:
        """A file's name comes from its bytes, so no later turn can commit a file that is being pruned."""
        return data + seal("turn", self._token)

    async def store(self, name: str, data: bytes) -> None:
        redis, storage = self._bus.redis, await self._bus.storage()
        await disown_rivals_commit(redis, storage, self._partition)
        self._mark = mark_of(name)
        await call(redis, self._partition, "written", [self._written], self._mark, BEGUN)
        await storage.write(name, data)
        if await storage.read(name) != data:
            raise StorageError(f"{storage.path(name)} doesn't read back as it was written")

    async def commit(self, function: str, keys: Sequence[str], *args: str | int) -> int:
        redis, declared = self._bus.redis, [self._written, *keys]
        if count := int(
            await call(redis, self._partition, function, declared, self._token, self._mark, *args)
        ):
            await (await self._bus.storage()).write(_last_commit(self._partition), self._mark.encode())
        return count


async def disown_rivals_commit(redis: Redis, storage: Storage, partition: Partition) -> None:
    """A copy of the store from the middle of a turn would take that turn's file for a leftover."""
    with suppress(MissingFile):
        mark, key = await storage.read(_last_commit(partition)), ArchiveKeys(partition).written
        if await redis.hget(key, mark) == BEGUN.encode():
            await redis.hdel(key, mark)


def _last_commit(partition: Partition) -> str:
    return f"last-commit/{partition}"


async def end_turn(redis: Redis, partition: Partition) -> None:
    """No file that has been begun by now can be committed after this."""
    await call(redis, partition, "note", [], "turn", "")


@asynccontextmanager
async def holding_archivers(redis: Redis) -> AsyncIterator[None]:
    """No turn begins during the block. If this process dies, the hold runs out by itself."""

    async def hold() -> None:
        client: Any = redis
        renew = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], 1, 'EX', ARGV[1])"
        await client.eval(renew, 1, HOLD, HOLD_SECONDS)

    async def keep_holding() -> None:
        while True:
            await asyncio.sleep(HOLD_SECONDS / 4)
            await hold()

    await hold()
    keeper = asyncio.create_task(keep_holding())
    try:
        yield
    finally:
        await cancel_all([keeper])
        with suppress(RedisError):
            await redis.delete(HOLD)
