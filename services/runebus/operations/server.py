"""The Redis server's memory, and whether it is set up to lose data."""

from typing import Any

from msgspec import Struct
from redis.asyncio import Redis
from redis.exceptions import ResponseError

FULL_PERCENT = 90


class Server(Struct, frozen=True):
    """`max_memory` is 0 where there is no limit."""

    version: str
    used_memory: int
    max_memory: int


async def describe_server(redis: Redis) -> tuple[Server, list[str]]:
    """The server, and a warning for each way in which it could lose data or stop taking it."""
    info: Any = await redis.info()
    version = (
        f"Valkey {info['valkey_version']}" if "valkey_version" in info else f"Redis {info['redis_version']}"
    )
    server = Server(version, info["used_memory"], info.get("maxmemory", 0))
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
