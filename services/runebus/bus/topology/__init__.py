"""The one place that knows whether the store is a server, a Sentinel group or a cluster.

Everything else gets a `Redis`. For one server that waits for no replica, it is redis-py's own.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from redis.asyncio import Redis
from redis.asyncio.sentinel import Sentinel

from runebus.bus.topology.address import MAX_CONNECTIONS, Address, Layout, name_of
from runebus.bus.topology.cluster import Cluster
from runebus.bus.topology.quick import quickened
from runebus.bus.topology.routed import OneServer, Routed


@asynccontextmanager
async def open_client(address: Address) -> AsyncIterator[Redis]:
    """It sends a command again only if a server has redirected it, and so has not run it."""
    async with AsyncExitStack() as stack:
        if address.layout is Layout.CLUSTER:
            cluster = Cluster(address)
            stack.push_async_callback(cluster.close)
            yield Routed(cluster, address.replicas)
            return
        if address.layout is Layout.SENTINEL:
            sentinels = await stack.enter_async_context(_sentinels(address))
            client = quickened(sentinels.master_for(address.group, max_connections=MAX_CONNECTIONS))
        else:
            client = address.client()
        stack.push_async_callback(client.aclose)
        yield Routed(OneServer(client), address.replicas) if address.replicas else client


def unconfirmed(redis: Redis) -> Redis:
    """The same client, waiting for no replica: for what nobody is told, and may be lost."""
    return redis.unconfirmed if isinstance(redis, Routed) else redis


def replicas_awaited(redis: Redis) -> int:
    return redis.replicas if isinstance(redis, Routed) else 0


async def primaries(redis: Redis) -> dict[str, Redis]:
    """A client for each primary, for commands that name no key. Only a cluster's have names."""
    return await redis.servers.primaries() if isinstance(redis, Routed) else {"": redis}


async def primary_of(redis: Redis, key: str) -> str:
    """Its name among `primaries`."""
    return await redis.servers.owner(key.encode()) if isinstance(redis, Routed) else ""


async def primary_urls(url: str) -> dict[str, list[range]]:
    """A plain URL for each primary as of now, with the slots that it serves if it is a cluster's."""
    address = Address.parse(url)
    if address.layout is Layout.SERVER:
        return {address.server_url(): []}
    if address.layout is Layout.SENTINEL:
        async with _sentinels(address) as sentinels:
            return {address.server_url(name_of(*await sentinels.discover_master(address.group))): []}
    cluster = Cluster(address)
    try:
        return {address.server_url(name): slots for name, slots in (await cluster.slots()).items()}
    finally:
        await cluster.close()


@asynccontextmanager
async def _sentinels(address: Address) -> AsyncIterator[Sentinel]:
    group = Sentinel(address.hosts, sentinel_kwargs=address.sentinel_options(), **address.options())
    try:
        yield group
    finally:
        for sentinel in group.sentinels:
            await sentinel.aclose()
