"""Reads a player's profile and their match history. Neither needs a worker, nor the matches themselves."""

from msgspec import Struct
from redis.asyncio import Redis

from runebus.bus.streams.reading import read_entries, read_record
from runebus.bus.worker.cache import load_aggregate
from runebus.errors import RunebusError
from runebus_contracts import matchmaking
from runebus_contracts.players import stream_of
from runebus_domain.matchmaking import PROFILE, Profile

MAX_PAGE = 200


class PastMatch(Struct, frozen=True):
    """`at` is when the result was recorded, in ms since 1970."""

    at: int
    result: matchmaking.ResultRecorded
    voided: bool


class History(Struct, frozen=True):
    """The newest first. `next` is the `before` of the following page, or null."""

    matches: tuple[PastMatch, ...]
    next: int | None


def profile_stream(player: str) -> str:
    try:
        return stream_of(player, matchmaking.KIND)
    except ValueError as error:
        raise RunebusError(str(error)) from None


async def read_profile(redis: Redis, player: str) -> Profile:
    return (await load_aggregate(redis, PROFILE, profile_stream(player))).state


async def read_history(redis: Redis, player: str, *, before: int | None = None, limit: int = 20) -> History:
    """Each result names the one before, so a page costs the same however long the profile's stream is."""
    if not 1 <= limit <= MAX_PAGE:
        raise RunebusError(f"a page has 1 to {MAX_PAGE} matches, not {limit}")
    profile = await read_profile(redis, player)
    version = profile.last_result
    if before is not None:
        version = (await _past_match(redis, player, profile, before)).result.previous
    matches: list[PastMatch] = []
    while version and len(matches) < limit:
        matches.append(await _past_match(redis, player, profile, version))
        before, version = version, matches[-1].result.previous
    return History(tuple(matches), before if version else None)


async def _past_match(redis: Redis, player: str, profile: Profile, version: int) -> PastMatch:
    stream, is_in_range = profile_stream(player), 1 <= version <= profile.last_result
    entries = (
        [each async for each in read_entries(redis, stream, version - 1, version)] if is_in_range else []
    )
    for entry in entries:
        record = read_record(stream, version, entry)
        for event in PROFILE.read_events(profile, record.events):
            if isinstance(event, matchmaking.ResultRecorded):
                return PastMatch(record.at, event, event.match in profile.voided)
    raise RunebusError(f"no page of {player}'s history ends at {version}")
