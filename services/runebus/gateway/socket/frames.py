"""The frames that carry a text. Those of a text that many sockets get are made once for them all."""

import struct
from functools import cached_property, lru_cache

from runebus.gateway.socket.compression import compressed

# A text is a crowd's once this many sockets have had it.
FEW_SOCKETS = 4
COMPRESSED_FROM_BYTES = 200
MAX_SHARED_BYTES = 64 * 1024

_WHOLE_TEXT, _WHOLE_COMPRESSED_TEXT = 0x81, 0xC1
_SHORT, _MEDIUM, _LONG = (struct.Struct(layout).pack for layout in ("!BB", "!BBH", "!BBQ"))


def framed(payload: bytes, kind: int = _WHOLE_TEXT) -> bytes:
    if (size := len(payload)) < 126:
        return _SHORT(kind, size) + payload
    return (_MEDIUM(kind, 126, size) if size < 2**16 else _LONG(kind, 127, size)) + payload


class SharedFrames:
    """`sockets` counts those that have had the text."""

    def __init__(self, text: bytes) -> None:
        self.sockets = 0
        self._text = text

    @cached_property
    def plain(self) -> bytes:
        return framed(self._text)

    @cached_property
    def compressed(self) -> bytes:
        """Compressing takes longer than sending, so it pays only for a crowd."""
        if len(self._text) < COMPRESSED_FROM_BYTES:
            return self.plain
        return framed(compressed(self._text), _WHOLE_COMPRESSED_TEXT)


shared_frames = lru_cache(maxsize=32)(SharedFrames)
