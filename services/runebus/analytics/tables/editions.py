"""Which folder holds a store's tables. Each whole set of them is an edition, and a marker file publishes it.

A rebuild writes a new edition beside the one that is being read. A store that lacks records which its
tables hold may be an older copy of another, so it leaves them alone and goes on in a branch of its own.
"""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from redis.asyncio import Redis

from runebus.analytics.feed import log_end
from runebus.analytics.screening import KINDS
from runebus.analytics.tables.file_names import (
    FOLDER,
    START,
    Listing,
    Position,
    TableFile,
    cover,
    goal_name,
    list_folder,
)
from runebus.archive.storage import MissingFile, Storage, StoredFile
from runebus.bus.job import Bus
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.archived import table_files
from runebus.bus.streams.log import read_log_pages
from runebus.store.connection import Entry, id_before
from runebus_contracts.archive import TABLES_BRANCH
from runebus_contracts.ids import Partition

MAIN = "main"

_MARKERS = f"{FOLDER}/editions"
_EDITION = re.compile(rf"{FOLDER}/(?:editions/)?([0-9a-z]+)_(\d+)[./]")


class Edition(NamedTuple):
    """Of those that are published on a branch, the one with the highest number is read."""

    branch: str
    number: int = 0

    @property
    def folder(self) -> str:
        return FOLDER if self == (MAIN, 0) else f"{FOLDER}/{self.branch}_{self.number}"

    @property
    def marker(self) -> str:
        return f"{_MARKERS}/{self.branch}_{self.number}.edition"


class Tables(NamedTuple):
    """A store's tables. With no store to ask, `branch` is None and the files alone decide."""

    storage: Storage
    branch: str | None = None
    # The logs whose latest records they lack.
    behind: tuple[str, ...] = ()

    async def edition(self) -> Edition:
        newest = await _newest_editions(self.storage)
        if self.branch is not None:
            return newest.get(self.branch, Edition(self.branch))
        if len(newest) < 2:
            return next(iter(newest.values()), Edition(MAIN))
        return max([(await self._reach(edition), edition) for edition in newest.values()])[1]

    async def listing(self) -> Listing:
        """Of one edition, which wasn't replaced and deleted while it was being listed."""
        edition = await self.edition()
        while True:
            listing = await list_folder(self.storage, edition.folder)
            listed, edition = edition, await self.edition()
            if listed == edition:
                return listing

    async def _reach(self, edition: Edition) -> Position:
        parts = (await list_folder(self.storage, edition.folder)).parts
        return max((part.last for found in parts.values() for part in found), default=START)


async def open_tables(bus: Bus) -> tuple[Tables, Edition]:
    """The store's tables and their present edition, which is begun if there is none."""
    storage, branch = await bus.storage(), await branch_of(bus.redis)
    if (edition := (await _newest_editions(storage)).get(branch)) is None:
        await publish(storage, edition := Edition(branch), await log_ends(bus.redis))
    return Tables(storage, branch), edition


async def publish(storage: Storage, edition: Edition, goals: Mapping[Partition, Position]) -> None:
    """Queries turn to `edition`, and answer from it once its files reach the `goals`."""
    for partition, goal in goals.items():
        if goal > START:
            await storage.write(goal_name(edition.folder, partition, goal), b"")
    await storage.write(edition.marker, b"")


async def branch_of(redis: Redis) -> str:
    stored: Any = await redis.get(TABLES_BRANCH)
    return str(stored.decode()) if stored else MAIN


async def other_branches(tables: Tables) -> list[StoredFile]:
    files = await table_files(tables.storage)
    return [file for file in files if (edition := edition_of(file.name)) and edition.branch != tables.branch]


def edition_of(name: str) -> Edition | None:
    """None for a file of another format."""
    if found := _EDITION.match(name):
        return Edition(found[1], int(found[2]))
    return Edition(MAIN) if name.startswith(f"{FOLDER}/") else None


async def log_ends(redis: Redis) -> dict[Partition, Position]:
    logs = [partition for kind in KINDS for partition in await partitions_of(redis, kind)]
    return {partition: Position.of(await log_end(redis, partition)) for partition in logs}


async def is_in_log(redis: Redis, partition: Partition, part: TableFile) -> bool:
    """Whether the store has the very record with which the file ends."""
    async for page in read_log_pages(redis, partition, id_before(str(part.last)), 1):
        return Position.of(page[0][0]) == part.last and digest(page[0]) == part.digest
    return False


async def unknown_part(redis: Redis, tables: Tables) -> TableFile | None:
    """A file that holds a record which the store doesn't have."""
    for partition, parts in (await tables.listing()).parts.items():
        if (pieces := cover(parts)) and not await is_in_log(redis, partition, pieces[-1].part):
            return pieces[-1].part
    return None


def digest(entry: Entry) -> str:
    return hashlib.blake2b(entry[1].get(b"json", b""), digest_size=6).hexdigest()


async def _newest_editions(storage: Storage) -> dict[str, Edition]:
    with suppress(MissingFile):
        markers = [name for name, _ in await storage.files(_MARKERS) if name.endswith(".edition")]
        return {edition.branch: edition for edition in sorted(filter(None, map(edition_of, markers)))}
    return {}
