"""Which folder holds a store's tables. Each whole set of them is an edition, and a marker file publishes it.

A rebuild writes a new edition beside the one that is being read. A store that lacks records which its
tables hold may be an older copy of another, so it leaves them alone and goes on in a branch of its own.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from redis.asyncio import Redis

from runebus.analytics.arrivals import ARRIVALS, has_arrival
from runebus.analytics.catalog import Catalog, TableGroup, catalog_of
from runebus.analytics.feed import log_end
from runebus.analytics.tables.file_names import (
    FOLDER,
    START,
    Listing,
    Position,
    Series,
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
from runebus.host.deployment import Deployment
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

    deployment: Deployment
    storage: Storage
    branch: str | None = None
    # The logs whose latest records they lack.
    behind: tuple[str, ...] = ()

    @property
    def catalog(self) -> Catalog:
        return catalog_of(self.deployment)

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


async def open_tables(bus: Bus, deployment: Deployment) -> tuple[Tables, Edition]:
    """The store's tables and their present edition, which is begun if there is none."""
    storage, branch = await bus.storage(), await branch_of(bus.redis)
    if (edition := (await _newest_editions(storage)).get(branch)) is None:
        series = await every_series(bus.redis, deployment)
        await publish(storage, edition := Edition(branch), await log_ends(bus.redis, series))
    return Tables(deployment, storage, branch), edition


async def publish(storage: Storage, edition: Edition, goals: Mapping[Series, Position]) -> None:
    """Queries turn to `edition`, and answer from it once its files reach the `goals`."""
    await set_goals(storage, edition.folder, goals)
    await storage.write(edition.marker, b"")


async def set_goals(storage: Storage, folder: str, goals: Mapping[Series, Position]) -> None:
    """A goal at a log's start says that the series began while the log was empty, and so is whole."""
    for series, goal in goals.items():
        await storage.write(goal_name(folder, series, goal), b"")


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


async def every_series(redis: Redis, deployment: Deployment) -> dict[Series, TableGroup]:
    groups = catalog_of(deployment).groups
    return {group.series(log): group for group in groups for log in await partitions_of(redis, group.kind)}


async def log_ends(redis: Redis, series: Iterable[Series]) -> dict[Series, Position]:
    return {each: Position.of(await log_end(redis, each.log)) for each in series}


async def is_in_log(redis: Redis, partition: Partition, part: TableFile) -> bool:
    """Whether the store has the very record with which the file ends."""
    if partition == ARRIVALS:
        return await has_arrival(redis, str(part.last))
    async for page in read_log_pages(redis, partition, id_before(str(part.last)), 1):
        return Position.of(page[0][0]) == part.last and digest(page[0]) == part.digest
    return False


async def unknown_part(redis: Redis, tables: Tables) -> TableFile | None:
    """A file that holds a record which the store doesn't have."""
    for series, parts in (await tables.listing()).parts.items():
        if (pieces := cover(parts)) and not await is_in_log(redis, series.log, pieces[-1].part):
            return pieces[-1].part
    return None


def digest(entry: Entry) -> str:
    return hashlib.blake2b(entry[1].get(b"json", b""), digest_size=6).hexdigest()


async def _newest_editions(storage: Storage) -> dict[str, Edition]:
    with suppress(MissingFile):
        markers = [name for name, _ in await storage.files(_MARKERS) if name.endswith(".edition")]
        return {edition.branch: edition for edition in sorted(filter(None, map(edition_of, markers)))}
    return {}
