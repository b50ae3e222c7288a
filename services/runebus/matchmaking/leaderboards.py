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
from runebus_contracts.matchmaking import ResultRecorded, ResultVoided
from runebus_contracts.players import owner_of
from runebus_contracts.record import Record
from runebus_domain.kernel.reaction import events_in
from runebus_domain.matchmaking import PROFILE

NAME = "leaderboards"

# A repeated batch, a rival observer and a rebuild may all bring an older score, which must not win.
_SET_SCORE = """#!lua
if tonumber(redis.call('HGET', KEYS[2], ARGV[1]) or 0) > tonumber(ARGV[3]) then return end
redis.call('ZADD', KEYS[1], ARGV[2], ARGV[1])
redis.call('HSET', KEYS[2], ARGV[1], ARGV[3])
"""


def _keys(game: str) -> tuple[str, str]:
    return matchmaking_keys.leaderboard(game), matchmaking_keys.leaderboard_versions(game)


async def _set_score(redis: Redis, game: str, profile: str, trophies: int, version: int) -> None:
    client: Any = redis
    await client.eval(_SET_SCORE, 2, *_keys(game), owner_of(profile), trophies, version)


async def _on_records(redis: Redis, records: list[Record]) -> None:
    for record in records:
        for event in events_in(record, ResultRecorded, ResultVoided):
            assert isinstance(event, ResultRecorded | ResultVoided)
            if event.mode == "ladder" and event.outcome not in NO_RESULT:
                await _set_score(redis, event.game, record.stream, event.trophies, record.version)


def keep_leaderboards(bus: Bus) -> Duty:
    interest = Interest([ResultRecorded, ResultVoided])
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
                await _set_score(redis, game, stream, standing.trophies, profile.version)
                scores += 1
        progress()
    return scores
