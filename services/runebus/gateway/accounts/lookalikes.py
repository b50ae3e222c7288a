"""The index of every name's skeletons, by which a lookalike of a name in use is refused."""

from typing import Any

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


def skeletons_of(name: str) -> str:
    """As the scripts take them."""
    return "\n".join(sorted(names.skeletons(name)))


async def actors_like(redis: Any, name: str) -> list[str]:
    found = set()
    for skeleton in names.skeletons(name):
        found.update(await redis.zrangebylex(keys.SKELETONS, f"[{skeleton}\t", f"({skeleton}\n", 0, PAGE))
    return sorted({member.decode().rpartition("\t")[2] for member in found})
