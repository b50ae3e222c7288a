"""FastStream's broker for each layout. Its connections only read, so they may repeat themselves."""

from typing import Any

from faststream.redis import RedisBroker, RedisClusterBroker, RedisSentinelBroker
from redis.asyncio.sentinel import SentinelManagedSSLConnection

from runebus.bus.topology.address import MAX_CONNECTIONS, Address, Layout


def broker_for(url: str, **options: Any) -> RedisBroker:
    address = Address.parse(url)
    options["max_connections"] = MAX_CONNECTIONS
    if address.layout is Layout.CLUSTER:
        return RedisClusterBroker(address.server_url(), startup_nodes=address.hosts[1:], **options)
    if address.layout is Layout.SENTINEL:
        if address.options().get("ssl"):
            # FastStream would pass on the plain TLS class, which never asks a sentinel.
            options["connection_class"] = SentinelManagedSSLConnection
        return RedisSentinelBroker(
            address.server_url(),
            sentinels=address.hosts,
            sentinel_master_name=address.group,
            sentinel_kwargs=address.sentinel_options(),
            **options,
        )
    return RedisBroker(address.server_url(), **options)
