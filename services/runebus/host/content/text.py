"""The one place where a person's file, or standard input, becomes text, however it was saved."""

import os
import sys
from functools import cache
from pathlib import Path

import webencodings

from runebus.errors import RunebusError

MAX_FILE_BYTES = 64 * 1024 * 1024
STDIN = Path("-")


class FileError(RunebusError):
    def __init__(self, path: Path, cause: str, line: int | None = None) -> None:
        name = "standard input" if path == STDIN else path
        super().__init__(f"{name}: {cause}" if line is None else f"{name}, line {line}: {cause}")


def read_text(path: Path) -> str:
    """The file's text, without a byte order mark and with `\\n` for line ends. `-` is standard input."""
    try:
        if path == STDIN:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from None
    if len(data) > MAX_FILE_BYTES:
        raise FileError(path, f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB")
    try:
        text, _ = webencodings.decode(data, webencodings.UTF8, errors="strict")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        raise FileError(path, "this is not UTF-8 text; save the file as UTF-8", line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(path, "a NUL byte: this is not UTF-8 text; save the file as UTF-8", line)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_line(max_chars: int) -> str | None:
    """The next line of standard input, without its end, or None when there is no more."""
    decoder, line = _stdin_decoder(), ""
    while not line.endswith("\n") and len(line) < max_chars:
        # Unbuffered: the rest is for whoever reads next, and a thread in `sys.stdin` aborts Python's exit.
        byte = os.read(0, 1)
        # The decoder would hold back a very short first line, in case it began a byte order mark.
        line += decoder.decode(byte, final=not byte or (byte == b"\n" and decoder.encoding is None))
        if not byte:
            break
    return line.rstrip("\r\n") if line else None


@cache
def _stdin_decoder() -> webencodings.IncrementalDecoder:
    """One for the process, since only the first line has the byte order mark."""
    return webencodings.IncrementalDecoder(webencodings.UTF8)
