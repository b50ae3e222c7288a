import asyncio
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

from runebus.archive.storage.durable import PARTIAL_SUFFIX, durable_file
from runebus.errors import RunebusError

T = TypeVar("T")

CONNECT_SECONDS = 5
READ_SECONDS = 15
# For a request that is throttled, gets a 5xx or loses its connection. botocore backs off between them.
S3_ATTEMPTS = 4

_NAME = re.compile(r"[\w=-][\w.=-]*(/[\w=-][\w.=-]*)*", re.ASCII)
_S3_OPTIONS = ("endpoint_url", "region")


class StorageError(RunebusError):
    """The storage can't be reached, is full or refuses. Trying again may work."""


class MissingFile(StorageError):
    pass


class StoredFile(NamedTuple):
    name: str
    size: int


def is_file_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def normal_url(location: str) -> str:
    """One spelling for each place: an absolute path, or `s3://bucket/prefix?endpoint_url=...`."""
    scheme, has_scheme, rest = location.partition("://")
    if not has_scheme or scheme.lower() == "file":
        path = rest if has_scheme else location
        if not path or "\0" in path:
            raise RunebusError(f"{location!r} is not a folder's path")
        return str(Path(path).expanduser().resolve())
    if scheme.lower() != "s3":
        raise RunebusError(f"an archive is a folder or an s3:// URL, not {scheme[:20]}://")
    try:
        parts = urlsplit(location)
    except ValueError as error:
        raise RunebusError(f"bad archive URL: {error}") from None
    options = sorted(parse_qsl(parts.query))
    if "@" in parts.netloc or any("@" in value or name not in _S3_OPTIONS for name, value in options):
        raise RunebusError(
            f"an s3:// URL takes only {' and '.join(_S3_OPTIONS)}; "
            "give credentials as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    if not parts.netloc:
        raise RunebusError("an s3:// URL needs a bucket, as in s3://games/runebus")
    query = f"?{urlencode(options, safe=':/')}" if options else ""
    return f"s3://{parts.netloc}{parts.path.rstrip('/')}{query}"


def _walk(folder: str) -> Iterator[tuple[str, int]]:
    """fsspec takes a folder that can't be read for an empty one. Here only what is gone is passed over."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                if entry.is_dir():
                    yield from _walk(entry.path)
                else:
                    yield entry.path, entry.stat().st_size


class Storage:
    """Files by name, as in `log/match.0/1.zst`. Methods raise `StorageError`, and never block the loop."""

    def __init__(self, location: str) -> None:
        self.url = normal_url(location)
        self.is_local = not self.url.startswith("s3://")
        self._root = self.url if self.is_local else self.url.partition("?")[0]

    @cached_property
    def filesystem(self) -> Any:
        """The fsspec file system, for libraries that take one."""
        import fsspec  # type: ignore[import-untyped, unused-ignore]  # Most commands never open the archive.

        if self.is_local:
            return fsspec.filesystem("file")
        options = dict(parse_qsl(urlsplit(self.url).query))
        try:
            s3 = fsspec.filesystem(
                "s3",
                endpoint_url=options.get("endpoint_url"),
                client_kwargs={"region_name": options["region"]} if "region" in options else {},
                config_kwargs={
                    "connect_timeout": CONNECT_SECONDS,
                    "read_timeout": READ_SECONDS,
                    "retries": {"mode": "standard", "total_max_attempts": S3_ATTEMPTS},
                },
                # Other processes write here too.
                use_listings_cache=False,
                skip_instance_cache=True,
            )
        except ImportError:
            raise StorageError("an archive on S3 needs the extra: pip install 'runebus[s3]'") from None
        s3.retries = 2
        return s3

    def path(self, name: str) -> str:
        """The file's or folder's full path, as `filesystem` takes it."""
        if not is_file_name(name):
            raise StorageError(f"{name[:200]!r} is not a name for a stored file")
        return f"{self._root}/{name}"

    async def write(self, name: str, data: bytes) -> None:
        """Make or replace a file. Readers see all of it or none, and it is durable once this returns."""

        def write(path: str) -> None:
            if self.is_local:
                with durable_file(Path(path)) as file:
                    file.write(data)
            else:
                self.filesystem.pipe_file(path, data)

        await self._do("write", name, write)

    async def read(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        """The file, or its bytes from `start` up to `end`. Raises `MissingFile`."""
        return await self._do(
            "read", name, lambda path: bytes(self.filesystem.cat_file(path, start=start, end=end))
        )

    async def files(self, folder: str = "", *, partial_too: bool = False) -> list[StoredFile]:
        """Every whole file under `folder`, at any depth, sorted by name."""
        left_out = ("/",) if partial_too else ("/", PARTIAL_SUFFIX)

        def find(path: str) -> list[StoredFile]:
            skip = len(self._root.removeprefix("s3://")) + 1
            if self.is_local:
                sizes = dict(_walk(path))
            else:
                sizes = {full: each["size"] for full, each in self.filesystem.find(path, detail=True).items()}
            return sorted(
                StoredFile(full[skip:], size) for full, size in sizes.items() if not full.endswith(left_out)
            )

        return await self._do("list", folder, find)

    async def delete(self, name: str) -> None:
        """A file that is already gone is no error."""
        with suppress(MissingFile):
            await self._do("delete", name, lambda path: self.filesystem.rm_file(path))

    async def _do(self, verb: str, name: str, action: Callable[[str], T]) -> T:
        path = self.path(name) if name else self._root
        try:
            return await asyncio.to_thread(action, path)
        except StorageError:
            raise
        except FileNotFoundError as error:
            if verb == "write":
                raise StorageError(f"can't write {path}: {error}") from None
            raise MissingFile(f"{path} is missing") from None
        except Exception as error:  # botocore's errors share no base with OSError.
            raise StorageError(f"can't {verb} {path}: {error}") from None
