import asyncio
import time
from functools import partial

import structlog

from runebus.analytics.catalog import TableGroup, catalog_of
from runebus.analytics.tables.file_names import START, Position
from runebus.analytics.writing.arrivals import ArrivalWriter, brings_arrivals
from runebus.analytics.writing.writer import Writer
from runebus.bus.cursor import Cursor
from runebus.bus.job import Bus, Job
from runebus.bus.streams.log import LogCursor
from runebus.errors import RunebusError
from runebus.host.deployment import Deployment
from runebus.store.connection import Entry
from runebus_contracts.ids import Partition

NAME = "analytics"
# A log gets at most one new file in this time.
WRITE_SECONDS = 3.0
# How often files are compacted, and those of a quiet log are checked.
UPKEEP_SECONDS = 30.0

log = structlog.get_logger()


class ArrivalKeeper:
    """It has no cursor, since the stream of arrivals is never trimmed."""

    def __init__(self, bus: Bus, deployment: Deployment) -> None:
        self._writer = ArrivalWriter(bus, deployment)
        self._durable: Position | None = None
        self._next_write = self._next_upkeep = 0.0

    async def tick(self) -> None:
        if (now := time.monotonic()) < self._next_write:
            return
        self._next_write = now + WRITE_SECONDS
        try:
            if now >= self._next_upkeep or await self._writer.log_end() != self._durable:
                self._durable = await self._writer.catch_up()
            if now >= self._next_upkeep:
                self._next_upkeep = now + UPKEEP_SECONDS
                await self._writer.compact()
        except RunebusError as error:
            log.error("can't write the arrivals", cause=str(error))


class TableConsumer:
    """A batch only says that there is something to write. The cursor passes it once that is durable."""

    def __init__(self, bus: Bus, deployment: Deployment, group: TableGroup, partition: Partition) -> None:
        self.cursor: Cursor = LogCursor(bus, _reader_name(group), partition, self.handle)
        self.batch_size = bus.settings.batch_size
        self._writer = Writer(bus, deployment, partition, group)
        self._arrivals = ArrivalKeeper(bus, deployment) if brings_arrivals(group, partition) else None
        self._writing = asyncio.Lock()
        self._durable = START
        self._next_write = self._next_upkeep = 0.0

    async def reset(self) -> None:
        self._writer.forget()
        self._durable, self._next_upkeep = START, 0.0

    async def tick(self) -> None:
        if self._arrivals:
            await self._arrivals.tick()
        if time.monotonic() >= self._next_upkeep:
            await self._write()
            try:
                await self._writer.compact()
            except RunebusError as error:
                log.error("can't compact the tables", key=self.cursor.source, cause=str(error))
            self._next_upkeep = time.monotonic() + UPKEEP_SECONDS

    async def handle(self, entries: list[Entry]) -> None:
        first, last = entries[0][0], entries[-1][0]
        if Position.of(last) > self._durable:
            await self._write()
        if Position.of(last) > self._durable:
            raise RunebusError(f"entry {last.decode()} is no longer in the log")
        await self.cursor.skip_to(first, last, str(self._durable))

    async def _write(self) -> None:
        async with self._writing:
            await asyncio.sleep(self._next_write - time.monotonic())
            began, before = time.monotonic(), self._durable
            self._durable = await self._writer.catch_up()
            if self._durable != before:
                self._next_write = began + WRITE_SECONDS


def _reader_name(group: TableGroup) -> str:
    """A service's tables on another's log have a reader of their own, so they never hold up the others."""
    return NAME if group.is_main else f"{NAME}.{group.service}"


def job_name(group: TableGroup) -> str:
    return f"{_reader_name(group)}.{group.kind}"


def analytics_jobs(bus: Bus, deployment: Deployment) -> list[Job]:
    return [
        Job(job_name(group), group.kind, partial(TableConsumer, bus, deployment, group), NAME, group.service)
        for group in catalog_of(deployment).groups
    ]
