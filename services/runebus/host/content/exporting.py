"""A content folder's files written out again, for somebody to edit."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from runebus.host.content.folder import is_content_file
from runebus.host.content.text import FileError


def write_files(root: Path, files: Mapping[str, str]) -> None:
    """Into a new or empty folder, so that nobody's edits are overwritten."""
    if strange := [name for name in files if not is_content_file(name)]:
        raise FileError(root, f"{strange[0]!r} is not the name of a content file")
    try:
        root.mkdir(parents=True, exist_ok=True)
        if any(root.iterdir()):
            raise FileError(root, "the folder isn't empty; name a new one")
        # A full disk then leaves the folder empty, and not with some of the files.
        with TemporaryDirectory(dir=root) as draft:
            for name, text in files.items():
                Path(draft, name).parent.mkdir(parents=True, exist_ok=True)
                Path(draft, name).write_text(text, encoding="utf-8")
            for path in list(Path(draft).iterdir()):
                path.rename(root / path.name)
    except OSError as error:
        raise FileError(root, error.strerror or str(error)) from None
