"""Reads a sorted set as a leaderboard: the highest score first, and equal scores sharing a rank."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from runebus.extension.store import Store

# One script, so that the page, the ranks and the count are all of one moment.
# ARGV: the offset, the limit, the asking member or nothing, and whether the page is around them,
# and the field of `unless`.
_PAGE = """#!lua flags=no-writes
if KEYS[2] and redis.call('HEXISTS', KEYS[2], ARGV[5]) == 1 then return false end
local function rank(score) return redis.call('ZCOUNT', KEYS[1], '(' .. score, '+inf') + 1 end
local offset, limit, members = tonumber(ARGV[1]), tonumber(ARGV[2]), redis.call('ZCARD', KEYS[1])
local own = redis.call('ZSCORE', KEYS[1], ARGV[3])
if own and ARGV[4] == '1' then
  local place = redis.call('ZREVRANK', KEYS[1], ARGV[3])
  offset = math.max(math.min(place - math.floor(limit / 2), members - limit), 0)
end
local page = redis.call('ZREVRANGE', KEYS[1], offset, offset + limit - 1, 'WITHSCORES')
return {members, offset, page, page[2] and rank(page[2]) or 0, own and {rank(own), own} or {}}
"""
# ARGV: members.
_SOME = """#!lua flags=no-writes
local rows = {}
for _, member in ipairs(ARGV) do
  local score = redis.call('ZSCORE', KEYS[1], member)
  if score then rows[#rows + 1] = {redis.call('ZCOUNT', KEYS[1], '(' .. score, '+inf') + 1, member, score} end
end
return {redis.call('ZCARD', KEYS[1]), rows}
"""


class RankedRow(NamedTuple):
    rank: int
    member: str
    score: int


class Ranking(NamedTuple):
    """`members` counts the whole set. `offset` is the first row's, and `own` is wherever it is."""

    members: int
    offset: int
    rows: tuple[RankedRow, ...]
    own: RankedRow | None


async def read_ranking(
    store: Store,
    key: str,
    *,
    offset: int = 0,
    limit: int = 20,
    player: str | None = None,
    around: bool = False,
    among: Collection[str] | None = None,
    unless: tuple[str, str] | None = None,
) -> Ranking:
    """With `around`, the page has `player` in its middle, if they are in the set.

    With `among`, it has just these and `player`, however many, each with their rank in the whole set.
    A page raises `LookupError` if the hash and the field in `unless` exist, as while the set is being built.
    """
    client: Any = store.redis
    if among is not None:
        members, found = await client.eval(_SOME, 1, key, *{*among, player or ""})
        rows = tuple(sorted(RankedRow(rank, name.decode(), _whole(score)) for rank, name, score in found))
        return Ranking(members, 0, rows, next((each for each in rows if each.member == player), None))
    keys, field = ((key, unless[0]), unless[1]) if unless else ((key,), "")
    answer = await client.eval(_PAGE, len(keys), *keys, offset, limit, player or "", int(around), field)
    if not answer:
        raise LookupError(key)
    members, offset, page, rank, own = answer
    rows = tuple(_ranked(zip(page[::2], page[1::2], strict=True), offset, rank))
    return Ranking(
        members, offset, rows, RankedRow(own[0], player, _whole(own[1])) if player and own else None
    )


def _ranked(page: Iterable[tuple[bytes, bytes]], offset: int, rank: int) -> Iterator[RankedRow]:
    before = None
    for place, (name, score) in enumerate(page, offset + 1):
        if before not in (None, _whole(score)):
            rank = place
        yield RankedRow(rank, name.decode(), before := _whole(score))


def _whole(score: bytes) -> int:
    """Redis may write a large one with an exponent."""
    return int(float(score))
