import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import structlog

from runebus.archive.archiver.claims import call
from runebus.archive.archiver.groups import memory_share
from runebus.archive.archiver.logs import copy_segment, trim
from runebus.archive.archiver.packs import archive_streams
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.archive.archiver.survey import survey
from runebus.archive.pruning import note_older_packs
from runebus.archive.storage import StorageError
from runebus.bus.clock import partition_time
from runebus.bus.cursor import Cursor
from runebus.bus.job import Bus, Job
from runebus.bus.leases.registry import registered_kinds
from runebus.gateway.accounts.old_logins import move_old_logins
from runebus.store.connection import Entry
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.decider import Decider

NAME = "archive"
# From this share of the server's memory on, play matters more than keeping history at hand.
FULL_SHARE = 0.95
FULL_RETAIN_SECONDS = 5
FULL_IDLE_SECONDS = 60
# Idle streams fall due in steps of at most this long, so that they share files.
IDLE_STEP_SECONDS = 600

log = structlog.get_logger()


async def sweep(
    bus: Bus, partition: Partition, settings: ArchiveSettings, decider: Decider[Any] | None = None
) -> bool:
    """Write at most one file of each sort. Returns whether it did, and so there may be more to do."""
    await note_older_packs(bus.redis, partition)
    now = await partition_time(bus.redis, partition)
    if is_full := await memory_share(bus.redis, PartitionKeys(partition).log) >= FULL_SHARE:
        settings = replace(
            settings,
            retain_seconds=min(settings.retain_seconds, FULL_RETAIN_SECONDS),
            idle_seconds=min(settings.idle_seconds, FULL_IDLE_SECONDS),
        )
    has_copied = await copy_segment(bus, partition, max(now - int(settings.retain_seconds * 1000), 0))
    is_short_of_memory = await trim(bus.redis, partition, now, settings, is_full=is_full)
    idle_until = _idle_until(now, settings.idle_seconds)
    if decider is not None and decider.lifetime.may_rest is None:
        # Its workers don't expect a stream to go, whatever an earlier release of it listed.
        idle_until = 0
    has_unseen = decider is not None and await survey(bus.redis, decider, partition, idle_until)
    has_packed = bool(await archive_streams(bus, partition, idle_until))
    return has_packed or has_copied or has_unseen or is_short_of_memory


def _idle_until(now: int, idle_seconds: float) -> int:
    step = max(int(min(idle_seconds / 10, IDLE_STEP_SECONDS) * 1000), 1)
    return max(now - int(idle_seconds * 1000), 0) // step * step


class Archiver:
    """Sweeps the partitions of one number, whatever their kind. It goes by the clock."""

    def __init__(
        self, bus: Bus, settings: ArchiveSettings, deciders: Mapping[str, Decider[Any]], partition: Partition
    ) -> None:
        keys = PartitionKeys(partition)
        self.cursor = Cursor(bus.redis, bus.library, keys.position, keys.commands)
        self.batch_size = bus.settings.batch_size
        self._bus = bus
        self._settings = settings
        self._deciders = deciders
        self._own = partition
        self._next_sweep = 0.0
        self._kinds_left: list[str] = []
        self._logins_cursor = 0 if partition.number == 0 else None
        # None until the archive has been tried.
        self._write_error: str | None = None

    async def reset(self) -> None:
        """A sweep that was cut short goes on from its next kind, or the last might never get a turn."""

    async def handle(self, entries: list[Entry]) -> None:
        """Any entry on the archiver's own commands asks for a sweep now."""
        self._next_sweep = 0
        await self.cursor.advance(entries[0][0], entries[-1][0])

    async def tick(self) -> None:
        if self._logins_cursor is not None:
            self._logins_cursor = await move_old_logins(self._bus.redis, self._logins_cursor)
        if time.monotonic() < self._next_sweep:
            return
        has_more, write_error = False, ""
        try:
            if self._write_error != "":
                await self._bus.storage()
            # Those that it has had already may have more.
            has_more = bool(self._kinds_left)
            self._kinds_left = self._kinds_left or await registered_kinds(self._bus.redis)
            while self._kinds_left:
                partition = Partition(kind := self._kinds_left.pop(0), self._own.number)
                has_more |= await sweep(self._bus, partition, self._settings, self._deciders.get(kind))
        except StorageError as error:
            # Play goes on without the archive, so this is reported and doesn't fail the health check.
            has_more, write_error, self._kinds_left = False, str(error), []
        if write_error != self._write_error:
            if write_error:
                log.error("the archive can't be written; history stays in Redis", cause=write_error)
            await call(self._bus.redis, self._own, "note", [], "trouble", write_error)
            self._write_error = write_error
        self._next_sweep = 0 if has_more else time.monotonic() + self._settings.sweep_seconds


def archive_jobs(
    bus: Bus, settings: ArchiveSettings | None = None, deciders: Iterable[Decider[Any]] = ()
) -> list[Job]:
    by_kind = {decider.kind: decider for decider in deciders}
    return [Job(NAME, NAME, partial(Archiver, bus, settings or ArchiveSettings(), by_kind), NAME)]
