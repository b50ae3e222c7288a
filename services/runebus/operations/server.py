"""Each primary's memory, and whether it is set up to lose data."""

from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from runebus.store.topology import primaries, replicas_asked, unconfirmed
from runebus.store.topology.replicas import count_replicas, is_refusal, shortage
from runebus_contracts import keys

FULL_PERCENT = 90

# It may write, so a replica refuses it, as does a server whose disk has failed. A full one doesn't.
_AS_IF_WRITING = "#!lua flags=allow-oom\nreturn 1"


class Server(Struct, frozen=True):
    """`max_memory` is 0 where there is no limit. Only a cluster's primaries have a `name`.

    Without `has_info` the server has refused INFO, and its version and memory are unknown.
    """

    version: str
    used_memory: int
    max_memory: int
    name: str = ""
    replicas: int = 0
    replicas_awaited: int = 0
    has_info: bool = True


async def check_writable(redis: Redis) -> None:
    """Raises unless the store is reached at a primary. A replica answers a ping just as well."""
    client: Any = unconfirmed(redis)
    await client.eval(_AS_IF_WRITING, 1, keys.LAYOUT)


async def describe_primaries(redis: Redis) -> tuple[list[Server], list[str]]:
    """Each one, and a warning for each way in which one could lose data or stop taking it."""
    # A primary that refuses writes is still described, since that shows why.
    with suppress(ResponseError):
        await check_writable(redis)
    servers, warnings, asked = [], [], replicas_asked(redis)
    for name, primary in (await primaries(redis)).items():
        server, own = await _describe(primary, name)
        attached, awaited = await replicas_of(primary, asked)
        if attached < awaited:
            own.append(shortage(attached, awaited, is_remembered=asked is None))
        elif attached and not awaited:
            own.append("no replica is waited for: a failover can lose acknowledged commands; see --replicas")
        servers.append(replace(server, replicas=attached, replicas_awaited=awaited))
        warnings += [f"{name}: {warning}" if name else warning for warning in own]
    return servers, warnings


def fullest(servers: list[Server]) -> Server:
    return max(servers, key=lambda s: (s.used_memory / s.max_memory if s.max_memory else 0, s.used_memory))


async def replicas_of(primary: Redis, asked: int | None) -> tuple[int, int]:
    """How many are attached, and how many a process with the setting `asked` waits for."""
    try:
        attached, remembered = await count_replicas(primary)
    except ResponseError as error:
        # A server that won't count its replicas can be used only without waiting for any.
        if asked == 0 and is_refusal(error):
            return 0, 0
        raise
    return attached, 0 if asked == 0 else max(asked or remembered, attached)


async def _describe(redis: Redis, name: str) -> tuple[Server, list[str]]:
    try:
        info: Any = await redis.info()
    except ResponseError as error:
        if not is_refusal(error):
            raise
        unknown = "INFO is refused, so check for yourself that appendonly is on and memory isn't running out"
        return Server("Redis", 0, 0, name, has_info=False), [unknown]
    version = (
        f"Valkey {info['valkey_version']}" if "valkey_version" in info else f"Redis {info['redis_version']}"
    )
    server = Server(version, info["used_memory"], info.get("maxmemory", 0), name)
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
