"""Starts a branch of the tables, and deletes the editions that a rebuild has replaced."""

import secrets
from contextlib import suppress
from typing import Any

from runebus.analytics.tables.editions import (
    MAIN,
    Edition,
    Tables,
    edition_of,
    every_series,
    is_in_log,
    log_ends,
    publish,
)
from runebus.analytics.tables.file_names import cover, list_folder
from runebus.archive.storage import MissingFile, Storage
from runebus.bus.job import Bus
from runebus.bus.streams.archived import table_files
from runebus_contracts.archive import TABLES_BRANCH

_SWITCH = """#!lua flags=allow-oom
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('SET', KEYS[1], ARGV[3])
return 1
"""


async def branch_off(bus: Bus, tables: Tables, old: Edition) -> None:
    """Go on from copies of the files that agree with this store. Another copy of it may be using `old`."""
    redis: Any = bus.redis
    storage, new = tables.storage, Edition(secrets.token_hex(4))
    copied = (await list_folder(storage, old.folder)).parts
    for series, parts in copied.items():
        pieces = cover(parts)
        while pieces and not await is_in_log(redis, series.log, pieces[-1].part):
            pieces.pop()
        # If one is compacted away meanwhile, the rest of that log is written from history.
        with suppress(MissingFile):
            for part, _ in pieces:
                name = new.folder + part.name.removeprefix(old.folder)
                await storage.write(name, await storage.read(part.name))
    wanted = {*copied, *await every_series(redis, tables.deployment)}
    await publish(storage, new, await log_ends(redis, wanted))
    if not await redis.eval(_SWITCH, 1, TABLES_BRANCH, MAIN, old.branch, new.branch):
        # A rival writer of this store has branched off first.
        await _delete_before(storage, Edition(new.branch, new.number + 1))


async def delete_replaced(tables: Tables) -> None:
    await _delete_before(tables.storage, await tables.edition())


async def _delete_before(storage: Storage, kept: Edition) -> None:
    for name, _ in await table_files(storage):
        if (edition := edition_of(name)) and edition.branch == kept.branch and edition < kept:
            await storage.delete(name)
