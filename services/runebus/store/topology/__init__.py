"""The one place that knows whether the store is a server, a Sentinel group or a cluster.

Everything else gets a `Redis`. For one server with `replicas=0`, it is redis-py's own.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from time import monotonic

from redis.asyncio import Redis
from redis.asyncio.sentinel import Sentinel

from runebus.store.topology.address import MAX_CONNECTIONS, Address, Layout, name_of
from runebus.store.topology.cluster import Cluster
from runebus.store.topology.fast_paths import with_fast_paths
from runebus.store.topology.routed import FencedServer, Fences, OneServer, Routed


@asynccontextmanager
async def open_client(address: Address) -> AsyncIterator[Redis]:
    """It sends a command again only if a server has redirected it, and so has not run it."""
    async with AsyncExitStack() as stack:
        if address.layout is Layout.CLUSTER:
            cluster = Cluster(address)
            stack.push_async_callback(cluster.close)
            fences = Fences(cluster, address.replicas)
            stack.push_async_callback(fences.close)
            yield Routed(cluster, None if address.replicas == 0 else fences)
            return
        if address.layout is Layout.SENTINEL:
            sentinels = await stack.enter_async_context(_sentinels(address))
            client = with_fast_paths(sentinels.master_for(address.group, max_connections=MAX_CONNECTIONS))
        else:
            client = address.client()
        stack.push_async_callback(client.aclose)
        fences = Fences(OneServer(client), address.replicas)
        stack.push_async_callback(fences.close)
        if address.replicas != 0:
            yield FencedServer(client, fences)
            return
        # It is still watched for a failover, unless it is a socket on this host, as the embedded server is.
        if not address.server_url().startswith("unix:"):
            fences.of("")
        yield client


def unconfirmed(redis: Redis) -> Redis:
    """The same client, waiting for no replica: for what nobody is told, and may be lost."""
    return redis.unconfirmed if isinstance(redis, Routed) else redis


def replicas_asked(redis: Redis) -> int | None:
    """The setting. None is the default: as many as each primary has had."""
    return redis.fences.asked if isinstance(redis, Routed) and redis.fences else 0


async def waits_for_replicas(redis: Redis, key: str) -> bool:
    if not (isinstance(redis, Routed) and redis.fences):
        return False
    return monotonic() >= redis.fences.of(await redis.servers.owner(key.encode())).alone_until


def replica_shortage(redis: Redis) -> str:
    """Why play is paused and what to do, if a primary that this client uses lacks replicas."""
    return redis.fences.shortage() if isinstance(redis, Routed) and redis.fences else ""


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
