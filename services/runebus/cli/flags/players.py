"""Wherever a command takes a player, an account's name will do for its actor."""

import sys
from collections.abc import Collection

from redis.asyncio import Redis

from runebus.bus.partitions import partition_count
from runebus.errors import RunebusError
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.players import player_exists, require_player
from runebus_contracts.ids import partition_of
from runebus_contracts.players import KIND, stream_of


async def actor_for(redis: Redis, name: str) -> str:
    """Any other word is taken as an actor, since a seat needs no account."""
    return await Directory(redis).actor_named(name) or name


async def find_player(
    redis: Redis, owned_kinds: Collection[str], name: str, *, may_be_new: bool = False
) -> str:
    """A player who exists. `may_be_new` is for a command with which a player with no account can begin."""
    actor = await actor_for(redis, name)
    try:
        stream_of(actor, KIND)
    except ValueError as error:
        raise RunebusError(f"{error}, or the name of an account") from None
    if partition_of(actor).number >= (count := await partition_count(redis)):
        raise RunebusError(f"{actor} is in a partition that doesn't exist: the store has {count}, from 0")
    if not may_be_new:
        await require_player(redis, owned_kinds, actor)
    elif not await player_exists(redis, owned_kinds, actor):
        print(f"{actor} is a new player, with no account.", file=sys.stderr)
    return actor
