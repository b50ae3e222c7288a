"""Reads a content folder into its struct."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import msgspec
import structlog

from runebus.errors import RunebusError
from runebus.loading.plugins import build_with_plugins
from runebus.loading.text import FileError, read_text
from runebus_contracts.bounded_json import out_of_bounds
from runebus_domain.kernel.content import ContentError, ContentFolder

C = TypeVar("C")

MAX_CONTENT_FILES = 2_000

log = structlog.get_logger()


def load_content(folder: ContentFolder[C], path: Path | None = None) -> C:
    """The bundled content, or that at `path`, which has the same layout, with what plugins add."""
    root = folder.path if path is None else path
    if not root.is_dir():
        raise FileError(root, "no such folder")
    files: dict[str, Any] = {}
    for file in sorted(root.rglob("*")):
        relative = file.relative_to(root)
        if is_content_file(relative.as_posix()):
            if len(files) == MAX_CONTENT_FILES:
                raise FileError(root, f"a content folder holds at most {MAX_CONTENT_FILES:,} files")
            files[relative.as_posix()] = read_data(file)
    try:
        return build_with_plugins(folder, files)
    except ContentError as error:
        raise FileError(root / error.file, error.cause) from None


def is_content_file(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in (".toml", ".json") and not any(part[0] in "./" for part in path.parts)


def bundled_blobs(folders: Mapping[str, ContentFolder[Any]]) -> dict[str, bytes]:
    """Each folder's content as it is stored, by name."""
    blobs = {}
    for name, folder in folders.items():
        try:
            blobs[name] = msgspec.json.encode(load_content(folder))
        except RunebusError as error:
            # What is running has its content in the store, and the other games don't need this.
            log.error("content failed to load", name=name, cause=str(error))
    return blobs


def read_data(path: Path) -> Any:
    """A JSON file if it is named so, and otherwise a TOML file."""
    text = read_text(path)
    try:
        is_json = path.suffix.lower() == ".json"
        data = json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise FileError(path, f"{error.msg} (column {error.colno})", error.lineno) from None
    except RecursionError:
        raise FileError(path, "the data nests too deeply") from None
    except ValueError as error:
        # tomllib gives a line for every fault but one at the very end.
        line = text.rstrip().count("\n") + 1 if "end of document" in str(error) else None
        raise FileError(path, str(error), line) from None
    if fault := out_of_bounds(data):
        raise FileError(path, fault.message)
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} stands twice in one object")
        fields[key] = value
    return fields
