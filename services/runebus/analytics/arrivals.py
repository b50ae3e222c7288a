"""When each player's account was made, which is their first visit.

The script that makes an account appends its actor and the time to one stream. The tables follow that stream
as they follow a log, so a guest who only looks needs no stream of their own.
"""

from typing import Any

from redis.asyncio import Redis

from runebus.store.connection import order_of, read_range
from runebus.store.topology import primaries, primary_of
from runebus_contracts import gateway_keys as keys
from runebus_contracts.ids import Partition

# What the stream is called among the logs, as in its files' folder.
ARRIVALS = Partition("accounts", 0)
PAGE = 500

_DONE = "arrivals"
# KEYS: arrivals, then accounts. ARGV: the time of the stream's first entry, then the accounts' actors.
_ADD_OLD = """#!lua flags=allow-oom
for i = 2, #KEYS do
  local role, at, is_new = unpack(redis.call('HMGET', KEYS[i], 'role', 'created_at', 'announced'))
  if role == 'player' and (not is_new or tonumber(at) < tonumber(ARGV[1])) then
    redis.call('XADD', KEYS[1], '*', 'actor', ARGV[i], 'at', at)
  end
end
"""
_FINISH = f"#!lua flags=allow-oom\nreturn redis.call('HSET', KEYS[1], '{_DONE}', 1)"


async def add_old_accounts(redis: Redis) -> None:
    """Add, once, the accounts that are older than the stream. An arrival that is added twice counts once."""
    client: Any = redis
    if await client.hexists(keys.UPGRADES, _DONE):
        return
    first = await read_range(redis, keys.ARRIVALS, "-", "+", 1)
    began = order_of(first[0][0])[0] if first else 2**53
    server: Any = (await primaries(redis))[await primary_of(redis, keys.ARRIVALS)]
    cursor = None
    while cursor != 0:
        cursor, found = await server.scan(cursor or 0, keys.account("*"), PAGE)
        if actors := [key.decode().removeprefix(keys.account("")) for key in found]:
            await client.eval(_ADD_OLD, 1 + len(found), keys.ARRIVALS, *found, began, *actors)
    await client.eval(_FINISH, 1, keys.UPGRADES)


async def last_arrival(redis: Redis) -> str:
    last: Any = await redis.xrevrange(keys.ARRIVALS, count=1)
    return str(last[0][0].decode()) if last else "0-0"


async def has_arrival(redis: Redis, entry: str) -> bool:
    return bool(await read_range(redis, keys.ARRIVALS, entry, entry, 1))
