"""Which of a folder's files are content, and which were meant to be and would be passed over in silence."""

import os
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path, PurePosixPath
from typing import NoReturn

from runebus.host.content.data import parse_data
from runebus.host.content.text import FileError, read_text

MAX_CONTENT_FILES = 2_000
MAX_FOLDER_ENTRIES = 20_000
MAX_FOLDER_CHARS = 32 * 1024 * 1024

_SUFFIXES = ("toml", "json")
_OTHER_DATA = ("yaml", "yml")
_NOTES_AND_CODE = ("md", "rst", "py", "pyc")
_BACKUPS = ("~", ".bak", ".orig", ".old", ".swp", ".tmp", ":Zone.Identifier")


def is_content_file(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix[1:].lower() in _SUFFIXES and not any(part[0] in "./" for part in path.parts)


def list_files(root: Path) -> list[str]:
    """Every file that isn't hidden, by relative path and in order. Links are followed."""
    if not root.is_dir():
        raise FileError(root, "expected a folder, not a file" if root.exists() else "no such folder")
    found: list[Path] = []
    entries = 0
    for parent, folders, files in os.walk(root, onerror=_unreadable, followlinks=True):
        if (entries := entries + len(folders) + len(files)) > MAX_FOLDER_ENTRIES:
            raise FileError(root, f"a content folder has at most {MAX_FOLDER_ENTRIES:,} entries of any sort")
        folders[:] = [name for name in folders if name[0] != "."]
        found += (Path(parent, name).relative_to(root) for name in files if name[0] != ".")
    return [file.as_posix() for file in sorted(found)]


def read_files(root: Path) -> dict[str, str]:
    """The text of each content file, by relative path."""
    names = list(filter(is_content_file, list_files(root)))
    if len(names) > MAX_CONTENT_FILES:
        raise FileError(root, f"a content folder holds at most {MAX_CONTENT_FILES:,} files")
    files, size = {}, 0
    for name in names:
        if not name.isprintable():
            raise FileError(root, f"the file name {name!r} isn't printable UTF-8")
        files[name] = read_text(root / name)
        if (size := size + len(files[name])) > MAX_FOLDER_CHARS:
            raise FileError(root, f"a content folder holds at most {MAX_FOLDER_CHARS:,} characters")
    return files


def check_names(root: Path, usual: Collection[str]) -> None:
    """`usual` are the names, without suffixes, that such a folder is known to have."""
    names = list_files(root)
    present = {name.lower().rpartition(".")[0] for name in names if is_content_file(name)}
    for name in names:
        if not is_content_file(name) and _is_misnamed(root, name, usual, present):
            raise FileError(
                root / name,
                "this looks like content, but only a file whose name ends in .toml or .json is read; "
                "rename it, or move it out of the folder",
            )


def _is_misnamed(root: Path, name: str, usual: Collection[str], present: Collection[str]) -> bool:
    path = PurePosixPath(name.lower())
    first, *suffixes = (part.strip() for part in path.name.split("."))
    stem, last = str(path.parent / first), suffixes[-1] if suffixes else ""
    if last in _NOTES_AND_CODE or (name.endswith(_BACKUPS) and stem in present):
        return False
    if last in _OTHER_DATA or any(map(_is_near, suffixes)):
        return True
    if stem in usual and stem not in present:
        return True
    return last in ("", "txt") and _holds_data(root / name)


def _is_near(suffix: str) -> bool:
    """As tml, jsno and json5 are."""
    return suffix != "html" and bool(get_close_matches(suffix, _SUFFIXES, cutoff=0.75))


def _holds_data(file: Path) -> bool:
    for suffix in _SUFFIXES:
        try:
            data, _ = parse_data(read_text(file), Path(f"data.{suffix}"))
        except FileError:
            continue
        return bool(data) and isinstance(data, dict | list)
    return False


def _unreadable(error: OSError) -> NoReturn:
    raise FileError(Path(error.filename), error.strerror or str(error))
