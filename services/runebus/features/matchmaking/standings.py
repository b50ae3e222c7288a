"""Reads a game's leaderboard. Players with equal trophies share a rank."""

from typing import Any

from msgspec import Struct

from runebus.extension import RunebusError, Store
from runebus_contracts import matchmaking_keys

MAX_PAGE = 1_000
MAX_OFFSET = 10**9

# One script, so that the page, the ranks and the count are all of one moment.
_READ = """#!lua flags=no-writes
if redis.call('HEXISTS', KEYS[2], 'first') == 1 then return false end
local function rank(score) return redis.call('ZCOUNT', KEYS[1], '(' .. score, '+inf') + 1 end
local page = redis.call('ZREVRANGE', KEYS[1], ARGV[1], ARGV[2], 'WITHSCORES')
local own = ARGV[3] and redis.call('ZSCORE', KEYS[1], ARGV[3])
return {redis.call('ZCARD', KEYS[1]), page, page[2] and rank(page[2]) or 0, own and {rank(own), own} or {}}
"""


class BoardNotBuilt(RunebusError):
    """There is no whole board to read yet."""


class Placing(Struct, frozen=True):
    rank: int
    player: str
    trophies: int


class Leaderboard(Struct, frozen=True):
    """`own` is the asking player's placing, wherever it is, or null if they have none."""

    game: str
    players: int
    placings: tuple[Placing, ...]
    own: Placing | None


async def read_leaderboard(
    store: Store, game: str, *, offset: int = 0, limit: int = 20, player: str | None = None
) -> Leaderboard:
    if not (1 <= limit <= MAX_PAGE and 0 <= offset <= MAX_OFFSET):
        raise RunebusError(f"a page has 1 to {MAX_PAGE:,} players, from an offset of 0 to {MAX_OFFSET:,}")
    client: Any = store.redis
    asking = () if player is None else (player,)
    keys = matchmaking_keys.leaderboard(game), matchmaking_keys.leaderboard_rebuild(game)
    if not (found := await client.eval(_READ, 2, *keys, offset, offset + limit - 1, *asking)):
        raise BoardNotBuilt(f"the {game} leaderboard is being built")
    players, page, rank, own = found
    placings: list[Placing] = []
    for place, (name, score) in enumerate(zip(page[::2], page[1::2], strict=True), offset + 1):
        if placings and placings[-1].trophies != int(score):
            rank = place
        placings.append(Placing(rank, name.decode(), int(score)))
    own = Placing(own[0], player, int(own[1])) if player and own else None
    return Leaderboard(game, players, tuple(placings), own)
