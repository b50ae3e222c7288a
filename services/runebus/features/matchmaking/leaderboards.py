"""Keeps each game's leaderboard in step with the profiles, and rebuilds it from them."""

import secrets
from collections.abc import Callable, Collection
from typing import Any, Literal

from runebus.extension import RunebusError, Store, Watcher, events_in
from runebus_contracts import matchmaking, matchmaking_keys
from runebus_contracts.match import NO_RESULT
from runebus_contracts.matchmaking import (
    RankHidden,
    RankRestored,
    ResultRecorded,
    ResultVoided,
    TrophiesReset,
)
from runebus_contracts.players import owner_of
from runebus_contracts.record import Record
from runebus_domain.matchmaking import PROFILE

NAME = "leaderboards"

EVENTS = (ResultRecorded, ResultVoided, RankHidden, RankRestored, TrophiesReset)

# A rebuild that has been silent for this long is taken to be dead.
REBUILD_SECONDS = 60
PROFILES_PER_RENEWAL = 100

# Each script's KEYS: the board and its versions, the next board and its versions, and the rebuild.
# A repeated batch, a rival observer and a rebuild may all bring an older score, which must not win.
_SET_SCORE = """#!lua
local function set(board, versions)
  if tonumber(redis.call('HGET', versions, ARGV[1]) or 0) > tonumber(ARGV[3]) then return end
  if ARGV[2] == '' then redis.call('ZREM', board, ARGV[1])
  else redis.call('ZADD', board, ARGV[2], ARGV[1]) end
  redis.call('HSET', versions, ARGV[1], ARGV[3])
end
if ARGV[4] == 'both' then set(KEYS[1], KEYS[2]) end
if redis.call('EXISTS', KEYS[5]) == 1 then set(KEYS[3], KEYS[4])
else redis.call('UNLINK', KEYS[3], KEYS[4]) end
"""
# ARGV: the rebuild's token, its seconds to live, and its step. Returns 0 if it is no longer the running one.
_REBUILD = """#!lua
if ARGV[3] == 'begin' then
  redis.call('UNLINK', KEYS[3], KEYS[4])
  redis.call('HSET', KEYS[5], 'token', ARGV[1])
  if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('HSET', KEYS[5], 'first', 1) end
end
if redis.call('HGET', KEYS[5], 'token') ~= ARGV[1] then return 0 end
redis.call('EXPIRE', KEYS[5], ARGV[2])
if ARGV[3] == 'end' then
  redis.call('UNLINK', KEYS[1], KEYS[2], KEYS[5])
  for i = 1, 2 do
    if redis.call('EXISTS', KEYS[i + 2]) == 1 then redis.call('RENAME', KEYS[i + 2], KEYS[i]) end
  end
end
return 1
"""


def _keys(game: str) -> tuple[str, ...]:
    board = matchmaking_keys.leaderboard(game), matchmaking_keys.leaderboard_versions(game)
    return *board, *(f"{key}:next" for key in board), matchmaking_keys.leaderboard_rebuild(game)


async def _set_score(
    store: Store,
    game: str,
    profile: str,
    trophies: int | None,
    version: int,
    boards: Literal["both", "next"] = "both",
) -> None:
    """None takes the player off the board."""
    client: Any = store.redis
    score = "" if trophies is None else trophies
    await client.eval(_SET_SCORE, 5, *_keys(game), owner_of(profile), score, version, boards)


def _scores_in(record: Record) -> dict[str, int | None]:
    """The player's new trophies, by game."""
    scores: dict[str, int | None] = {}
    for event in events_in(record, *EVENTS):
        match event:
            case ResultRecorded() | ResultVoided() if (
                event.mode == "ladder" and event.outcome not in NO_RESULT
            ):
                scores[event.game] = event.trophies
            case RankRestored() | TrophiesReset():
                scores[event.game] = event.trophies
            case RankHidden():
                scores[event.game] = None
    return scores


class Scores(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        for record in records:
            for game, trophies in _scores_in(record).items():
                await _set_score(self.store, game, record.stream, trophies, record.version)


async def rebuild(store: Store, games: Collection[str], progress: Callable[[], None] = lambda: None) -> int:
    """Fill new boards beside these, and swap each in once it is whole. Returns the scores written.

    Meanwhile a match that ends is scored on both.
    """
    client: Any = store.redis
    token, profiles, scores = secrets.token_hex(8), 0, 0

    async def step(name: Literal["begin", "renew", "end"]) -> None:
        for game in games:
            if not await client.eval(_REBUILD, 5, *_keys(game), token, REBUILD_SECONDS, name):
                raise RunebusError(
                    f"another rebuild of the {game} leaderboard began, or this one stalled for "
                    f"{REBUILD_SECONDS} s; it changed nothing"
                )

    await step("begin")
    async for stream in store.streams(matchmaking.KIND):
        profile = await store.load(PROFILE, stream)
        is_listed = profile.state.status == "active"
        for game, standing in profile.state.standings.items():
            if standing.on_ladder and game in games:
                trophies = standing.trophies if is_listed else None
                await _set_score(store, game, stream, trophies, profile.version, "next")
                scores += is_listed
        progress()
        if (profiles := profiles + 1) % PROFILES_PER_RENEWAL == 0:
            await step("renew")
    await step("end")
    return scores
