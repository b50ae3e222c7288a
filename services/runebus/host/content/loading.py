"""Reads a content folder into its struct."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import structlog

from runebus.errors import RunebusError
from runebus.host.content.data import MAX_JSON_ITEMS, parse_data
from runebus.host.content.folder import check_names, is_content_file, list_files, read_files
from runebus.host.content.plugins import build_with_plugins
from runebus.host.content.project import project_folder
from runebus.host.content.text import FileError
from runebus_domain.kernel.content import ContentError, ContentFolder

C = TypeVar("C")

MAX_FOLDER_ITEMS = MAX_JSON_ITEMS

log = structlog.get_logger()


def load_content(folder: ContentFolder[C], path: Path | None = None) -> C:
    """The bundled content, or that at `path`, which has the same layout, with what plugins add."""
    root = folder.path if path is None else path
    # A stray file in an installed package must not stop its game; `content check` reports that one.
    if path is not None:
        check_names(root, _usual_names(folder))
    return _build(folder, root, {name: (root, text) for name, text in read_files(root).items()})


def load_installed(name: str, folder: ContentFolder[C], project: Path | None = None) -> C:
    """What is current until something is published: the bundled content, under the project's own files."""
    own = project_folder(name, project)
    return _build(folder, own or folder.path, _installed(folder, own))


def installed_files(name: str, folder: ContentFolder[Any]) -> dict[str, str]:
    return {file: text for file, (_, text) in _installed(folder, project_folder(name)).items()}


def _installed(folder: ContentFolder[Any], own: Path | None) -> dict[str, tuple[Path, str]]:
    """Each file's folder and text. A project's `terms.json` replaces a bundled `terms.toml` too."""
    files = {file: (folder.path, text) for file, text in read_files(folder.path).items()}
    if own is None:
        return files
    check_names(own, _usual_names(folder))
    over = {file: (own, text) for file, text in read_files(own).items()}
    replaced = {file.rpartition(".")[0] for file in over}
    kept = {file: found for file, found in files.items() if file.rpartition(".")[0] not in replaced}
    return dict(sorted((kept | over).items()))


def _build(folder: ContentFolder[C], root: Path, texts: Mapping[str, tuple[Path, str]]) -> C:
    files: dict[str, Any] = {}
    total = 0
    for name, (place, text) in texts.items():
        files[name], items = parse_data(text, place / name)
        if (total := total + items) > MAX_FOLDER_ITEMS:
            cause = f"a content folder holds at most {MAX_FOLDER_ITEMS:,} keys, values and comments"
            raise FileError(root, cause)
    try:
        return build_with_plugins(folder, files)
    except ContentError as error:
        place = texts[error.file][0] if error.file in texts else root
        raise FileError(place / error.file, error.cause) from None


def _usual_names(folder: ContentFolder[Any]) -> set[str]:
    if folder.assemble is None:
        return {field.encode_name for field in msgspec.structs.fields(folder.type)}
    bundled = list_files(folder.path) if folder.path.is_dir() else ()
    return {name.rpartition(".")[0] for name in bundled if is_content_file(name)}


def bundled_blobs(folders: Mapping[str, ContentFolder[Any]], project: Path | None = None) -> dict[str, bytes]:
    """Each folder's content as it is stored, by name."""
    blobs = {}
    for name, folder in folders.items():
        try:
            blobs[name] = msgspec.json.encode(load_installed(name, folder, project))
        except RunebusError as error:
            # What is running has its content in the store, and the other games don't need this.
            log.error("content failed to load", name=name, cause=str(error))
    return blobs


class BundledContent(Mapping[str, bytes]):
    """As `bundled_blobs`, but each folder is read when it is first wanted."""

    def __init__(self, folders: Mapping[str, ContentFolder[Any]], project: Path | None = None) -> None:
        self._project = project
        self._unread = dict(folders)
        self._blobs: dict[str, bytes] = {}

    def __getitem__(self, name: str) -> bytes:
        # It stays unread until its blob is there, since another thread may ask meanwhile.
        if (folder := self._unread.get(name)) is not None:
            self._blobs |= bundled_blobs({name: folder}, self._project)
            self._unread.pop(name, None)
        return self._blobs[name]

    def __iter__(self) -> Iterator[str]:
        self.read_all()
        return iter(self._blobs)

    def __len__(self) -> int:
        self.read_all()
        return len(self._blobs)

    def read_all(self) -> None:
        self._blobs |= bundled_blobs(dict(self._unread), self._project)
        self._unread.clear()
