"""Personal data that must stay out of the log, such as what a player writes.

Each value is a key of its own. An entry that is deleted from a Redis stream would stay in the server's files.
"""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from redis.asyncio import Redis

from runebus_contracts.transient_keys import PersonalKeys

PAGE = 500
# Longer than any request that was let in before the erasure can take.
ERASED_SECONDS = 60 * 60

# KEYS: the value, the index, the mark of erasure. ARGV: the name, its life in ms, the value.
_LIST = """
local function list()
  local now = redis.call('TIME')[1] * 1000
  redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now - 1000)
  redis.call('ZADD', KEYS[2], now + ARGV[2], ARGV[1])
  if redis.call('PTTL', KEYS[2]) < ARGV[2] + 1000 then redis.call('PEXPIRE', KEYS[2], ARGV[2] + 1000) end
end
"""
_PUT = f"""#!lua{_LIST}
if redis.call('EXISTS', KEYS[3]) == 1 then return false end
if redis.call('SET', KEYS[1], ARGV[3], 'NX', 'PX', ARGV[2]) then list() end
return redis.call('GET', KEYS[1])
"""
_KEEP = f"""#!lua{_LIST}
if redis.call('PEXPIRE', KEYS[1], ARGV[2], 'GT') == 1 then list() end
"""
_MARK = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], '', 'EX', ARGV[1])"


class PersonalData:
    """Values by player and name. They expire, no backup has them, and they are erased with their player."""

    def __init__(self, redis: Redis) -> None:
        self._redis: Any = redis

    async def put(self, player: str, name: str, value: bytes, *, seconds: int) -> bytes | None:
        """Returns what is stored, which is the first value of that name, or None if the player is erased."""
        return await self._run(_PUT, player, name, seconds * 1000, value)

    async def keep(self, player: str, name: str, *, seconds: int) -> None:
        """Keep a value for at least this long from now, if it is still there."""
        await self._run(_KEEP, player, name, seconds * 1000)

    async def get(self, wanted: Iterable[tuple[str, str]]) -> list[bytes | None]:
        """The value for each pair of player and name, or None where it is gone."""
        pipeline = self._redis.pipeline(transaction=False)
        for player, name in wanted:
            pipeline.get(PersonalKeys(player).value(name))
        return list(await pipeline.execute())

    async def all(self, player: str) -> AsyncIterator[tuple[str, bytes]]:
        """Each of the player's names, with its value."""
        names = [name.decode() for name in await self._redis.zrange(PersonalKeys(player).index, 0, -1)]
        for start in range(0, len(names), PAGE):
            page = names[start : start + PAGE]
            for name, value in zip(page, await self.get((player, name) for name in page), strict=True):
                if value is not None:
                    yield name, value

    async def _run(self, script: str, player: str, name: str, *arguments: int | bytes) -> bytes | None:
        keys = PersonalKeys(player)
        used = (keys.value(name), keys.index, keys.erased)
        stored: bytes | None = await self._redis.eval(script, len(used), *used, name, *arguments)
        return stored


async def erase_personal_data(redis: Redis, player: str) -> None:
    """If it is cut short, it can be run again."""
    client: Any = redis
    keys = PersonalKeys(player)
    await client.eval(_MARK, 1, keys.erased, ERASED_SECONDS)
    while names := await client.zrange(keys.index, 0, PAGE - 1):
        await client.delete(*(keys.value(name.decode()) for name in names))
        await client.zrem(keys.index, *names)
