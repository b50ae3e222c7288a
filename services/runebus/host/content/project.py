"""A project's own content: a folder for each name, whose files replace or add to the bundled ones."""

import os
from collections.abc import Collection
from pathlib import Path

from runebus.host.content.folder import is_content_file
from runebus.host.content.text import FileError

VARIABLE = "RUNEBUS_CONTENT"


def project_root() -> Path | None:
    return Path(named).expanduser() if (named := os.environ.get(VARIABLE)) else None


def project_folder(name: str, root: Path | None = None) -> Path | None:
    root = root or project_root()
    return root / name if root is not None and (root / name).is_dir() else None


def check_project_root(names: Collection[str]) -> None:
    """Raises on anything that would be passed over in silence."""
    if (root := project_root()) is None:
        return
    if not root.is_dir():
        raise FileError(root, f"no such folder, though {VARIABLE}, or `content` in runebus.toml, names it")
    for path in sorted(root.iterdir()):
        is_meant = path.is_dir() or is_content_file(path.name)
        if is_meant and path.name[0] not in "._" and not (path.is_dir() and path.name in names):
            raise FileError(path, f"expected a folder with one of these names: {', '.join(sorted(names))}")
