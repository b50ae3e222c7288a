"""Brings the names that an older release stored into the indexes of lookalikes and of parts of names."""

import asyncio
from typing import Any

from redis.asyncio import Redis

from runebus.gateway.accounts import lookalikes, name_search
from runebus_contracts import gateway_keys as keys
from runebus_domain.kernel import names

PAGE = 200

# KEYS: the indexes, then accounts. ARGV: each one's actor, name and forms. A name may have gone meanwhile.
_INDEX = f"""#!lua{lookalikes.LUA}{name_search.LUA}
for i = 3, #KEYS do
  local actor, name, skeletons, words = unpack(ARGV, 4 * i - 11, 4 * i - 8)
  if redis.call('HGET', KEYS[i], 'name') == name then
    set_skeletons(KEYS[1], KEYS[i], actor, skeletons)
    set_name_words(KEYS[2], KEYS[i], actor, words)
  end
end
"""


def forms_of(name: str) -> tuple[str, str]:
    """For each index, as the scripts take them."""
    return lookalikes.skeletons_of(name), name_search.words_of(name)


class NameIndexes:
    def __init__(self, redis: Redis) -> None:
        self._redis: Any = redis
        self._indexing = asyncio.Lock()

    async def complete(self) -> None:
        """Index the names from before there were indexes, or from before this version of Unicode."""
        mark = f"names {names.unicode_version()}"
        async with self._indexing:
            if await self._redis.hexists(keys.UPGRADES, mark):
                return
            for owners in (keys.NAMES, keys.EXTERNAL_IDS):
                cursor = None
                while cursor != 0:
                    cursor, found = await self._redis.hscan(owners, cursor or 0, count=PAGE)
                    await self._index([actor.decode() for actor in found.values()])
            await self._redis.hset(keys.UPGRADES, mark, 1)

    async def _index(self, actors: list[str]) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        for actor in actors:
            pipeline.hget(keys.account(actor), "name")
        named = {actor: name for actor, name in zip(actors, await pipeline.execute(), strict=True) if name}
        used = [keys.SKELETONS, keys.NAME_ENDINGS, *map(keys.account, named)]
        arguments = [
            word for actor, name in named.items() for word in (actor, name, *forms_of(name.decode()))
        ]
        await self._redis.eval(_INDEX, len(used), *used, *arguments)
