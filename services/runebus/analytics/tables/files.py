"""The only file system that a query has: the files of one cover, to read."""

import threading
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

from fsspec.spec import AbstractBufferedFile, AbstractFileSystem  # type: ignore[import-untyped, unused-ignore]

from runebus.analytics.tables.file_names import TableFile
from runebus.archive.storage import Storage

PROTOCOL = "runebus"
# A bucket is read in blocks, and the latest are kept: a query reads a file's footer and columns many times.
BLOCK_BYTES = 512 * 1024
BLOCKS_KEPT = 128


def path_of(part: TableFile) -> str:
    return f"{PROTOCOL}://{part.name}"


def _fetch(storage: Storage, part: TableFile, offset: int) -> bytes:
    end = min(offset + BLOCK_BYTES, part.size)
    return bytes(storage.filesystem.cat_file(storage.path(part.name), start=offset, end=end))


class SharedFile:
    """DuckDB's threads share one handle, and each seeks and then reads. So each has a position of its own."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._thread = threading.local()

    def tell(self) -> int:
        return int(getattr(self._thread, "position", 0))

    def seek(self, position: int) -> int:
        self._thread.position = position
        return position

    def read(self, size: int) -> bytes:
        with self._lock:
            self._file.seek(self.tell())
            data: bytes = self._file.read(size)
        self.seek(self.tell() + len(data))
        return data

    def close(self) -> None:
        self._file.close()


class CoverFiles(AbstractFileSystem):  # type: ignore[misc]
    protocol = PROTOCOL
    cachable = False

    def __init__(self, storage: Storage, parts: Iterable[TableFile]) -> None:
        super().__init__()
        self._storage = storage
        self._parts = {part.name: part for part in parts}
        self._block = lru_cache(BLOCKS_KEPT)(partial(_fetch, storage))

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
        if storage.is_local:
            return SharedFile(storage.filesystem.open(storage.path(part.name), "rb"))
        return SharedFile(AbstractBufferedFile(self, path, cache_type="none", size=part.size))

    def cat_file(self, path: str, start: int = 0, end: int | None = None, **options: Any) -> bytes:
        part = self._part(path)
        end = part.size if end is None else min(end, part.size)
        offsets = range(start - start % BLOCK_BYTES, end, BLOCK_BYTES)
        return b"".join(
            self._block(part, offset)[max(start - offset, 0) : end - offset] for offset in offsets
        )

    def _part(self, path: str) -> TableFile:
        try:
            return self._parts[self._strip_protocol(path)]
        except KeyError:
            raise FileNotFoundError(path) from None
