"""Which files a store's archive must hold and which it need not, and pointing the store at a copy of them."""

import re
from collections.abc import Callable
from typing import Any

from redis.asyncio import Redis

from runebus.archive.turn import end_turn, holding_archivers
from runebus.bus.archived import LOG_FOLDER, STREAMS_FOLDER, Tombstone, pack_name, read_whole, segment_name
from runebus.bus.connection import scan_entries
from runebus.bus.location import ID_FILE, id_in, location_of
from runebus.bus.partitions import partitions_of
from runebus.bus.registry import registered_kinds
from runebus.errors import RunebusError
from runebus.storage import Storage, StoredFile
from runebus.storage.durable import PARTIAL_SUFFIX
from runebus.storage.sealed import UnreadableFile
from runebus_contracts.archive import LOCATION, ArchiveKeys
from runebus_contracts.ids import Partition

# Told what is under way, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]

_ARCHIVERS_FILE = re.compile(rf"\w+/[\w.]+/(\d+-\d+\.)?[0-9a-f]{{16}}(\.seal|{re.escape(PARTIAL_SUFFIX)})")


def silently(stage: str, done: int, total: int | None) -> None:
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
            names.add(pack_name(partition, Tombstone.parse(stored).pack))
    return sorted(names)


async def unused_files(redis: Redis, storage: Storage) -> list[StoredFile]:
    """Those that the store doesn't point to, and never will. It is safe while archivers run."""
    found = []
    for partition in await every_partition(redis):
        for folder in (LOG_FOLDER, STREAMS_FOLDER):
            found += await storage.files(f"{folder}/{partition}", partial_too=True)
        # After the listing, so that each file in it is committed by now or never.
        await end_turn(redis, partition)
    needed = set(await needed_files(redis))
    return [file for file in found if file.name not in needed and _ARCHIVERS_FILE.fullmatch(file.name)]


async def verify(redis: Redis, storage: Storage, progress: Progress = silently) -> tuple[int, list[str]]:
    """Read every file that the store needs. Returns how many there are, and the fault of each bad one."""
    names, faults = await needed_files(redis), []
    for done, name in enumerate(names, 1):
        try:
            await read_whole(storage, name)
        except UnreadableFile as fault:
            faults.append(str(fault))
        progress("Checking files", done, len(names))
    return len(names), faults


async def move_archive(redis: Redis, url: str, progress: Progress = silently) -> Storage:
    """Point the store at a copy of its archive, if that copy is whole."""
    storage, location = Storage(url), await location_of(redis)
    if location is None:
        raise RunebusError("this store has no archive yet; give --archive to `runebus up`")
    if await id_in(storage) != location.id:
        raise RunebusError(f"{storage.url} lacks this store's {ID_FILE}; copy {location.url} there first")
    async with holding_archivers(redis):
        # A turn that is under way would put its file in the old place.
        for partition in await every_partition(redis):
            await end_turn(redis, partition)
        if faults := (await verify(redis, storage, progress))[1]:
            raise RunebusError(f"the copy isn't whole, so nothing changed: {faults[0]}")
        await redis.hset(LOCATION, "url", storage.url)
    return storage
