"""Puts a backup into an empty store."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any

from redis.asyncio import Redis

from runebus.archive.backup.parts import BackupPart, BackupSummary, Copy, File, Keys, read_parts
from runebus.archive.inventory import Progress, no_progress
from runebus.archive.storage import Storage, is_file_name
from runebus.archive.storage.location import check_storage, id_in
from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.job import Bus
from runebus.errors import RunebusError
from runebus.store.topology import primaries
from runebus_contracts.archive import PREFIX, RESTORING

_ADD = {"string": "SET", "hash": "HSET", "set": "SADD", "zset": "ZADD", "list": "RPUSH"}
# An earlier copy of the stream may have made the group.
_SET_GROUP = """redis.pcall('XGROUP', 'CREATE', KEYS[1], ARGV[1], ARGV[2], 'MKSTREAM')
redis.call('XGROUP', 'SETID', KEYS[1], ARGV[1], ARGV[2])"""


async def check_backup(path: Path, progress: Progress = no_progress) -> tuple[str, BackupSummary]:
    """Read the whole file. Returns the backup's id and its summary."""
    async for part in _parts(path, "Checking the backup", progress):
        if isinstance(part.holds, File) and not is_file_name(part.holds.name):
            raise UnreadableFile(
                f"{path} holds a file called {part.holds.name[:100]!r}, which no archive has"
            )
        if isinstance(part.holds, Keys) and not all(
            c.key.startswith(PREFIX.encode()) for c in part.holds.copies
        ):
            raise UnreadableFile(f"{path} holds a key that isn't under {PREFIX}")
    assert isinstance(part.holds, BackupSummary)
    return part.backup, part.holds


async def restore_backup(bus: Bus, path: Path, progress: Progress = no_progress) -> BackupSummary:
    """Nothing is written unless the whole file is sound. If it is cut short, it can be run again."""
    redis = bus.redis
    await _require_empty(bus)
    backup, summary = await check_backup(path, progress)
    if bus.archive:
        await check_storage(Storage(bus.archive))
    # Again, since the check may have taken a while.
    await _require_empty(bus)
    if await redis.set(RESTORING, backup, nx=True, get=True) not in (None, backup.encode()):
        raise RunebusError("this store holds part of another backup; finish that restore, or empty the store")
    storage = await bus.storage()
    async for part in _parts(path, "Restoring", progress):
        if part.backup != backup:
            raise UnreadableFile(f"{path} was replaced during the restore")
        if isinstance(part.holds, File):
            await storage.write(part.holds.name, part.holds.data)
        elif isinstance(part.holds, Keys):
            await _write(redis, part.holds.copies)
    await redis.delete(RESTORING)
    return summary


async def _require_empty(bus: Bus) -> None:
    if await bus.redis.exists(RESTORING):
        return
    for primary in (await primaries(bus.redis)).values():
        async for key in primary.scan_iter(f"{PREFIX}*", count=1_000):
            raise RunebusError(
                f"the store isn't empty: it has {key.decode(errors='replace')}; restore needs a new one"
            )
    if bus.archive and await id_in(storage := Storage(bus.archive)) is not None:
        raise RunebusError(f"{storage.url} holds an archive already; restore needs an empty folder or prefix")


async def _parts(path: Path, stage: str, progress: Progress) -> AsyncIterator[BackupPart]:
    parts, size = read_parts(path), None
    while found := await asyncio.to_thread(next, parts, None):
        size = size or (await asyncio.to_thread(path.stat)).st_size
        yield found[0]
        progress(f"{stage} (KiB)", found[1] // 1024, size // 1024)


async def _write(redis: Redis, copies: Sequence[Copy]) -> None:
    pipeline: Any = redis.pipeline(transaction=False)
    for copy in copies:
        for command in _commands(copy):
            pipeline.execute_command(*command)
    await pipeline.execute()


def _commands(copy: Copy) -> Iterator[Sequence[Any]]:
    if copy.replaces:
        yield "UNLINK", copy.key
    if copy.type == "stream":
        yield from (("XADD", copy.key, *entry) for entry in copy.items)
        if copy.oldest is not None:
            yield "XTRIM", copy.key, "MINID", copy.oldest
        for group, place in copy.groups.items():
            yield "EVAL", _SET_GROUP, 1, copy.key, group, place
    elif copy.items:
        yield _ADD[copy.type], copy.key, *copy.items
    if copy.ttl_ms >= 0:
        yield "PEXPIRE", copy.key, copy.ttl_ms
