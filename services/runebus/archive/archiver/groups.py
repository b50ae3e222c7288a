"""How long a log is kept for outside consumer groups, and the warning that comes well before that ends."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import OutOfMemoryError, ResponseError

from runebus.bus.clock import partition_time
from runebus.store.connection import order_of, read_range
from runebus.store.topology import unconfirmed
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

# Shares of the memory that the server may use.
WARN_SHARE, TRIM_SHARE = 0.5, 0.8
# Without `maxmemory`, it may use this share of its host's: a rewrite of its file can take as much again.
HOST_SHARE = 0.5
WARN_SECONDS = 3_600
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")

# A script with a key, so that on a cluster it is the log's own primary that answers.
_INFO = "#!lua flags=no-writes\nreturn redis.call('INFO', 'memory')"
_REFUSED_WHEN_FULL = "#!lua\nreturn 0"


async def needs_of_groups(redis: Redis, key: str) -> dict[bytes, str]:
    """For each outside group that isn't done, the first entry that it has yet to read or to acknowledge."""
    needs = {}
    groups: Any = await redis.xinfo_groups(key)
    for group in groups:
        after = f"({group['last-delivered-id'].decode()}"
        waiting = [entry for entry, _ in await read_range(redis, key, after, "+", 1)]
        if group["pending"]:
            pending: Any = await redis.xpending(key, group["name"])
            waiting += filter(None, [pending["min"]])
        if waiting:
            needs[group["name"]] = min(waiting, key=order_of).decode()
    return needs


async def memory_share(redis: Redis, key: str) -> float:
    """How full the server that holds `key` is. If it won't say, 1 while it refuses writes and otherwise 0."""
    client: Any = unconfirmed(redis)
    with suppress(ResponseError):
        lines = (await client.eval(_INFO, 1, key)).decode().splitlines()
        info = dict(line.split(":", 1) for line in lines if ":" in line)
        host = min(int(info.get("total_system_memory", 0)), _container_limit(client))
        if limit := int(info.get("maxmemory", 0)) or host * HOST_SHARE:
            return int(info["used_memory"]) / limit
    try:
        return float(await client.eval(_REFUSED_WHEN_FULL, 1, key))
    except OutOfMemoryError:
        return 1


def _container_limit(client: Any) -> float:
    """INFO gives the whole host's memory. A server on a Unix socket, as the embedded one is, shares ours."""
    with suppress(AttributeError, OSError, ValueError):
        if "path" in client.connection_pool.connection_kwargs:
            return int(CONTAINER_LIMIT.read_text())
    return float("inf")


async def group_warnings(redis: Redis, partition: Partition, progress: dict[str, str]) -> dict[str, str]:
    """By group. `progress` has the settings with which the log was last swept."""
    key = PartitionKeys(partition).log
    if "retain_seconds" not in progress or not (needs := await needs_of_groups(redis, key)):
        return {}
    now, share = await partition_time(redis, partition), await memory_share(redis, key)
    if "group_lag_seconds" in progress:
        lag = float(progress["group_lag_seconds"])
        patience, end = min(WARN_SECONDS, lag / 2), f"they are trimmed at {lag:,.0f} s"
    else:
        patience, end = WARN_SECONDS, f"they are trimmed at {TRIM_SHARE:.0%}"
    warnings = {}
    for group, needed in needs.items():
        # The newest entry is never trimmed, and keeps no other in Redis.
        if not await read_range(redis, key, f"({needed}", "+", 1):
            continue
        name, age = group.decode(errors="replace"), (now - order_of(needed)[0]) / 1000
        if age >= float(progress["retain_seconds"]) and (age >= patience or share >= WARN_SHARE):
            warnings[name] = (
                f"the group {name} is {age:,.0f} s behind on {partition}, and Redis keeps its entries; "
                f"memory is {share:.0%} full, and {end}. Start its consumer, or destroy the group"
            )
    return warnings
