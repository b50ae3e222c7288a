"""Limits on logins and new accounts. They are counted in the store, so more gateways allow no more."""

import hashlib
import ipaddress
import time
from typing import Any

from limits import RateLimitItem, RateLimitItemPerMinute, RateLimitItemPerSecond
from limits.aio.storage import RedisStorage
from limits.aio.strategies import FixedWindowRateLimiter
from redis.asyncio import Redis

from runebus.gateway.denial import Denied
from runebus.store.topology import unconfirmed
from runebus_contracts import gateway_keys as keys
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode
from runebus_domain.kernel.names import folded

PER_ADDRESS = RateLimitItemPerMinute(60)
PER_NAME_AND_ADDRESS = RateLimitItemPerMinute(10, 5)
# Higher than one address can reach, so that one stranger can't lock a player out.
PER_NAME = RateLimitItemPerMinute(200, 60)


class Attempts:
    def __init__(self, redis: Redis, signups_per_minute: int) -> None:
        pool: Any = redis.connection_pool
        storage = RedisStorage(
            "async+redis://", implementation="redispy", key_prefix=keys.ATTEMPTS, connection_pool=pool
        )
        # It takes only a pool, and a cluster has one for each node.
        bridge: Any = storage.bridge
        bridge.storage = unconfirmed(redis)
        bridge.register_scripts()
        self._limiter = FixedWindowRateLimiter(storage)
        self._signups = RateLimitItemPerMinute(signups_per_minute)

    async def count_signup(self, address: str) -> None:
        if not self._signups.amount:
            raise Denied(Code.FORBIDDEN, "this server takes no new accounts")
        await self._count(self._signups, "new accounts", _key(network_of(address)))

    async def count_address(self, address: str) -> None:
        """For a login that names nobody, as one with an ID token."""
        await self._count(PER_ADDRESS, "logins", _key(network_of(address)))

    async def count_login(self, address: str, name: str) -> None:
        network, name = network_of(address), folded(name)
        await self.count_address(address)
        await self._count(PER_NAME_AND_ADDRESS, "logins", _key(network, name))
        await self._count(PER_NAME, "logins", _key(name))

    async def count(self, what: str, count: int, seconds: int, key: str) -> None:
        """For a service's own limit."""
        await self._count(RateLimitItemPerSecond(count, seconds), what, _key(key))

    async def forgive(self, address: str, name: str) -> None:
        """After the right password."""
        await self._limiter.clear(PER_NAME_AND_ADDRESS, "logins", _key(network_of(address), folded(name)))

    async def _count(self, limit: RateLimitItem, what: str, key: str) -> None:
        if not await self._limiter.hit(limit, what, key):
            wait = max((await self._limiter.get_window_stats(limit, what, key)).reset_time - time.time(), 1)
            raise Denied(GatewayCode.RATE_LIMITED, f"too many {what}; wait {wait:.0f} s", round(wait))


def network_of(address: str) -> str:
    """One household has a whole /64 of IPv6 addresses."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def _key(*parts: str) -> str:
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=12).hexdigest()
