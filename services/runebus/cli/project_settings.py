"""What runebus.toml may hold."""

import os
from pathlib import Path

from msgspec import Struct

from runebus.host.content.data import read_data
from runebus.host.content.text import FileError
from runebus_contracts.mismatch import Mismatch, read_as


class Project(Struct, frozen=True, forbid_unknown_fields=True):
    games: str | list[str] | None = None
    without: str | list[str] | None = None
    site: str | None = None
    content: str | None = None
    data: str | None = None


def read_settings(file: Path) -> dict[str, str]:
    """Each that the file has, as its variable would hold it. Folders are relative to the file."""
    try:
        project = read_as(read_data(file), Project)
    except Mismatch as error:
        raise FileError(file, str(error)) from None
    settings = {}
    for key, names in (("games", project.games), ("without", project.without)):
        if names is not None:
            settings[key] = names if isinstance(names, str) else ",".join(names)
    for key, folder in (("site", project.site), ("content", project.content), ("data", project.data)):
        if folder is not None:
            settings[key] = folder.strip().replace("\\", "/")
    for key, value in settings.items():
        if "\0" in value or not (value.strip(", ") or key == "without"):
            raise FileError(file, f"{key}: expected a name; or leave the key out")
    for key in settings.keys() & {"site", "content", "data"}:
        settings[key] = str(file.parent / os.path.expanduser(settings[key]))  # noqa: PTH111  # It never raises.
    return settings
