"""Takes a backup of a store that is in use.

Every key is copied, and then those that changed meanwhile, until few do. The copy is one cut exactly when a
round ends with no key changed since it began. A short pause of writes only helps that to happen.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from pathlib import Path

from redis.exceptions import RedisError, ResponseError

from runebus.archive.backup.changes import Changes, plain_pool, watching_changes
from runebus.archive.backup.copier import Copier
from runebus.archive.backup.parts import Copy, File, Keys, PartWriter, Summary
from runebus.archive.inventory import Progress, silently
from runebus.archive.turn import holding_archivers
from runebus.bus.archived import LOG_FOLDER, STREAMS_FOLDER, read_whole
from runebus.bus.duty import Bus
from runebus.bus.location import ID_FILE, archive_of, location_of
from runebus.bus.present import store_time
from runebus.errors import RunebusError
from runebus.storage import MissingFile, Storage, is_file_name
from runebus.storage.durable import durable_file
from runebus_contracts.archive import HOLD, LOCATION, PREFIX

PAUSE_SECONDS = 1.5
ATTEMPTS = 5
ROUNDS_PER_ATTEMPT = 8
# A round this short isn't worth bettering before the pause.
SHORT_ROUND_SECONDS = 0.05

# A restored store gets an archive of its own.
_LEFT_OUT = {HOLD.encode(), LOCATION.encode()}


async def take_backup(
    bus: Bus, path: Path, progress: Progress = silently, pause_seconds: float = PAUSE_SECONDS
) -> Summary:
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
        self._connection = plain_pool(bus.url).make_connection()
        self._copier = Copier(self._connection, self._keep)
        self._files: set[str] = set()

    async def take(self, pause_seconds: float) -> Summary:
        redis = self._bus.redis
        # Files made from the logs go first, so that none tells of anything after the cut.
        if (location := await location_of(redis)) is not None and not location.is_new:
            await self._copy_derived_files(await self._bus.storage())
        try:
            async with holding_archivers(redis), watching_changes(self._bus.url) as changes:
                await self._copy_every_key()
                at, paused = await self._cut(changes, pause_seconds)
        finally:
            await self._connection.disconnect()
        # These never change and are never deleted, so they can wait until after it.
        for done, name in enumerate(sorted(self._copier.files), 1):
            await self._add_file(name, await read_whole(await archive_of(redis), name))
            self._progress("Copying the archive", done, len(self._copier.files))
        summary = Summary(at, len(self._copier.keys), len(self._files), round(paused * 1000))
        self._parts.add(summary)
        return summary

    async def _copy_derived_files(self, storage: Storage) -> None:
        skipped = (f"{LOG_FOLDER}/", f"{STREAMS_FOLDER}/", ID_FILE)
        has_missed = True
        # A file that has gone was merged into a newer one, which the next listing shows.
        while has_missed:
            names = [name for name, _ in await storage.files() if not name.startswith(skipped)]
            has_missed = False
            for done, name in enumerate(names, 1):
                try:
                    if name not in self._files and is_file_name(name):
                        await self._add_file(name, await storage.read(name))
                except MissingFile:
                    has_missed = True
                self._progress("Copying tables", done, len(names))

    async def _copy_every_key(self) -> None:
        cursor, total = b"0", await self._bus.redis.dbsize()
        while True:
            ((cursor, keys),) = await self._copier.ask(("SCAN", cursor, "MATCH", f"{PREFIX}*", "COUNT", 500))
            await self._copier.copy(sorted(set(keys) - _LEFT_OUT))
            self._progress("Copying keys", len(self._copier.keys), max(total, len(self._copier.keys)))
            if cursor == b"0":
                return

    async def _cut(self, changes: Changes, pause_seconds: float) -> tuple[int, float]:
        """Returns the time of the cut, and for how long writes were paused in all."""
        paused, advice = 0.0, "raise --pause-seconds"
        changed = await changes.take() - _LEFT_OUT
        for attempt in range(ATTEMPTS):
            for number in range(ROUNDS_PER_ATTEMPT):
                if not changed:
                    return await store_time(self._bus.redis), paused
                began = time.monotonic()
                changed = await self._round(changes, changed)
                self._progress("Catching up", attempt * ROUNDS_PER_ATTEMPT + number + 1, None)
                if changed and time.monotonic() - began < SHORT_ROUND_SECONDS:
                    break
            began = time.monotonic()
            try:
                await self._copier.ask(("CLIENT", "PAUSE", round(pause_seconds * 1000), "WRITE"))
            except ResponseError as error:
                advice = f"Redis refuses CLIENT PAUSE ({error})"
                continue
            try:
                at = await store_time(self._bus.redis)
                changed = await self._round(changes, changed | await changes.take() - _LEFT_OUT)
            finally:
                # Not on the copier's connection, which an interrupt may have left in the middle of an answer.
                with suppress(RedisError):
                    await self._bus.redis.client_unpause()
                paused += time.monotonic() - began
            if not changed:
                return at, paused
        raise RunebusError(f"the store changes too fast for one cut to be copied: {advice}")

    async def _round(self, changes: Changes, changed: set[bytes]) -> set[bytes]:
        await self._copier.copy(sorted(changed))
        return await changes.take() - _LEFT_OUT

    async def _keep(self, copies: list[Copy]) -> None:
        if copies:
            await asyncio.to_thread(self._parts.add, Keys(copies))

    async def _add_file(self, name: str, data: bytes) -> None:
        self._files.add(name)
        await asyncio.to_thread(self._parts.add, File(name, data))
