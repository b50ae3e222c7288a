"""Keeps each game's leaderboard in step with the profiles, and rebuilds it from them."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from redis.asyncio import Redis

from runebus.bus.aggregates import load_aggregate
from runebus.bus.duty import Bus, Duty
from runebus.bus.observer import Interest, Watch, observe
from runebus.bus.streams import newest_streams
from runebus_contracts import matchmaking, matchmaking_keys
from runebus_contracts.match import NO_RESULT
from runebus_contracts.matchmaking import RankHidden, RankRestored, ResultRecorded, ResultVoided
from runebus_contracts.players import owner_of
from runebus_contracts.record import Record
from runebus_domain.kernel.reaction import events_in
from runebus_domain.matchmaking import PROFILE

NAME = "leaderboards"

_EVENTS = (ResultRecorded, ResultVoided, RankHidden, RankRestored)

# A repeated batch, a rival observer and a rebuild may all bring an older score, which must not win.
_SET_SCORE = """#!lua
if tonumber(redis.call('HGET', KEYS[2], ARGV[1]) or 0) > tonumber(ARGV[3]) then return end
if ARGV[2] == '' then redis.call('ZREM', KEYS[1], ARGV[1])
else redis.call('ZADD', KEYS[1], ARGV[2], ARGV[1]) end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[3])
"""


def _keys(game: str) -> tuple[str, str]:
    return matchmaking_keys.leaderboard(game), matchmaking_keys.leaderboard_versions(game)


async def _set_score(redis: Redis, game: str, profile: str, trophies: int | None, version: int) -> None:
    """None takes the player off the board."""
    client: Any = redis
    await client.eval(
        _SET_SCORE, 2, *_keys(game), owner_of(profile), "" if trophies is None else trophies, version
    )


async def _on_records(redis: Redis, records: list[Record]) -> None:
    for record in records:
        scores: dict[str, int | None] = {}
        for event in events_in(record, *_EVENTS):
            match event:
                case ResultRecorded() | ResultVoided() if (
                    event.mode == "ladder" and event.outcome not in NO_RESULT
                ):
                    scores[event.game] = event.trophies
                case RankRestored():
                    scores[event.game] = event.trophies
                case RankHidden():
                    scores[event.game] = None
        for game, trophies in scores.items():
            await _set_score(redis, game, record.stream, trophies, record.version)


def keep_leaderboards(bus: Bus) -> Duty:
    interest = Interest(_EVENTS)
    return observe(bus, NAME, matchmaking.KIND, Watch(interest, partial(_on_records, bus.redis)))


async def rebuild(redis: Redis, games: Collection[str], progress: Callable[[], None] = lambda: None) -> int:
    """Empty these boards and fill them again, which is safe while matches end. Returns the scores written."""
    for game in games:
        await redis.delete(*_keys(game))
    scores = 0
    async for stream in newest_streams(redis, matchmaking.KIND):
        profile = await load_aggregate(redis, PROFILE, stream)
        for game, standing in profile.state.standings.items():
            if standing.on_ladder and game in games:
                is_listed = profile.state.status == "active"
                await _set_score(
                    redis, game, stream, standing.trophies if is_listed else None, profile.version
                )
                scores += is_listed
        progress()
    return scores
