"""permessage-deflate (RFC 7692), for what a crowd is sent.

Compressing a message takes longer than sending it, so only one that many sockets get is compressed, once.
That needs each message to stand alone, which also spares every socket a compressor's memory.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache

from websockets.exceptions import InvalidHeader
from websockets.headers import parse_extension

AGREEMENT = "permessage-deflate; server_no_context_takeover; client_no_context_takeover"
# A message is compressed once this many sockets have had it as it is.
FEW_SOCKETS = 4
SIZES = range(200, 64 * 1024)

_AGREEABLE = {"server_no_context_takeover", "client_no_context_takeover", "client_max_window_bits"}
_RAW_DEFLATE = -zlib.MAX_WBITS
# A flush ends with these bytes, and a message leaves them out.
_TAIL = b"\x00\x00\xff\xff"


@dataclass(slots=True)
class _Recent:
    sockets: int = 0
    compressed: bytes | None = None


@lru_cache(maxsize=32)
def _recent(text: bytes) -> _Recent:
    return _Recent()


@lru_cache(maxsize=16)
def is_offered(extensions: str) -> bool:
    """Whether a `Sec-WebSocket-Extensions` header lets us answer with `AGREEMENT`."""
    try:
        offers = parse_extension(extensions)
    except InvalidHeader:
        return False
    return any(name == "permessage-deflate" and _AGREEABLE.issuperset(dict(terms)) for name, terms in offers)


def compressed_if_shared(text: bytes) -> bytes | None:
    if len(text) not in SIZES:
        return None
    if (recent := _recent(text)).compressed is None:
        recent.sockets += 1
        if recent.sockets > FEW_SOCKETS:
            recent.compressed = compressed(text)
    return recent.compressed


def compressed(text: bytes) -> bytes:
    deflater = zlib.compressobj(wbits=_RAW_DEFLATE)
    return (deflater.compress(text) + deflater.flush(zlib.Z_SYNC_FLUSH)).removesuffix(_TAIL)


def decompressed(payload: bytes, most: int) -> bytes:
    """No more than its first `most` bytes. Raises `zlib.error`."""
    return zlib.decompressobj(_RAW_DEFLATE).decompress(payload + _TAIL, most)
