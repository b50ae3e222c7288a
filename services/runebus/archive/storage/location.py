"""Where a store's archive is. The store holds the answer, so every command and host finds the same one.

Both carry one random id. So two stores never share an archive, and a host on which the folder isn't mounted
gets an error where it would otherwise begin a second archive.
"""

import os
import secrets
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
import structlog
from redis.asyncio import Redis

from runebus.archive.storage import MissingFile, Storage, StorageError, normal_url
from runebus.errors import RunebusError
from runebus_contracts.archive import LOCATION

ID_FILE = "runebus-archive.id"
TRIAL_FOLDER = "trial"

# The id is fixed first, so that processes which start together all write the same one.
_RESERVE_ID = """#!lua flags=allow-oom
redis.call('HSETNX', KEYS[1], 'id', ARGV[1])
return redis.call('HGET', KEYS[1], 'id')
"""
# With a second argument, only if the store has no archive. `new` marks a place that 0.1.0 never wrote to.
_POINT_AT = """#!lua flags=allow-oom
if ARGV[2] and redis.call('HEXISTS', KEYS[1], 'url') > redis.call('HEXISTS', KEYS[1], 'new') then return end
redis.call('HSET', KEYS[1], 'url', ARGV[1])
redis.call('HDEL', KEYS[1], 'new')
"""

log = structlog.get_logger()


class Location(NamedTuple):
    url: str
    id: str


def default_data_folder() -> Path:
    return Path(os.environ.get("RUNEBUS_DATA") or platformdirs.user_data_path("runebus"))


def default_folder(data: Path | None, archive_id: str) -> str:
    """Named by the id, because one data directory may serve many stores."""
    return normal_url(str((data or default_data_folder()) / "archive" / archive_id))


async def location_of(redis: Redis) -> Location | None:
    stored: Any = await redis.hmget(LOCATION, ["url", "id", "new"])
    url, archive_id, is_new = stored
    return Location(url.decode(), archive_id.decode()) if url and archive_id and not is_new else None


async def archive_of(redis: Redis) -> Storage:
    """For readers, which go to the archive only for what the store says is there."""
    if (location := await location_of(redis)) is None:
        raise StorageError(f"the store has archived history, but its key {LOCATION} is gone")
    return _storage(location.url)


async def open_archive(redis: Redis, wanted: str | None = None, data: Path | None = None) -> Storage:
    """For writers. It begins an archive if the store has none, and checks that this host sees it."""
    location = await location_of(redis) or await _begin(redis, wanted, data)
    storage = _storage(location.url)
    found = await id_in(storage)
    if found is None:
        raise StorageError(
            f"this store's archive is {location.url}, and {ID_FILE} isn't there: is it mounted on this host?"
        )
    if found != location.id:
        raise StorageError(f"{location.url} is the archive of another store")
    return storage


async def require_archive_at(redis: Redis, wanted: str) -> None:
    """Refuse a setting that names any archive but the store's own."""
    location = await location_of(redis)
    if location is not None and location.url != normal_url(wanted):
        raise RunebusError(
            f"this store's archive is {location.url}, not {normal_url(wanted)}; "
            "leave --archive out, or take the archive there with `runebus archive move`"
        )


async def follow_data_folder(redis: Redis, data: Path) -> None:
    """An embedded store's own archive goes along when its data directory is moved or copied."""
    location = await location_of(redis)
    if location is not None and location.url.endswith(f"/archive/{location.id}"):
        beside = default_folder(data, location.id)
        if beside != location.url and await id_in(_storage(beside)) == location.id:
            await point_at(redis, beside)


async def id_in(storage: Storage) -> str | None:
    try:
        return (await storage.read(ID_FILE, 0, 100)).decode(errors="replace").strip()
    except MissingFile:
        return None


async def check_storage(storage: Storage) -> None:
    """Raise unless a file there can be written, read back, listed and deleted."""
    name = f"{TRIAL_FOLDER}/{secrets.token_hex(8)}"
    await storage.write(name, name.encode())
    try:
        if await storage.read(name) != name.encode() or name not in dict(await storage.files(TRIAL_FOLDER)):
            raise StorageError(f"{storage.url} doesn't give back what is written to it")
    finally:
        await storage.delete(name)


async def write_id(storage: Storage, archive_id: str) -> None:
    if await id_in(storage) is None:
        await storage.write(ID_FILE, f"{archive_id}\n".encode())
    if await id_in(storage) != archive_id:
        raise StorageError(f"{storage.url} is the archive of another store; give an empty folder or prefix")


async def point_at(redis: Redis, url: str) -> None:
    client: Any = redis
    await client.eval(_POINT_AT, 1, LOCATION, url)


async def _begin(redis: Redis, wanted: str | None, data: Path | None) -> Location:
    """The store records a place only once that has been shown to work."""
    client: Any = redis
    if not wanted and (untried := await client.hget(LOCATION, "url")):
        try:
            return await _begin(redis, untried.decode(), data)
        except StorageError as error:
            log.warning("the archive that was named has never worked; using the default", cause=str(error))
    if wanted:
        # Before the store is touched, so that it is still empty for a restore.
        await check_storage(_storage(normal_url(wanted)))
    archive_id = (await client.eval(_RESERVE_ID, 1, LOCATION, secrets.token_hex(6))).decode()
    url = normal_url(wanted) if wanted else default_folder(data, archive_id)
    await write_id(_storage(url), archive_id)
    await client.eval(_POINT_AT, 1, LOCATION, url, "if it has none")
    location = await location_of(redis)
    assert location is not None
    return location


@lru_cache(maxsize=16)
def _storage(url: str) -> Storage:
    return Storage(url)
