"""Brings one log's files up to its end. The files alone say how far that has got, so rivals are safe."""

import secrets
from collections.abc import Callable
from typing import NamedTuple

import structlog

from runebus.analytics.catalog import TableGroup, catalog_of
from runebus.analytics.feed import log_end
from runebus.analytics.tables.editions import Edition, digest, is_in_log, open_tables, set_goals
from runebus.analytics.tables.file_names import (
    START,
    FileSlice,
    Position,
    TableFile,
    cover,
    end_of,
    goal_name,
    list_folder,
    part_name,
)
from runebus.analytics.writing import parquet
from runebus.analytics.writing.compaction import superseded, worth_merging
from runebus.analytics.writing.editions import branch_off
from runebus.analytics.writing.rows import FaultyTable, RowMaker
from runebus.archive.storage import Storage, StorageError
from runebus.bus.clock import store_time
from runebus.bus.job import Bus
from runebus.bus.streams.log import read_log_pages
from runebus.bus.upgrades.releases import LeftToNewer
from runebus.errors import RunebusError
from runebus.host.deployment import Deployment
from runebus.store.connection import StoreUnavailable
from runebus_contracts.ids import Partition

# A new file ends with the entry that takes its rows past this much JSON.
MAX_NEW_BYTES = 32 * 2**20

log = structlog.get_logger()


class LogFiles(NamedTuple):
    """One log's files in the edition in `folder`. They have no gap up to the entry `end`."""

    storage: Storage
    folder: str
    parts: list[TableFile]
    goals: list[Position]
    end: Position


class Writer:
    """It writes one `group` of tables, by default that of the log's own service.

    They go to the store's present edition, or else to the `unpublished` one of a rebuild.
    """

    def __init__(
        self,
        bus: Bus,
        deployment: Deployment,
        partition: Partition,
        group: TableGroup | None = None,
        unpublished: Edition | None = None,
    ) -> None:
        self.partition = partition
        self._bus = bus
        self._deployment = deployment
        self._group = group or catalog_of(deployment).main_group(partition.kind)
        self.series = self._group.series(partition)
        self._unpublished = unpublished
        self._maker: RowMaker | None = None

    def forget(self) -> None:
        self._maker = None

    async def catch_up(self, on_record: Callable[[], None] = lambda: None) -> Position:
        """Write all that the log holds now. Returns the entry up to which the files are durable."""
        target = await self.log_end()
        files = await self._sound_files()
        while files.end < target and await self._write_next(files, target, on_record):
            files = await self._sound_files()
        return files.end

    async def compact(self) -> None:
        """Merge small files, and delete those that a merged one replaced long enough ago."""
        files = await self._sound_files()
        for part in superseded(files.parts, await store_time(self._bus.redis)):
            await files.storage.delete(part.name)
        while run := worth_merging(cover(files.parts)):
            first, last = run[0].part, run[-1].part
            pieces = [FileSlice(first, first.after), *run[1:]]
            data = await parquet.merged(files.storage, self._group.rows, pieces)
            await self._store(files, first.after, last.last, last.digest, data)
            files = await self._sound_files()

    async def log_end(self) -> Position:
        return Position.of(await log_end(self._bus.redis, self.partition))

    async def _sound_files(self) -> LogFiles:
        """The log's files, in an edition that holds no record which the store lacks."""
        while True:
            tables, edition = await open_tables(self._bus, self._deployment)
            edition = self._unpublished or edition
            listing = await list_folder(tables.storage, edition.folder, self.series)
            parts, goals = listing.parts[self.series], listing.goals[self.series]
            if not listing.has_begun(self.series):
                # Queries wait for the history that there is now, so they never see a part of it.
                goals = [await self.log_end()]
                await set_goals(tables.storage, edition.folder, {self.series: goals[0]})
            pieces = cover(parts)
            if max(goals, default=START) <= await self.log_end() and (
                not pieces or await is_in_log(self._bus.redis, self.partition, pieces[-1].part)
            ):
                return LogFiles(tables.storage, edition.folder, parts, goals, end_of(pieces))
            if self._unpublished:
                raise RunebusError(f"{self.partition} lost records during the rebuild; run it again")
            log.warning("the tables hold records that the log lacks; branching off", log=str(self.partition))
            self.forget()
            await branch_off(self._bus, tables, edition)

    async def _write_next(self, files: LogFiles, target: Position, on_record: Callable[[], None]) -> bool:
        maker = self._maker = self._maker or RowMaker(
            self._bus, self._deployment, self._group, self.partition
        )
        pending, last = parquet.PendingRows(), None
        async for page in read_log_pages(self._bus.redis, self.partition, str(files.end)):
            maker.begin_page()
            for last in page:
                try:
                    await maker.add(pending, last)
                except (StorageError, StoreUnavailable, FaultyTable, LeftToNewer):
                    raise
                except RunebusError:
                    # This log stops here until it is repaired, and queries of the others can't wait for it.
                    await set_goals(files.storage, files.folder, {self.series: START})
                    for goal in set(files.goals) - {START}:
                        await files.storage.delete(goal_name(files.folder, self.series, goal))
                    raise
                # Other groups read the same records again.
                if self._group.is_main:
                    on_record()
                if pending.size >= MAX_NEW_BYTES:
                    break
            if pending.size >= MAX_NEW_BYTES or Position.of(page[-1][0]) >= target:
                break
        if last is not None:
            data = await parquet.new_file(files.storage, self._group.rows, pending)
            await self._store(files, files.end, Position.of(last[0]), digest(last), data)
        return last is not None

    async def _store(self, files: LogFiles, after: Position, last: Position, mark: str, data: bytes) -> None:
        now, unique = await store_time(self._bus.redis), secrets.token_hex(3)
        await files.storage.write(part_name(files.folder, self.series, after, last, mark, now, unique), data)
