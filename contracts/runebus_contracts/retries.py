"""Tells a retry from a reused id. The store remembers only a digest of the first command."""

import hashlib
import re
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any

import msgspec

from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command
from runebus_contracts.spelling import EXACT_FLOATS, is_whole

# These bound the work that one reused id can cause: bytes walked in Python, and bytes hashed.
MAX_RESPELT_BYTES = 64 * 1024
MAX_HASHED_BYTES = 1024 * 1024

_encode = msgspec.json.Encoder(order="sorted").encode
_has_whole_float = re.compile(r"\.0[],}]").search
_new_hash = hashlib.blake2b(digest_size=8).copy


def digest_of(command: dict[str, Any], expect: int | None) -> str:
    """The same for every engine's spelling. It knows no types, so it outlasts any change to them."""
    encoded = _encode((command, expect))
    # Every command comes this way, and three searches of text take half as long as one regex.
    text = encoded.decode()
    if ":null" in text or "{}" in text or (".0" in text and _has_whole_float(text)):
        encoded = _encode((_respelt(command), expect))
    return _hashed(encoded)


def is_retry(
    digest: str, command: dict[str, Any], expect: int | None, read: Callable[[], Command | Refusal]
) -> bool:
    """Whether `digest` is of this command, in any spelling. `read` gives the command with its defaults.

    The first one may have written a default out. And 0.1.0 stored the digest of a command just as it was
    spelt. A digest can't be undone, so the spellings that it may stand for are tried.
    """
    encoded = _encode((command, expect))
    if digest in (_hashed(encoded), digest_of(command, expect)):
        return True
    end = b"}," + _encode(expect) + b"]"
    styles = _STYLES[: max(MAX_RESPELT_BYTES // len(encoded), 2)]
    if any(digest == _hashed(_encode((_respelt(command, *style), expect))) for style in styles):
        return True
    bodies = (b",".join(filter(None, fields)) for fields in product(*_spellings(command, read(), styles)))
    tries = islice(bodies, MAX_HASHED_BYTES // len(encoded))
    return any(digest == _hashed(b"[{" + body + end) for body in tries)


# The arguments of `_respelt`, the likeliest first.
_STYLES = list(product((int, float), (list, dict, None), (False, True)))


def _spellings(
    command: dict[str, Any], read: Command | Refusal, styles: list[Any]
) -> Iterator[dict[bytes, None]]:
    """For each field in order, the ways to write it. An empty one leaves it out."""
    fields = () if isinstance(read, Refusal) else msgspec.structs.fields(read)
    values: dict[str, list[Any]] = {
        name: [_respelt(value, *style) for style in styles] for name, value in command.items()
    }
    unset = {name for name, value in command.items() if value is None}
    for field in fields:
        value = getattr(read, field.name)
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if value == default:
            unset.add(field.encode_name)
        if value is not msgspec.UNSET:
            typed = msgspec.to_builtins(value, str_keys=True)
            values.setdefault(field.encode_name, []).extend((typed, _respelt(typed)))
    for name in sorted(values):
        written = [_encode({name: value})[1:-1] for value in values[name]]
        yield dict.fromkeys([b"", _encode({name: None})[1:-1], *written] if name in unset else written)


def _respelt(value: Any, number: type = int, empty: type | None = list, nulls: bool = False) -> Any:
    """With whole numbers and empty containers as these types, and with or without its null fields."""
    kind = type(value)
    if kind is dict:
        value = {
            key: item if type(item) is str else _respelt(item, number, empty, nulls)
            for key, item in value.items()
            if nulls or item is not None
        }
    elif kind is list or kind is tuple:
        value = [item if type(item) is str else _respelt(item, number, empty, nulls) for item in value]
    elif kind is not number and (is_whole(value) or (kind is int and abs(value) < EXACT_FLOATS)):
        return number(value)
    else:
        return value
    return value if value or empty is None else empty()


def _hashed(encoded: bytes) -> str:
    hasher = _new_hash()
    hasher.update(encoded)
    return hasher.hexdigest()
