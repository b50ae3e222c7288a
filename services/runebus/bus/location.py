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
from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus.storage import MissingFile, Storage, StorageError, normal_url
from runebus_contracts.archive import LOCATION

ID_FILE = "runebus-archive.id"

_CLAIM = """#!lua flags=allow-oom
if redis.call('EXISTS', KEYS[1]) == 1 then return end
redis.call('HSET', KEYS[1], 'url', ARGV[1], 'id', ARGV[2], 'new', 1)
"""


class Location(NamedTuple):
    """`is_new` holds until the id is in the archive too."""

    url: str
    id: str
    is_new: bool


def default_data_folder() -> Path:
    return Path(os.environ.get("RUNEBUS_DATA") or platformdirs.user_data_path("runebus"))


def default_folder(data: Path | None, archive_id: str) -> str:
    """Named by the id, because one data directory may serve many stores."""
    return normal_url(str((data or default_data_folder()) / "archive" / archive_id))


async def location_of(redis: Redis) -> Location | None:
    stored: Any = await redis.hmget(LOCATION, ["url", "id", "new"])
    url, archive_id, is_new = stored
    return Location(url.decode(), archive_id.decode(), bool(is_new)) if url and archive_id else None


async def archive_of(redis: Redis) -> Storage:
    """For readers, which go to the archive only for what the store says is there."""
    if (location := await location_of(redis)) is None:
        raise StorageError(f"the store has archived history, but its key {LOCATION} is gone")
    return _storage(location.url)


async def open_archive(redis: Redis, wanted: str | None = None, data: Path | None = None) -> Storage:
    """For writers. It begins an archive if the store has none, and checks that this host sees it."""
    location = await location_of(redis) or await _claim(redis, wanted, data)
    storage = _storage(location.url)
    found = await id_in(storage)
    if found is None and location.is_new:
        await storage.write(ID_FILE, f"{location.id}\n".encode())
    elif found is None:
        raise StorageError(
            f"this store's archive is {location.url}, and {ID_FILE} isn't there: is it mounted on this host?"
        )
    elif found != location.id:
        raise StorageError(f"{location.url} is the archive of another store")
    if location.is_new:
        await redis.hdel(LOCATION, "new")
    return storage


async def insist_on(redis: Redis, wanted: str) -> None:
    """Refuse a setting that names any archive but the store's own."""
    location = await location_of(redis)
    if location is not None and location.url != normal_url(wanted):
        raise RunebusError(
            f"this store's archive is {location.url}, not {normal_url(wanted)}; "
            "leave --archive out, or see `runebus archive move`"
        )


async def follow_data_folder(redis: Redis, data: Path) -> None:
    """An embedded store's own archive goes along when its data directory is moved or copied."""
    location = await location_of(redis)
    if location is not None and location.url.endswith(f"/archive/{location.id}"):
        beside = default_folder(data, location.id)
        if beside != location.url and await id_in(_storage(beside)) == location.id:
            await redis.hset(LOCATION, "url", beside)


async def id_in(storage: Storage) -> str | None:
    try:
        return (await storage.read(ID_FILE, 0, 100)).decode(errors="replace").strip()
    except MissingFile:
        return None


async def _claim(redis: Redis, wanted: str | None, data: Path | None) -> Location:
    archive_id = secrets.token_hex(6)
    url = normal_url(wanted) if wanted else default_folder(data, archive_id)
    # Another process of this store may have got there first, and that one has told the store before.
    if await id_in(_storage(url)) is not None and await location_of(redis) is None:
        raise StorageError(f"{url} is the archive of another store; give an empty folder or prefix")
    client: Any = redis
    await client.eval(_CLAIM, 1, LOCATION, url, archive_id)
    location = await location_of(redis)
    assert location is not None
    return location


@lru_cache(maxsize=16)
def _storage(url: str) -> Storage:
    return Storage(url)
