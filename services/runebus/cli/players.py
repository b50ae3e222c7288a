"""Wherever a command takes a player, an account's name will do for its actor."""

from redis.asyncio import Redis

from runebus.bus.partitions import partition_count
from runebus.errors import RunebusError
from runebus.gateway.accounts.directory import Directory
from runebus_contracts.ids import partition_of
from runebus_contracts.players import KIND, stream_of


async def actor_for(redis: Redis, name: str) -> str:
    """Any other word is taken as an actor, since a seat needs no account."""
    return await Directory(redis).actor_named(name) or name


async def find_player(redis: Redis, name: str) -> str:
    """An actor that can own a wallet, an album and a profile."""
    actor = await actor_for(redis, name)
    try:
        stream_of(actor, KIND)
    except ValueError as error:
        raise RunebusError(f"{error}, or the name of an account") from None
    if partition_of(actor).number >= (count := await partition_count(redis)):
        raise RunebusError(f"{actor} is in a partition that doesn't exist: the store has {count}, from 0")
    return actor
