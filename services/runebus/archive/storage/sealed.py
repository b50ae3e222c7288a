"""The one form of everything that the archive, a backup and an exported match hold.

A seal is the line `runebus <what> <format> <size> <sha256>`, then `size` bytes of MessagePack in Zstandard.
The checksum covers the rest of the line too. A file is one seal, or several end to end.
"""

import hashlib
import re
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar

import msgspec
import zstandard

from runebus.errors import RunebusError

T = TypeVar("T")

MAX_BYTES = 2**30

# For each sort of seal, a function from each older format's value to the next. Files are never rewritten.
UPCASTERS: dict[str, list[Callable[[Any], Any]]] = {}

_MAX_HEADING = 200
_HEADING = re.compile(rb"(runebus ([a-z-]{1,32}) (\d{1,9}) (\d{1,10})) ([0-9a-f]{64})\n")
_encode = msgspec.msgpack.Encoder().encode


class UnreadableFile(RunebusError):
    """Trying again won't help."""


class TooLarge(RunebusError):
    pass


def format_of(what: str) -> int:
    """Each sort has its own, so a change to backups leaves an archive readable by older workers."""
    return 1 + len(UPCASTERS.get(what, ()))


def seal(what: str, value: object) -> bytes:
    packed = _encode(value)
    if len(packed) > MAX_BYTES - 2**24:
        raise TooLarge(f"a {what} of {len(packed):,} bytes is too large to store")
    body = zstandard.ZstdCompressor(level=6).compress(packed)
    heading = f"runebus {what} {format_of(what)} {len(body)}".encode()
    return b"%s %s\n%s" % (heading, _checksum(heading, body), body)


def read_seal(file: BinaryIO, name: str, what: str, shape: type[T]) -> T:
    """The next seal's value. `name` is the file's, for errors."""
    line = file.readline(_MAX_HEADING)
    if (heading := _HEADING.fullmatch(line)) is None or (size := int(heading[4])) > MAX_BYTES:
        cause = "is empty or cut short" if not line else f"is damaged, or is not a Runebus {what} file"
        raise UnreadableFile(f"{name} {cause}")
    body = file.read(size)
    if len(body) < size:
        raise UnreadableFile(f"{name} is damaged: it is cut short")
    if _checksum(heading[1], body) != heading[5]:
        raise UnreadableFile(f"{name} is damaged: its checksum is wrong")
    if heading[2].decode() != what:
        raise UnreadableFile(f"{name} is a {heading[2].decode()} file, not a {what} file")
    if not 1 <= (number := int(heading[3])) <= (newest := format_of(what)):
        raise UnreadableFile(f"{name} has format {number}, and this Runebus reads format {newest}")
    try:
        if not 0 <= zstandard.frame_content_size(body) <= MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        packed = zstandard.decompress(body)
        for upcast in UPCASTERS.get(what, [])[number - 1 :]:
            packed = _encode(upcast(msgspec.msgpack.decode(packed)))
        return msgspec.msgpack.decode(packed, type=shape)
    except (zstandard.ZstdError, ValueError, RecursionError) as error:
        raise UnreadableFile(f"{name} is damaged: {error}") from None


def fingerprint(data: bytes) -> str:
    """Goes in a file's name, so that no writer can replace a file with other bytes."""
    return hashlib.sha256(data).hexdigest()[:16]


def _checksum(heading: bytes, body: bytes) -> bytes:
    digest = hashlib.sha256(heading)
    digest.update(body)
    return digest.hexdigest().encode()
