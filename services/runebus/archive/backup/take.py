"""Takes a backup of a store that is in use.

Every key is copied, and then those that changed meanwhile, until few do. The copy is one cut exactly when a
round ends with no key changed since it began. A short pause of writes only helps that to happen.
On a cluster each round covers every primary, so the cut is one for them all.
"""

import asyncio
import secrets
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from redis.exceptions import AskError, RedisError, ResponseError

from runebus.archive.archiver.claims import holding_archivers
from runebus.archive.backup.parts import BackupSummary, Copy, File, Keys, PartWriter
from runebus.archive.backup.primary import PrimaryBackup, copying
from runebus.archive.inventory import Progress, no_progress
from runebus.archive.storage import MissingFile, Storage
from runebus.archive.storage.durable import durable_file
from runebus.archive.storage.location import archive_of, location_of
from runebus.bus.clock import store_time
from runebus.bus.job import Bus
from runebus.bus.streams.archived import read_whole, table_files
from runebus.errors import RunebusError
from runebus.store.topology import primaries, primary_urls

PAUSE_SECONDS = 1.5
ATTEMPTS = 5
ROUNDS_PER_ATTEMPT = 8
# A round this short isn't worth bettering before the pause.
SHORT_ROUND_SECONDS = 0.05

_MOVED = "a slot moved or a primary changed during the backup; take it again when the store has settled"


async def take_backup(
    bus: Bus, path: Path, progress: Progress = no_progress, pause_seconds: float = PAUSE_SECONDS
) -> BackupSummary:
    """`path` appears only once the backup is whole."""
    if await asyncio.to_thread(path.exists):
        raise RunebusError(f"{path} exists already, and a backup replaces no file")
    try:
        with durable_file(path) as file:
            return await _Backup(bus, PartWriter(file, secrets.token_hex(8)), progress).take(pause_seconds)
    except OSError as error:
        raise RunebusError(f"can't write {path}: {error.strerror or error}") from None


class _Backup:
    def __init__(self, bus: Bus, parts: PartWriter, progress: Progress) -> None:
        self._bus = bus
        self._parts = parts
        self._progress = progress
        self._primaries: list[PrimaryBackup] = []
        self._files: set[str] = set()

    async def take(self, pause_seconds: float) -> BackupSummary:
        redis = self._bus.redis
        # The tables go first, so that none tells of anything after the cut.
        if await location_of(redis) is not None:
            await self._copy_tables(await self._bus.storage())
        layout = await primary_urls(self._bus.url)
        async with holding_archivers(redis), AsyncExitStack() as stack:
            self._primaries = [await stack.enter_async_context(copying(url, self._keep)) for url in layout]
            try:
                await self._copy_every_key()
                at, paused = await self._cut(pause_seconds)
            except AskError:
                raise RunebusError(_MOVED) from None
        if await primary_urls(self._bus.url) != layout:
            raise RunebusError(_MOVED)
        # These never change and are never deleted, so they can wait until after it.
        files = sorted({name for primary in self._primaries for name in primary.copier.files})
        for done, name in enumerate(files, 1):
            await self._add_file(name, await read_whole(await archive_of(redis), name))
            self._progress("Copying the archive", done, len(files))
        summary = BackupSummary(at, self._keys_copied(), len(self._files), round(paused * 1000))
        self._parts.add(summary)
        return summary

    async def _copy_tables(self, storage: Storage) -> None:
        has_missed = True
        # A file that has gone was merged into a newer one, which the next listing shows.
        while has_missed:
            names = [name for name, _ in await table_files(storage)]
            has_missed = False
            for done, name in enumerate(names, 1):
                try:
                    if name not in self._files:
                        await self._add_file(name, await storage.read(name))
                except MissingFile:
                    has_missed = True
                self._progress("Copying tables", done, len(names))

    def _keys_copied(self) -> int:
        return sum(len(primary.copier.keys) for primary in self._primaries)

    async def _copy_every_key(self) -> None:
        total = sum([(await primary.copier.ask(("DBSIZE",)))[0] for primary in self._primaries])
        for primary in self._primaries:
            async for keys in primary.scan():
                await primary.copier.copy(keys)
                self._progress("Copying keys", self._keys_copied(), max(total, self._keys_copied()))

    async def _cut(self, pause_seconds: float) -> tuple[int, float]:
        """Returns the time of the cut, and for how long writes were paused in all."""
        paused, advice = 0.0, "raise --pause-seconds"
        has_changed = await self._look()
        for attempt in range(ATTEMPTS):
            for number in range(ROUNDS_PER_ATTEMPT):
                if not has_changed:
                    return await store_time(self._bus.redis), paused
                began = time.monotonic()
                has_changed = await self._round()
                self._progress("Catching up", attempt * ROUNDS_PER_ATTEMPT + number + 1, None)
                if has_changed and time.monotonic() - began < SHORT_ROUND_SECONDS:
                    break
            clients, began = await primaries(self._bus.redis), time.monotonic()
            try:
                if refusal := await self._pause(pause_seconds):
                    advice = f"Redis refuses CLIENT PAUSE ({refusal})"
                    continue
                at = await store_time(self._bus.redis)
                await self._look()
                has_changed = await self._round()
            finally:
                # Not on a copier's connection, which an interrupt may have left in the middle of an answer.
                for client in clients.values():
                    with suppress(RedisError):
                        await client.client_unpause()
            paused += time.monotonic() - began
            if not has_changed:
                return at, paused
        raise RunebusError(f"the store changes too fast for one cut to be copied: {advice}")

    async def _pause(self, seconds: float) -> ResponseError | None:
        try:
            for primary in self._primaries:
                await primary.copier.ask(("CLIENT", "PAUSE", round(seconds * 1000), "WRITE"))
        except ResponseError as refusal:
            return refusal
        return None

    async def _round(self) -> bool:
        for primary in self._primaries:
            await primary.copy_changed()
        return await self._look()

    async def _look(self) -> bool:
        """Whether any key has changed since it was copied."""
        for primary in self._primaries:
            await primary.note_changes()
        return any(primary.changed for primary in self._primaries)

    async def _keep(self, copies: list[Copy]) -> None:
        if copies:
            await asyncio.to_thread(self._parts.add, Keys(copies))

    async def _add_file(self, name: str, data: bytes) -> None:
        self._files.add(name)
        await asyncio.to_thread(self._parts.add, File(name, data))
