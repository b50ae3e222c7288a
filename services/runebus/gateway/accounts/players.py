"""Whether an actor is somebody. Every stream reads as new until it is used, so a typing slip would pass."""

from collections.abc import Collection

from redis.asyncio import Redis

from runebus.bus.streams.reading import stream_version
from runebus.errors import RunebusError
from runebus.matches.finding import MAX_MATCHES_SEARCHED, MatchFilter, MatchFinder
from runebus_contracts import gateway_keys
from runebus_contracts.players import stream_of


class NoSuchPlayer(RunebusError):
    pass


async def is_erased(redis: Redis, actor: str) -> bool:
    return bool(await redis.sismember(gateway_keys.ERASED, actor))


async def player_exists(redis: Redis, owned_kinds: Collection[str], actor: str) -> bool:
    """They have or had an account, or a studio's own server has given them a stream or a seat."""
    if await redis.exists(gateway_keys.account(actor)) or await is_erased(redis, actor):
        return True
    for kind in owned_kinds:
        if await stream_version(redis, stream_of(actor, kind)):
            return True
    return await has_had_seat(redis, actor)


async def has_had_seat(redis: Redis, actor: str) -> bool:
    searched = 0
    async for each in MatchFinder(redis).candidates(MatchFilter(player=actor)):
        if actor in each.seats:
            return True
        if (searched := searched + 1) == MAX_MATCHES_SEARCHED:
            break
    return False


async def require_player(redis: Redis, owned_kinds: Collection[str], actor: str) -> None:
    if not await player_exists(redis, owned_kinds, actor):
        raise NoSuchPlayer(f"there is no player {actor}: it has no account, and has never played")


async def require_recipient(
    redis: Redis, owned_kinds: Collection[str], actor: str, command_type: str
) -> None:
    """For an operator's command. An erased player's books may be corrected, but nobody is left to give to."""
    await require_player(redis, owned_kinds, actor)
    if command_type.startswith("grant_") and await is_erased(redis, actor):
        raise NoSuchPlayer(f"{actor} is erased")
