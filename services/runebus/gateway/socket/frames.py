"""The frames that carry a text. Those of texts that many sockets get are made once for them all."""

import struct
from functools import cached_property

from runebus.gateway.socket.compression import compressed

# More sockets than this are a crowd.
FEW_SOCKETS = 4
COMPRESSED_FROM_BYTES = 200

_WHOLE_TEXT, _WHOLE_COMPRESSED_TEXT = 0x81, 0xC1
_SHORT, _MEDIUM, _LONG = (struct.Struct(layout).pack for layout in ("!BB", "!BBH", "!BBQ"))


def framed(payload: bytes, kind: int = _WHOLE_TEXT) -> bytes:
    if (size := len(payload)) < 126:
        return _SHORT(kind, size) + payload
    return (_MEDIUM(kind, 126, size) if size < 2**16 else _LONG(kind, 127, size)) + payload


class SharedFrames:
    """`sockets` is how many are to get the texts."""

    def __init__(self, texts: list[bytes], sockets: int = 1) -> None:
        self.texts = texts
        self._sockets = sockets

    @cached_property
    def plain(self) -> bytes:
        return b"".join(map(framed, self.texts))

    @cached_property
    def compressed(self) -> bytes:
        """Compressing takes longer than sending, so it pays only for a crowd."""
        return b"".join(map(_smallest_frame, self.texts)) if self._sockets > FEW_SOCKETS else self.plain


def _smallest_frame(text: bytes) -> bytes:
    if len(text) < COMPRESSED_FROM_BYTES:
        return framed(text)
    return framed(compressed(text), _WHOLE_COMPRESSED_TEXT)
