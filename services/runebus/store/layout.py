"""The version of the store's keys as a whole. A store that names none has the first."""

from typing import Any

from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus_contracts import keys

LAYOUT = b"1"


async def check_layout(redis: Redis) -> None:
    stored: Any = await redis.get(keys.LAYOUT)
    if stored not in (None, LAYOUT):
        raise RunebusError(
            f"the store has layout {stored.decode(errors='replace')[:20]}, and this Runebus knows layout "
            f"{LAYOUT.decode()}; use the release that wrote it, or a later one"
        )
