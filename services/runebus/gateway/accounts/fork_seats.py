"""Who may be given a seat in a fork. The rules can't tell, since they know nothing of accounts."""

from collections.abc import Collection, Sequence

from redis.asyncio import Redis

from runebus.gateway.accounts.players import NoSuchPlayer, has_had_seat, is_erased, player_exists
from runebus_contracts.players import is_player
from runebus_domain.kernel.bots import bot_seated_as, bots_of
from runebus_domain.kernel.game import AnyGame

# Why a fork is aborted if whoever asked for it gives up waiting.
CANCELLED = "the fork was cancelled"


async def check_fork_seats(
    redis: Redis, owned_kinds: Collection[str], game: AnyGame, before: Sequence[str], seats: Sequence[str]
) -> None:
    """Raises for a seat that nobody could play. Whoever sat in the origin, `before`, may stay."""
    for actor in seats:
        if actor in before or bot_seated_as(game, actor):
            continue
        if actor.startswith("bot."):
            raise NoSuchPlayer(f"{game.name} has no {actor}; its bots are {', '.join(bots_of(game))}")
        if await is_erased(redis, actor):
            raise NoSuchPlayer(f"{actor} is erased")
        exists = player_exists(redis, owned_kinds, actor) if is_player(actor) else has_had_seat(redis, actor)
        if not await exists:
            raise NoSuchPlayer(f"there is no player {actor}: it has no account, and has never played")
