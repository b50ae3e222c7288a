"""Who has a socket on any gateway, and how to reach them. gateway/socket/signals.py is the other side."""

from collections.abc import Iterable
from typing import Any

import msgspec
from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus.store.topology import unconfirmed
from runebus_contracts.messages import Event
from runebus_contracts.signals import MAX_SIGNAL_BYTES, MAX_UNREAD_SIGNALS
from runebus_contracts.transient_keys import GATEWAYS, GatewayKeys


async def by_gateway(redis: Redis, players: Iterable[str]) -> dict[str, list[str]]:
    """Those of the players who are at each gateway, by its token."""
    client: Any = unconfirmed(redis)
    wanted = list(dict.fromkeys(players))
    if not wanted or not (tokens := [token.decode() for token in await client.zrange(GATEWAYS, 0, -1)]):
        return {}
    pipeline = client.pipeline(transaction=False)
    for token in tokens:
        pipeline.smismember(GatewayKeys(token).players, wanted)
    return {
        token: [player for player, is_there in zip(wanted, found, strict=True) if is_there]
        for token, found in zip(tokens, await pipeline.execute(), strict=True)
        if any(found)
    }


async def send_signal(redis: Redis, players: Iterable[str], event: Event) -> set[str]:
    """Only the gateways that have one of the players are written to. Returns the players who are online."""
    if len(text := msgspec.json.encode(event)) > MAX_SIGNAL_BYTES:
        raise RunebusError(f"a signal takes at most {MAX_SIGNAL_BYTES:,} bytes, and this has {len(text):,}")
    if places := await by_gateway(redis, players):
        pipeline = unconfirmed(redis).pipeline(transaction=False)
        for token, there in places.items():
            fields: Any = {"players": " ".join(there), "event": text}
            pipeline.xadd(GatewayKeys(token).signals, fields, maxlen=MAX_UNREAD_SIGNALS, nomkstream=True)
        await pipeline.execute()
    return set().union(*places.values())
