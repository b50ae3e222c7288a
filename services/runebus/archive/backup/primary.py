"""One primary's part in a backup: its keys, and which of them have changed since they were copied."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager

from runebus.archive.backup.changes import Changes, plain_pool, watching_changes
from runebus.archive.backup.copier import Copier
from runebus.archive.backup.parts import Copy
from runebus_contracts.archive import HOLD, LOCATION, PREFIX
from runebus_contracts.transient_keys import TRANSIENT

# A restored store gets an archive of its own.
_LEFT_OUT = {HOLD.encode(), LOCATION.encode()}
_TRANSIENT = TRANSIENT.encode()
# A gateway's feed ends with its connection.
_FEEDS = re.compile(rb"rb:\{[a-z_]+\.\d+\}:feeds(:.+)?")


def _worth_copying(keys: Iterable[bytes]) -> set[bytes]:
    lasting = (key for key in keys if not key.startswith(_TRANSIENT))
    return {key for key in lasting if key not in _LEFT_OUT and not _FEEDS.fullmatch(key)}


class PrimaryBackup:
    def __init__(self, copier: Copier, changes: Changes) -> None:
        self.copier = copier
        self.changed: set[bytes] = set()
        self._changes = changes

    async def scan(self) -> AsyncIterator[list[bytes]]:
        cursor = b"0"
        while True:
            ((cursor, keys),) = await self.copier.ask(("SCAN", cursor, "MATCH", f"{PREFIX}*", "COUNT", 500))
            yield sorted(_worth_copying(keys))
            if cursor == b"0":
                return

    async def note_changes(self) -> None:
        self.changed |= _worth_copying(await self._changes.take())

    async def copy_changed(self) -> None:
        await self.copier.copy(sorted(self.changed))
        self.changed.clear()


@asynccontextmanager
async def copying(url: str, keep: Callable[[list[Copy]], Awaitable[None]]) -> AsyncIterator[PrimaryBackup]:
    connection = plain_pool(url).make_connection()
    try:
        async with watching_changes(url) as changes:
            yield PrimaryBackup(Copier(connection, keep), changes)
    finally:
        await connection.disconnect()
