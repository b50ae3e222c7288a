"""permessage-deflate (RFC 7692), for what a crowd is sent.

Each message stands alone, so that a crowd can share it. That also spares every socket a compressor's memory.
"""

import zlib
from functools import lru_cache

from websockets.exceptions import InvalidHeader
from websockets.headers import parse_extension

AGREEMENT = "permessage-deflate; server_no_context_takeover; client_no_context_takeover"

_AGREEABLE = {"server_no_context_takeover", "client_no_context_takeover", "client_max_window_bits"}
_RAW_DEFLATE = -zlib.MAX_WBITS
# A flush ends with these bytes, and a message leaves them out.
_TAIL = b"\x00\x00\xff\xff"


@lru_cache(maxsize=16)
def is_offered(extensions: str) -> bool:
    """Whether a `Sec-WebSocket-Extensions` header lets us answer with `AGREEMENT`."""
    try:
        offers = parse_extension(extensions)
    except InvalidHeader:
        return False
    return any(name == "permessage-deflate" and _AGREEABLE.issuperset(dict(terms)) for name, terms in offers)


def compressed(text: bytes) -> bytes:
    deflater = zlib.compressobj(wbits=_RAW_DEFLATE)
    return (deflater.compress(text) + deflater.flush(zlib.Z_SYNC_FLUSH)).removesuffix(_TAIL)


def decompressed(payload: bytes, most: int) -> bytes:
    """No more than its first `most` bytes. Raises `zlib.error`."""
    return zlib.decompressobj(_RAW_DEFLATE).decompress(payload + _TAIL, most)
