"""Finds the files that a store doesn't use, and deletes them if no other copy of the store can need them.

The store notes each file before it writes it. So a file that it knows nothing of is another copy's work.
"""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from redis.asyncio import Redis

from runebus.archive.archiver.claims import COMMITTED, call, disown_rivals_commit, end_turn
from runebus.archive.inventory import every_partition, needed_files
from runebus.archive.storage import Storage, StoredFile
from runebus.archive.storage.durable import PARTIAL_SUFFIX
from runebus.bus.streams.archived import LOG_FOLDER, STREAMS_FOLDER, Tombstone, mark_of
from runebus.errors import RunebusError
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition

_ARCHIVERS_FILE = re.compile(rf"\w+/[\w.]+/(\d+-\d+\.)?[0-9a-f]{{16}}(\.seal|{re.escape(PARTIAL_SUFFIX)})")


class Unused(NamedTuple):
    """`foreign` names what shows that another copy of the store may be using the archive."""

    files: list[StoredFile]
    foreign: list[str]

    def refusal(self) -> str:
        more = f" and {len(self.foreign) - 1:,} more" if len(self.foreign) > 1 else ""
        return (
            f"this store has no record of {self.foreign[0]}{more}. It may be an older copy of another store "
            "that needs these files: run this on the live one. A failover that lost writes, or Runebus "
            "0.1.0, leaves such files too; if no other copy uses this archive, add --only-copy"
        )


async def unused_files(redis: Redis, storage: Storage) -> Unused:
    """Those that the store doesn't point to, and never will. It is safe while archivers run."""
    found = [
        file
        for folder in (LOG_FOLDER, STREAMS_FOLDER)
        for file in await storage.files(folder, partial_too=True)
        if _ARCHIVERS_FILE.fullmatch(file.name)
    ]
    client: Any = redis
    own = set()
    for partition in await every_partition(redis):
        # After the listing, so that each file in it is committed by now or never.
        await end_turn(redis, partition)
        await disown_rivals_commit(redis, storage, partition)
        own |= {mark.decode() async for mark, _ in client.hscan_iter(ArchiveKeys(partition).written)}
    needed = set(await needed_files(redis))
    files = [file for file in found if file.name not in needed]
    foreign = [name for name, _ in files if not name.endswith(PARTIAL_SUFFIX) and mark_of(name) not in own]
    return Unused(files, foreign)


async def delete_unused(redis: Redis, storage: Storage, unused: Unused, *, only_copy: bool = False) -> None:
    if unused.foreign and not only_copy:
        raise RunebusError(f"nothing was deleted: {unused.refusal()}")
    marks = defaultdict(list)
    for name, _ in unused.files:
        await storage.delete(name)
        marks[name.split("/")[1]].append(mark_of(name))
    for partition in await every_partition(redis):
        if gone := marks[str(partition)]:
            await redis.hdel(ArchiveKeys(partition).written, *gone)


async def note_older_packs(redis: Redis, partition: Partition) -> None:
    """Once for each partition, note the packs that were committed by a release which kept no such note."""
    keys = ArchiveKeys(partition)
    client: Any = redis
    if await redis.hexists(keys.progress, "noted"):
        return
    tombstones = client.hscan_iter(keys.tombstones, count=1_000)
    for mark in {pack async for _, stored in tombstones for pack in Tombstone.parse(stored).packs}:
        await call(redis, partition, "written", [keys.written], mark, COMMITTED)
    await call(redis, partition, "note", [], "noted", 1)
