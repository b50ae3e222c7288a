"""0.1.0 kept an account's logins under a key of their own. This moves them into the account, to save room."""

from typing import Any

from redis.asyncio import Redis

from runebus.store.topology import primaries, primary_of
from runebus_contracts import gateway_keys as keys

# 128 bits. With a value of over 64 bytes, Redis would keep a guest's account in a form three times as large.
DIGEST_CHARS = 32
PAGE = 1_000

LUA = f"""
local function move_logins(account, old_logins)
  local old = redis.call('EXISTS', account) == 1 and redis.call('HGETALL', old_logins) or {{}}
  for i = 1, #old, 2 do
    local space = string.find(old[i + 1], ' ')
    redis.call('HSET', account, '{keys.LOGIN}' .. old[i], string.sub(old[i + 1], 1, space + {DIGEST_CHARS}))
  end
  redis.call('DEL', old_logins)
end
"""
# KEYS: the upgrades, then each account and its logins. ARGV: the next cursor.
_MOVE = f"""#!lua flags=allow-oom{LUA}
for i = 2, #KEYS, 2 do move_logins(KEYS[i], KEYS[i + 1]) end
if ARGV[1] == '0' then redis.call('HSET', KEYS[1], 'logins', 1) end
"""


async def move_old_logins(redis: Redis, cursor: int = 0) -> int | None:
    """One page of the store's keys. Returns the cursor to go on from, or None when all are moved."""
    client: Any = redis
    if await client.hexists(keys.UPGRADES, "logins"):
        return None
    server: Any = (await primaries(redis))[await primary_of(redis, keys.UPGRADES)]
    cursor, found = await server.scan(cursor, keys.logins("*"), PAGE)
    actors = [key.decode().removeprefix(keys.logins("")) for key in found]
    names = [keys.UPGRADES, *(key(actor) for actor in actors for key in (keys.account, keys.logins))]
    await client.eval(_MOVE, len(names), *names, cursor)
    return cursor or None
