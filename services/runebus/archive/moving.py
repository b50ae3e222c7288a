"""Points a store at another place for its archive, and copies the files there."""

from contextlib import suppress

from redis.asyncio import Redis

from runebus.archive.archiver.claims import end_turn, holding_archivers
from runebus.archive.inventory import Progress, every_partition, needed_files, no_progress
from runebus.archive.storage import MissingFile, Storage, StorageError
from runebus.archive.storage.location import (
    check_storage,
    id_in,
    location_of,
    open_archive,
    point_at,
    require_archive_at,
    write_id,
)
from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.streams.archived import read_whole, table_files
from runebus.errors import RunebusError


async def use_archive_at(redis: Redis, url: str) -> None:
    """For a service that is started with `--archive`. Only `move_archive` copies history."""
    location = await location_of(redis)
    if location is None:
        await open_archive(redis, url)
    elif location.url != Storage(url).url and not await needed_files(redis):
        await move_archive(redis, url)
    await require_archive_at(redis, url)


async def move_archive(redis: Redis, url: str, progress: Progress = no_progress) -> Storage:
    """The store is pointed at `url` only once all that it needs is there. Nothing is deleted."""
    if (location := await location_of(redis)) is None:
        await open_archive(redis, url)
        location = await location_of(redis)
        assert location is not None
    old, new = Storage(location.url), Storage(url)
    if await id_in(new) not in (None, location.id):
        raise StorageError(f"{new.url} is the archive of another store; give an empty folder or prefix")
    await check_storage(new)
    async with holding_archivers(redis):
        # A turn that is under way would put its file in the old place.
        for partition in await every_partition(redis):
            await end_turn(redis, partition)
        names = await needed_files(redis)
        for done, name in enumerate(names, 1):
            await _copy_history(old, new, name)
            progress("Copying and checking history", done, len(names))
        await _copy_tables(old, new, progress)
        await write_id(new, location.id)
        await point_at(redis, new.url)
    return new


async def _copy_history(old: Storage, new: Storage, name: str) -> None:
    try:
        await read_whole(new, name)
    except UnreadableFile as fault:
        try:
            data = await read_whole(old, name)
        except (UnreadableFile, StorageError) as cause:
            raise RunebusError(f"the copy isn't whole, so nothing changed: {fault}, and {cause}") from None
        await new.write(name, data)
        await read_whole(new, name)


async def _copy_tables(old: Storage, new: Storage, progress: Progress) -> None:
    try:
        files = await table_files(old)
    except StorageError:
        # They are made again from history.
        return
    lacking = sorted(set(files) - set(await table_files(new)))
    for done, (name, _) in enumerate(lacking, 1):
        with suppress(MissingFile):
            await new.write(name, await old.read(name))
        progress("Copying tables", done, len(lacking))
