"""Brings one log's files up to its end. The files alone say how far that has got, so rivals are safe."""

import hashlib
import secrets
from collections.abc import Callable, Mapping

import structlog

from runebus.analytics import parquet
from runebus.analytics.compaction import superseded, worth_merging
from runebus.analytics.rows import RowMaker
from runebus.bus.connection import Entry, id_before
from runebus.bus.duty import Bus
from runebus.bus.log import read_log_pages
from runebus.bus.present import store_time
from runebus.reading.feed import log_end
from runebus.reading.tables.cover import Part, Piece, Position, cover, end_of, list_parts, part_name
from runebus.storage import Storage
from runebus_contracts.ids import Partition
from runebus_domain.kernel.game import AnyGame

# A new file ends with the entry that takes its rows past this much JSON.
MAX_NEW_BYTES = 32 * 2**20

log = structlog.get_logger()


class Writer:
    def __init__(self, bus: Bus, games: Mapping[str, AnyGame], partition: Partition) -> None:
        self._bus = bus
        self._games = games
        self._partition = partition
        self._maker: RowMaker | None = None

    def forget(self) -> None:
        self._maker = None

    async def catch_up(self, on_record: Callable[[], None] = lambda: None) -> Position:
        """Write all that the log holds now. Returns the entry up to which the files are durable."""
        storage = await self._bus.storage()
        target = Position.of(await log_end(self._bus.redis, self._partition))
        reached = await self._sound_end(storage)
        while reached < target and await self._write_after(storage, reached, target, on_record):
            reached = await self._sound_end(storage)
        return reached

    async def compact(self) -> None:
        """Merge small files, and delete those that a merged one replaced long enough ago."""
        storage = await self._bus.storage()
        parts = await self._parts(storage)
        for part in superseded(parts, await store_time(self._bus.redis)):
            await storage.delete(part.name)
        while run := worth_merging(cover(parts)):
            first, last = run[0].part, run[-1].part
            data = await parquet.merged(storage, self._partition.kind, [Piece(first, first.after), *run[1:]])
            await self._store(storage, first.after, last.last, last.digest, data)
            parts = await self._parts(storage)

    async def clear(self) -> None:
        storage = await self._bus.storage()
        # The newest first, so that what is left at any moment has no gap.
        for part in sorted(await self._parts(storage), key=Part.preference):
            await storage.delete(part.name)

    async def _parts(self, storage: Storage) -> list[Part]:
        return (await list_parts(storage, self._partition))[self._partition]

    async def _sound_end(self, storage: Storage) -> Position:
        """Where the files end, once those are gone that hold records which the store has since lost."""
        while True:
            parts = await self._parts(storage)
            pieces = cover(parts)
            if not pieces or await self._is_in_log(pieces[-1].part):
                return end_of(pieces)
            log.warning("the log has lost records; writing its tables again", log=str(self._partition))
            self.forget()
            for part in parts:
                if part.last >= end_of(pieces):
                    await storage.delete(part.name)

    async def _is_in_log(self, part: Part) -> bool:
        async for page in read_log_pages(self._bus.redis, self._partition, id_before(str(part.last)), 1):
            return Position.of(page[0][0]) == part.last and _digest(page[0]) == part.digest
        return False

    async def _write_after(
        self, storage: Storage, after: Position, target: Position, on_record: Callable[[], None]
    ) -> bool:
        maker = self._maker = self._maker or RowMaker(self._bus, self._games, self._partition)
        sheets, last = parquet.Sheets(), None
        async for page in read_log_pages(self._bus.redis, self._partition, str(after)):
            for last in page:
                await maker.add(sheets, last)
                on_record()
                if sheets.size >= MAX_NEW_BYTES:
                    break
            if sheets.size >= MAX_NEW_BYTES or Position.of(page[-1][0]) >= target:
                break
        if last is not None:
            data = await parquet.from_sheets(storage, self._partition.kind, sheets)
            await self._store(storage, after, Position.of(last[0]), _digest(last), data)
        return last is not None

    async def _store(
        self, storage: Storage, after: Position, last: Position, digest: str, data: bytes
    ) -> None:
        now = await store_time(self._bus.redis)
        await storage.write(part_name(self._partition, after, last, digest, now, secrets.token_hex(3)), data)


def _digest(entry: Entry) -> str:
    return hashlib.blake2b(entry[1].get(b"json", b""), digest_size=6).hexdigest()
