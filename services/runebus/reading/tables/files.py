"""The only file system that a query has: the files of one cover, to read."""

import io
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from fsspec import AbstractFileSystem  # type: ignore[import-untyped, unused-ignore]

from runebus.reading.tables.cover import Part
from runebus.storage import Storage

PROTOCOL = "runebus"
# A file up to this size is fetched from a bucket once, and not a column at a time.
BLOCK_BYTES = 256 * 1024


def path_of(part: Part) -> str:
    return f"{PROTOCOL}://{part.name}"


class CoverFiles(AbstractFileSystem):  # type: ignore[misc]
    protocol = PROTOCOL
    cachable = False

    def __init__(self, storage: Storage, parts: Iterable[Part]) -> None:
        super().__init__()
        self._storage = storage
        self._parts = {part.name: part for part in parts}
        self._fetched: dict[str, bytes] = {}

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        part = self._part(path)
        return {"name": part.name, "size": part.size, "type": "file"}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(self._part(path).written / 1000, UTC)

    def ls(self, path: str, detail: bool = True, **options: Any) -> list[Any]:
        return []

    def _open(self, path: str, mode: str = "rb", **options: Any) -> Any:
        if mode != "rb":
            raise PermissionError("the tables' files are read-only")
        part, storage = self._part(path), self._storage
        if storage.is_local or part.size > BLOCK_BYTES:
            return storage.filesystem.open(storage.path(part.name), "rb", block_size=BLOCK_BYTES)
        if part.name not in self._fetched:
            self._fetched[part.name] = storage.filesystem.cat_file(storage.path(part.name))
        return io.BytesIO(self._fetched[part.name])

    def _part(self, path: str) -> Part:
        try:
            return self._parts[self._strip_protocol(path)]
        except KeyError:
            raise FileNotFoundError(path) from None
