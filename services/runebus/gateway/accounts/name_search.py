"""Finds players by any part of a name, at a cost that doesn't grow with their number.

The index has every ending of every name, so a part of a name is the start of a member.
"""

import re
from typing import Any, NamedTuple

from runebus_contracts import gateway_keys as keys
from runebus_domain.kernel import names

# Of an ending. What is typed beyond these is compared with the names themselves.
INDEXED_BYTES = 20
MAX_NAMES_SEARCHED = 2_000
MAX_WORDS = 8

# Where in its name an ending begins. A search gives them in this order.
_NAME, _WORD, _INSIDE = b"1", b"2", b"3"
_BETWEEN_WORDS = re.compile(r"[\s\x00-\x1f_.,'\"-]+")

# A member is `<where><ending>\t<actor>`, with no spaces. An account keeps the words that they came from.
LUA = rf"""
local function each_ending(is_added, index, actor, words)
  local whole, at, where = string.gsub(words, ' ', ''), 1, '{_NAME.decode()}'
  for word in string.gmatch(words, '[^ ]+') do
    for character in string.gmatch(word, '.[\128-\191]*') do
      local member = where .. string.sub(whole, at, at + {INDEXED_BYTES - 1}) .. '\t' .. actor
      if is_added then redis.call('ZADD', index, 0, member) else redis.call('ZREM', index, member) end
      at, where = at + #character, '{_INSIDE.decode()}'
    end
    where = '{_WORD.decode()}'
  end
end
local function set_name_words(index, account, actor, words)
  each_ending(false, index, actor, redis.call('HGET', account, 'name_words') or '')
  each_ending(true, index, actor, words)
  redis.call('HSET', account, 'name_words', words)
end
"""


class Named(NamedTuple):
    """`has_more` is true if others have such a name too, or may have."""

    actors: list[str]
    has_more: bool


def words_of(name: str) -> str:
    """As the scripts take them. A name that is all punctuation keeps it."""
    plain = names.plain(name)
    return _BETWEEN_WORDS.sub(" ", plain).strip() or plain


async def search_names(redis: Any, typed: str, limit: int) -> Named:
    """First the names that begin so, then those with a word that does, then the rest.

    If no name has the words side by side, it gives those that have them all, in any order.
    """
    words = words_of(typed).split()
    if not words:
        return Named([], False)
    found = await _having(redis, "".join(words), [], limit)
    if found.actors or not 1 < len(words) <= MAX_WORDS:
        return found
    pipeline = redis.pipeline(transaction=False)
    for word in words:
        for bounds in _ranges(word):
            pipeline.zlexcount(keys.NAME_ENDINGS, *bounds)
    counts = await pipeline.execute()
    _, rarest = min((sum(counts[3 * place : 3 * place + 3]), word) for place, word in enumerate(words))
    return await _having(redis, rarest, words, limit)


async def _having(redis: Any, part: str, others: list[str], limit: int) -> Named:
    found, seen = list[str](), set[str]()
    for first, last in _ranges(part):
        while True:
            size = max(limit + 1, len(seen))
            members = await redis.zrangebylex(keys.NAME_ENDINGS, first, last, 0, size)
            actors = dict.fromkeys(member.rpartition(b"\t")[2].decode() for member in members)
            for actor, name in await _names(redis, [each for each in actors if each not in seen]):
                seen.add(actor)
                if name and all(word in words_of(name.decode()).replace(" ", "") for word in (part, *others)):
                    if len(found) == limit:
                        return Named(found, True)
                    found.append(actor)
            if len(seen) >= MAX_NAMES_SEARCHED:
                return Named(found, True)
            if len(members) < size:
                break
            first = b"(" + members[-1]
    return Named(found, False)


async def _names(redis: Any, actors: list[str]) -> list[tuple[str, bytes | None]]:
    pipeline = redis.pipeline(transaction=False)
    for actor in actors:
        pipeline.hget(keys.account(actor), "name")
    return list(zip(actors, await pipeline.execute(), strict=True))


def _ranges(part: str) -> list[tuple[bytes, bytes]]:
    start = part.encode()[:INDEXED_BYTES]
    return [(b"[" + where + start, b"(" + where + start + b"\xff") for where in (_NAME, _WORD, _INSIDE)]
