"""Content is a game's data. It is stored once, by hash, and each match pins the hash it began with."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, Generic, TypeVar

import msgspec

from runebus_contracts.mismatch import Mismatch, read_as
from runebus_domain.kernel import names

C = TypeVar("C")


class ContentError(ValueError):
    """Content that can't be used. `file` is relative to the content folder, and empty for the whole of it."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(f"{file}: {cause}" if file else cause)
        self.file = file
        self.cause = cause


class Plugins(msgspec.Struct, frozen=True):
    """Lets other distributions add entries to the content file `table`, which is named without its suffix.

    Each entry point of `group` adds one, under its own name: an object with the attributes of the struct
    `type`, or a dict of them. The file's own entries come first, and win. A plugin is read once, into
    the content, so it is pinned by hash and no replay or audit needs it.
    """

    group: str
    table: str
    type: type[Any]


class ContentFolder(msgspec.Struct, Generic[C], frozen=True):
    """Where the bundled data lies, and the struct that it becomes. The rules never open the folder.

    Each `.toml` or `.json` file fills the field of `type` that it is named for. For another layout, give
    `assemble`: it gets the parsed files by relative path, and raises `ContentError`.
    """

    type: type[C]
    path: Path
    assemble: Callable[[Mapping[str, Any]], C] | None = None
    plugins: tuple[Plugins, ...] = ()

    def build(self, files: Mapping[str, Any]) -> C:
        """Every field called `name` follows the rules for names."""
        faults: list[ContentError] = []
        content = self._build({file: _with_tidy_names(data, file, faults) for file, data in files.items()})
        # Only now, since the content's own checks can say more of where a fault lies.
        if faults:
            raise faults[0]
        return content

    def _build(self, files: Mapping[str, Any]) -> C:
        if self.assemble is not None:
            return self.assemble(files)
        fields = {field.encode_name: field for field in msgspec.structs.fields(self.type)}  # type: ignore[arg-type]
        parts: dict[str, Any] = {}
        for file, data in files.items():
            name = str(PurePosixPath(file).with_suffix(""))
            if name not in fields:
                raise ContentError(file, f"no content has this name; expected {', '.join(fields)}")
            if name in parts:
                raise ContentError(file, f"another file already holds {name}")
            parts[name] = convert(data, fields[name].type, file)
        for name, field in fields.items():
            if field.required and name not in parts:
                raise ContentError("", f"{name}.toml or {name}.json is missing")
        return convert(parts, self.type, "")


def _with_tidy_names(data: Any, file: str, faults: list[ContentError], key: str = "") -> Any:
    if isinstance(data, dict):
        return {key: _with_tidy_names(value, file, faults, key) for key, value in data.items()}
    if isinstance(data, list):
        return [_with_tidy_names(value, file, faults) for value in data]
    if key != "name" or not isinstance(data, str):
        return data
    if fault := names.fault(name := names.tidy(data)):
        faults.append(ContentError(file, f"the name {name[:64]!r} {fault}"))
    return name


def convert(data: Any, shape: type[C], file: str) -> C:
    try:
        return read_as(data, shape)
    except Mismatch as error:
        if isinstance(error.__cause__, ContentError):
            raise error.__cause__ from None
        raise ContentError(file, str(error)) from None


def content_hash(blob: bytes) -> str:
    return hashlib.sha256(blob).hexdigest()
