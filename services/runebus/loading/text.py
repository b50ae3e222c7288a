"""The one place where a person's file becomes text, however their editor saved it."""

import codecs
import sys
from pathlib import Path

from runebus.errors import RunebusError

MAX_FILE_BYTES = 64 * 1024 * 1024

# UTF-32's marks begin with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class FileError(RunebusError):
    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        super().__init__(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")


def read_text(path: Path) -> str:
    """The file's text, without a byte order mark and with `\\n` for line ends. `-` is standard input."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from None
    if len(data) > MAX_FILE_BYTES:
        raise FileError(path, f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, errors="replace").count("\n") + 1
        raise FileError(path, f"this is not {encoding.upper()} text; save the file as UTF-8", line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(path, "a NUL byte: this is not UTF-8 text; save the file as UTF-8", line)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
