"""Reads a game's leaderboard. Players with equal trophies share a rank."""

from typing import Any

from msgspec import Struct
from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus_contracts import matchmaking_keys

MAX_PAGE = 1_000
MAX_OFFSET = 10**9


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
    redis: Redis, game: str, *, offset: int = 0, limit: int = 20, player: str | None = None
) -> Leaderboard:
    if not (1 <= limit <= MAX_PAGE and 0 <= offset <= MAX_OFFSET):
        raise RunebusError(f"a page has 1 to {MAX_PAGE:,} players, from an offset of 0 to {MAX_OFFSET:,}")
    key = matchmaking_keys.leaderboard(game)

    async def placing(name: str, score: float) -> Placing:
        return Placing(await redis.zcount(key, f"({score}", "+inf") + 1, name, int(score))

    page: Any = await redis.zrevrange(key, offset, offset + limit - 1, withscores=True)
    placings: list[Placing] = []
    for place, (name, score) in enumerate(page, offset + 1):
        if not placings:
            placings.append(await placing(name.decode(), score))
        else:
            rank = placings[-1].rank if placings[-1].trophies == score else place
            placings.append(Placing(rank, name.decode(), int(score)))
    score = None if player is None else await redis.zscore(key, player)
    own = None if player is None or score is None else await placing(player, score)
    return Leaderboard(game, await redis.zcard(key), tuple(placings), own)
