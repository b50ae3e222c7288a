"""Each primary's memory, and whether it is set up to lose data."""

from typing import Any

from msgspec import Struct
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from runebus.bus.topology import primaries, replicas_awaited

FULL_PERCENT = 90


class Server(Struct, frozen=True):
    """`max_memory` is 0 where there is no limit. Only a cluster's primaries have a `name`."""

    version: str
    used_memory: int
    max_memory: int
    name: str = ""
    replicas: int = 0


async def describe_primaries(redis: Redis) -> tuple[list[Server], list[str]]:
    """Each one, and a warning for each way in which one could lose data or stop taking it."""
    servers, warnings = [], []
    for name, primary in (await primaries(redis)).items():
        server, own = await _describe(primary, name)
        own += _replica_warnings(server.replicas, replicas_awaited(redis))
        servers.append(server)
        warnings += [f"{name}: {warning}" if name else warning for warning in own]
    return servers, warnings


def fullest(servers: list[Server]) -> Server:
    return max(servers, key=lambda s: (s.used_memory / s.max_memory if s.max_memory else 0, s.used_memory))


def _replica_warnings(attached: int, awaited: int) -> list[str]:
    if attached < awaited:
        return [f"it has {attached} of the {awaited} replicas that are waited for: its partitions are paused"]
    if attached and not awaited:
        return ["no replica is waited for: a failover can lose acknowledged commands; see --replicas"]
    return []


async def _describe(redis: Redis, name: str) -> tuple[Server, list[str]]:
    info: Any = await redis.info()
    version = (
        f"Valkey {info['valkey_version']}" if "valkey_version" in info else f"Redis {info['redis_version']}"
    )
    links = [info.get(f"slave{number}", {}) for number in range(info.get("connected_slaves", 0))]
    replicas = sum(link.get("state") == "online" for link in links)
    server = Server(version, info["used_memory"], info.get("maxmemory", 0), name, replicas)
    warnings = []
    if not info.get("aof_enabled"):
        warnings.append("appendonly is off: a restart loses every write since the last snapshot")
    else:
        warnings += await _sync_warnings(redis)
    if info.get("aof_last_write_status", "ok") != "ok":
        warnings.append("the last write to the append-only file failed: is the disk full?")
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        warnings.append(f"maxmemory-policy is {policy}, not noeviction: a full server deletes keys")
    if server.max_memory and server.used_memory * 100 >= server.max_memory * FULL_PERCENT:
        warnings.append(f"memory is at least {FULL_PERCENT}% full: a full server refuses commands")
    return server, warnings


async def _sync_warnings(redis: Redis) -> list[str]:
    try:
        config: Any = await redis.config_get("appendfsync", "no-appendfsync-on-rewrite")
    except ResponseError:
        return ["CONFIG GET is refused, so check for yourself that appendfsync is always"]
    if (sync := config.get("appendfsync")) != "always":
        return [f"appendfsync is {sync}, not always: a crash of the host loses acknowledged commands"]
    if config.get("no-appendfsync-on-rewrite") == "yes":
        return ["no-appendfsync-on-rewrite is on: a crash during a rewrite loses acknowledged commands"]
    return []
