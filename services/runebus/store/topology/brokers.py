"""FastStream's broker for each layout. Its connections only read, so they may repeat themselves."""

from typing import Any

from faststream.redis import RedisBroker, RedisClusterBroker, RedisSentinelBroker
from faststream.redis.configs.state import RedisClusterConnectionState
from redis.asyncio.sentinel import SentinelManagedSSLConnection

from runebus.store.topology.address import MAX_CONNECTIONS, Address, Layout
from runebus.store.topology.cluster import Cluster
from runebus.store.topology.routed import Routed


def broker_for(url: str, **options: Any) -> RedisBroker:
    address = Address.parse(url)
    options["max_connections"] = MAX_CONNECTIONS
    if address.layout is Layout.CLUSTER:
        return _ClusterBroker(address, **options)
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


class _ClusterBroker(RedisClusterBroker):
    """Reads through our own client. redis-py's looks for a hung primary's successor only once a read has
    timed out, and a subscriber is always replaced before that."""

    def __init__(self, address: Address, **options: Any) -> None:
        self._address = address
        super().__init__(address.server_url(), **options)

    def _make_connection_state(self, connection_options: dict[str, Any], kwargs: dict[str, Any]) -> Any:
        return _ClusterConnection(Cluster(self._address))


class _ClusterConnection(RedisClusterConnectionState):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__()
        self._cluster = cluster

    async def connect(self) -> Any:
        client: Any = Routed(self._cluster)
        self._client, self._connected = client, True
        return client

    async def disconnect(self) -> None:
        await super().disconnect()
        await self._cluster.close()
