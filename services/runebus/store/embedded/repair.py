"""Clears away what a server left half written when it ended. None of that was acknowledged."""

import mmap
import os
import re
from pathlib import Path

BLOCK_BYTES = 2**16

_HEADER = re.compile(rb"([*$])(\d{1,19})\r\n")
_TORN_HEADER = re.compile(rb"([*$]\d{0,19}\r?)?")


class _Damaged(Exception):
    pass


def remove_unfinished_rewrites(store: Path) -> None:
    for path in store.glob("temp-*.aof"):
        path.unlink()


def cut_torn_write(store: Path) -> bool:
    """Cuts an unfinished last command or transaction off the append-only file, and says if there was one.

    The server's own `aof-load-truncated` can leave a transaction open, and then drops later writes with it.
    Its `check-aof --fix` also cuts at damage before the end, which is left here for a person to see.
    """
    files = [
        (int(found[1]), path)
        for path in store.glob("appendonlydir/*")
        if (found := re.fullmatch(r"appendonly\.aof\.(\d+)\.incr\.aof", path.name))
    ]
    if not files or not (size := (path := max(files)[1]).stat().st_size):
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        try:
            whole = _whole_length(data, _length_without_zeros(data))
        except _Damaged:
            return False
    if whole < size:
        os.truncate(path, whole)
        print(f"Cut an unfinished write of {size - whole:,} bytes from the end of {path}", flush=True)
    return whole < size


def _length_without_zeros(data: mmap.mmap) -> int:
    """After a power cut, a write that wasn't synced may read as zeros. A whole command ends in a newline."""
    end = len(data)
    while end and data[end - 1] == 0:
        start = max(end - BLOCK_BYTES, 0)
        end = start + len(data[start:end].rstrip(b"\0"))
    return end


def _whole_length(data: mmap.mmap, end: int) -> int:
    """Where the last whole command outside a transaction ends. Values can mimic one, so this reads all."""
    whole = position = words_left = 0
    is_first_word = in_transaction = False
    while header := _HEADER.match(data, position, end):
        position, number = header.end(), int(header[2])
        if header[1] != (b"$" if words_left else b"*"):
            raise _Damaged
        if not words_left:
            words_left, is_first_word = number, True
            continue
        start, position = position, position + number + 2
        if position > end:
            return whole
        if data[position - 2 : position] != b"\r\n":
            raise _Damaged
        if is_first_word and (name := data[start : position - 2].upper()) in (b"MULTI", b"EXEC"):
            in_transaction = name == b"MULTI"
        words_left, is_first_word = words_left - 1, False
        if not words_left and not in_transaction:
            whole = position
    if not _TORN_HEADER.fullmatch(data, position, end):
        raise _Damaged
    return whole
