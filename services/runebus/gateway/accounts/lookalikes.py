"""The index of every name's skeletons, by which a lookalike of a name in use is refused."""

import asyncio
from typing import Any

from redis.asyncio import Redis

from runebus_contracts import gateway_keys as keys
from runebus_domain.kernel import names

PAGE = 500

# A member is `<skeleton>\t<actor>`, since several accounts may have one skeleton. An account lists its own.
LUA = r"""
local function is_lookalike(index, actor, skeletons)
  for skeleton in string.gmatch(skeletons, '[^\n]+') do
    local first, last = '[' .. skeleton .. '\t', '(' .. skeleton .. '\n'
    for _, member in ipairs(redis.call('ZRANGEBYLEX', index, first, last, 'LIMIT', 0, 2)) do
      if member ~= skeleton .. '\t' .. actor then return true end
    end
  end
end
local function set_skeletons(index, account, actor, skeletons)
  for skeleton in string.gmatch(redis.call('HGET', account, 'skeletons') or '', '[^\n]+') do
    redis.call('ZREM', index, skeleton .. '\t' .. actor)
  end
  for skeleton in string.gmatch(skeletons, '[^\n]+') do
    redis.call('ZADD', index, 0, skeleton .. '\t' .. actor)
  end
  redis.call('HSET', account, 'skeletons', skeletons)
end
"""
# KEYS: the index, then accounts. ARGV: each one's actor, name and skeletons. A name may have gone meanwhile.
_INDEX = f"""#!lua{LUA}
for i = 2, #KEYS do
  local actor, name, skeletons = unpack(ARGV, 3 * i - 5, 3 * i - 3)
  if redis.call('HGET', KEYS[i], 'name') == name then set_skeletons(KEYS[1], KEYS[i], actor, skeletons) end
end
"""


def skeletons_of(name: str) -> str:
    """As the scripts take them."""
    return "\n".join(sorted(names.skeletons(name)))


class Lookalikes:
    def __init__(self, redis: Redis) -> None:
        self._redis: Any = redis
        self._indexing = asyncio.Lock()

    async def complete(self) -> None:
        """Index the names from before there was an index, or from before this version of Unicode."""
        mark = f"skeletons {names.unicode_version()}"
        async with self._indexing:
            if await self._redis.hexists(keys.UPGRADES, mark):
                return
            for owners in (keys.NAMES, keys.EXTERNAL_IDS):
                cursor = None
                while cursor != 0:
                    cursor, found = await self._redis.hscan(owners, cursor or 0, count=PAGE)
                    await self._index([actor.decode() for actor in found.values()])
            await self._redis.hset(keys.UPGRADES, mark, 1)

    async def actors_like(self, name: str) -> list[str]:
        found = set()
        for skeleton in names.skeletons(name):
            found.update(
                await self._redis.zrangebylex(keys.SKELETONS, f"[{skeleton}\t", f"({skeleton}\n", 0, PAGE)
            )
        return sorted({member.decode().rpartition("\t")[2] for member in found})

    async def _index(self, actors: list[str]) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        for actor in actors:
            pipeline.hget(keys.account(actor), "name")
        named = {actor: name for actor, name in zip(actors, await pipeline.execute(), strict=True) if name}
        arguments = [
            word for actor, name in named.items() for word in (actor, name, skeletons_of(name.decode()))
        ]
        await self._redis.eval(_INDEX, 1 + len(named), keys.SKELETONS, *map(keys.account, named), *arguments)
