"""Has every server write its files afresh. Until then they hold what has been deleted."""

import asyncio
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

from runebus.store.topology import primary_urls
from runebus.store.topology.address import Address, name_of

POLL_SECONDS = 0.05
CATCH_UP_SECONDS = 10


class _Unfinished(Exception):
    pass


async def rewrite_files(url: str, progress: Callable[[str], None]) -> list[str]:
    """Waits for every primary and attached replica. Returns what went wrong, server by server."""
    faults = []
    for primary in await primary_urls(url):
        faults += await _rewrite_from(primary, None, progress)
    return faults


async def _rewrite_from(url: str, offset: int | None, progress: Callable[[str], None]) -> list[str]:
    """A server and its replicas. A replica must first reach its primary's `offset`."""
    parts, faults, replicas = urlsplit(url), [], []
    called = f"the {'server' if offset is None else 'replica'} {parts.netloc.rpartition('@')[2]}".rstrip()
    progress(called)
    async with Address.parse(url).client() as server:
        try:
            replication = await _replication(server, offset)
            replicas = [each for each in replication.values() if isinstance(each, dict) and "port" in each]
            await _rewrite(server, replication)
        except (RedisError, _Unfinished) as error:
            faults.append(f"{called}: {error}")
    login = "".join(parts.netloc.rpartition("@")[:2])
    for replica in replicas:
        scheme = "redis" if parts.scheme == "unix" else parts.scheme
        beside = f"{scheme}://{login}{name_of(str(replica['ip']), replica['port'])}?{parts.query}"
        faults += await _rewrite_from(beside, replication["master_repl_offset"], progress)
    return faults


async def _replication(server: Redis, offset: int | None) -> dict[str, Any]:
    for _ in range(round(CATCH_UP_SECONDS / POLL_SECONDS)):
        found: dict[str, Any] = await server.info("replication")
        if offset is None or (
            found.get("master_link_status") == "up" and found["slave_repl_offset"] >= offset
        ):
            return found
        await asyncio.sleep(POLL_SECONDS)
    raise _Unfinished(f"it hasn't caught up with its primary in {CATCH_UP_SECONDS} s")


async def _rewrite(server: Redis, replication: dict[str, Any]) -> None:
    persistence = await server.info("persistence")
    if persistence["aof_enabled"]:
        await _run(server, "BGREWRITEAOF", "aof_last_bgrewrite_status")
    # A replica gets its data as a snapshot file, and keeps that file when it is promoted.
    was_replica = replication["role"] != "master" or replication.get("second_repl_offset", -1) != -1
    was_loaded = not persistence["aof_enabled"] and persistence.get("rdb_last_load_keys_loaded")
    if was_replica or was_loaded or persistence.get("rdb_saves") or await _saves_snapshots(server):
        await _run(server, "BGSAVE", "rdb_last_bgsave_status")


async def _saves_snapshots(server: Redis) -> bool:
    try:
        return any((await server.config_get("save")).values())
    except ResponseError:
        return True


async def _run(server: Any, command: str, status: str) -> None:
    """One that is already running began before the deletion, so it won't do."""
    while True:
        await _until_idle(server)
        try:
            await server.execute_command(command)
            break
        except ResponseError as error:
            if not any(words in str(error) for words in ("in progress", "child process is active")):
                raise _Unfinished(f"it refuses {command}: {error}") from None
    if (await _until_idle(server))[status] != "ok":
        raise _Unfinished(f"its {command} failed; its log says why")


async def _until_idle(server: Redis) -> dict[str, Any]:
    busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
    while True:
        found: dict[str, Any] = await server.info("persistence")
        if not any(map(found.get, busy)):
            return found
        await asyncio.sleep(POLL_SECONDS)
