"""Which files a store's archive must hold, and whether they are sound."""

from collections.abc import Callable
from typing import Any

from redis.asyncio import Redis

from runebus.archive.storage import Storage
from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.leases.registry import registered_kinds
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.archived import Tombstone, pack_name, read_whole, segment_name
from runebus.store.connection import scan_entries
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition

# Told what is under way, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(stage: str, done: int, total: int | None) -> None:
    """Shows no progress."""


async def every_partition(redis: Redis) -> list[Partition]:
    return [
        partition for kind in await registered_kinds(redis) for partition in await partitions_of(redis, kind)
    ]


async def needed_files(redis: Redis) -> list[str]:
    names = set()
    for partition in await every_partition(redis):
        keys = ArchiveKeys(partition)
        async for last, fields in scan_entries(redis, keys.segments):
            names.add(segment_name(partition, last.decode(), fields[b"mark"].decode()))
        client: Any = redis
        async for _, stored in client.hscan_iter(keys.tombstones, count=1_000):
            names.update(pack_name(partition, pack) for pack in Tombstone.parse(stored).packs)
    return sorted(names)


async def verify(redis: Redis, storage: Storage, progress: Progress = no_progress) -> tuple[int, list[str]]:
    """Read every file that the store needs. Returns how many there are, and the fault of each bad one."""
    names, faults = await needed_files(redis), []
    for done, name in enumerate(names, 1):
        try:
            await read_whole(storage, name)
        except UnreadableFile as fault:
            faults.append(str(fault))
        progress("Checking files", done, len(names))
    return len(names), faults
