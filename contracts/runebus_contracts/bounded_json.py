"""JSON from outside, held to a size, a depth and an integer range. msgspec bounds none of the three."""

import re
from typing import Any, TypeVar

import msgspec

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_COMMAND_BYTES, MAX_DEPTH, MAX_INTEGER, MIN_INTEGER
from runebus_contracts.mismatch import explain
from runebus_contracts.spelling import respell, type_of

T = TypeVar("T")

# Every digit becomes 0 and every opening bracket [, so that two plain searches do. A regex is far slower.
_OUTLINE = bytes.maketrans(b"123456789{", b"000000000[")
_LONG_NUMBER = b"0" * 19
_TOO_DEEP = Refusal(Code.TOO_DEEP, f"the JSON nests deeper than {MAX_DEPTH} levels")
_NUMBER_TOO_LARGE = Refusal(Code.NUMBER_TOO_LARGE, "a number does not fit in 64 bits")


def decode_bounded(
    raw: bytes, decoder: msgspec.json.Decoder[T], wrong_shape: str, max_bytes: int = MAX_COMMAND_BYTES
) -> T | Refusal:
    """Decode `raw`, in any engine's spelling, or say what is wrong. Another shape is `wrong_shape`."""
    if len(raw) > max_bytes:
        return Refusal(Code.TOO_LARGE, f"the message has {len(raw):,} bytes; the limit is {max_bytes:,}")
    # Few brackets and short numbers prove the bounds, which spares most messages a second pass.
    outline = raw.translate(_OUTLINE)
    if outline.count(b"[") > MAX_DEPTH or outline.find(_LONG_NUMBER) >= 0:
        fault = _fault_in(raw)
        if fault is not None:
            return fault
    try:
        return decoder.decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return _fault_in(raw) or _decode_respelt(raw, decoder, wrong_shape)


def _decode_respelt(raw: bytes, decoder: msgspec.json.Decoder[T], wrong_shape: str) -> T | Refusal:
    value = respell(msgspec.json.decode(raw), type_of(decoder.type))
    try:
        return decoder.decode(msgspec.json.encode(value))
    except msgspec.ValidationError as error:
        return Refusal(wrong_shape, str(explain(value, decoder.type, error)))


def _fault_in(raw: bytes) -> Refusal | None:
    try:
        value = msgspec.json.decode(raw.decode())
    except UnicodeDecodeError as error:
        return Refusal(Code.BAD_ENCODING, f"byte {error.start} is not valid UTF-8")
    except RecursionError:
        return _TOO_DEEP
    except msgspec.ValidationError:
        return _NUMBER_TOO_LARGE
    except msgspec.DecodeError as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        cause = f"see byte {place[1]}" if place else "it ends too soon"
        return Refusal(Code.BAD_JSON, f"this is not valid JSON: {cause}")
    return out_of_bounds(value)


def out_of_bounds(value: Any) -> Refusal | None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if any(isinstance(item, int) and not MIN_INTEGER <= item <= MAX_INTEGER for item in level):
            return _NUMBER_TOO_LARGE
        if not containers:
            return None
        level = [item for box in containers for item in (box.values() if isinstance(box, dict) else box)]
    return _TOO_DEEP
