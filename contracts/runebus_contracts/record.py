"""What the bus writes for each command: its events, or why it was refused."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from runebus_contracts.errors import Refusal

FORMAT = 1

# From each older format to the next. Stored records are never rewritten: they pass through these when read.
UPCASTERS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {}


class Inputs(Struct, frozen=True, omit_defaults=True):
    """What a decision drew from outside, kept so that it can be made again. `entropy` is a secret."""

    entropy: str | None = None
    content: dict[str, str] | None = None
    partitions: int = 1


class _Heading(Struct, frozen=True, gc=False, omit_defaults=True):
    format: int
    id: str
    stream: str
    actor: str
    version: int
    at: int
    correlation: str


class _Notes(_Heading, frozen=True, kw_only=True):
    expect: int | None = None
    error: Refusal | None = None
    retry: bool = False
    undoes: int | None = None
    redoes: int | None = None
    rules: int = 1
    inputs: Inputs | None = None


class Record(_Notes, frozen=True):
    """A record as outside readers take it: plain JSON values, and unknown fields ignored."""

    command: dict[str, Any]
    events: list[dict[str, Any]]

    @property
    def ok(self) -> bool:
        return self.error is None

    def cause(self) -> str:
        """Names this outcome among all others, for the ids of the commands that follow from it."""
        if self.error is None:
            return f"{self.stream}@{self.version}"
        sender = hashlib.blake2b(f"{self.actor} {self.id}".encode(), digest_size=12).hexdigest()
        return f"{self.stream}!{sender}"


class StoredRecord(_Notes, frozen=True, forbid_unknown_fields=True):
    """A record as Runebus writes and folds it. Folding past an unknown field could give a wrong state."""

    command: dict[str, Any]
    events: Raw


R = TypeVar("R", bound=_Heading)


class _Format(Struct):
    format: int


_FORMAT = msgspec.json.Decoder(_Format)


def decode_record(raw: bytes | Raw, decoder: msgspec.json.Decoder[R]) -> R:
    """A stored record in today's format. Raises ValueError, which names a format that is too new."""
    try:
        if (record := decoder.decode(raw)).format == FORMAT:
            return record
    except msgspec.ValidationError:
        # Another format explains any field that doesn't fit.
        if _FORMAT.decode(raw).format == FORMAT:
            raise
    number = stored = _FORMAT.decode(raw).format
    fields = msgspec.json.decode(raw)
    while number != FORMAT:
        if number not in UPCASTERS:
            raise ValueError(f"the record has format {stored}, and this Runebus reads format {FORMAT}")
        fields = UPCASTERS[number](fields)
        number = fields["format"] = number + 1
    return decoder.decode(msgspec.json.encode(fields))
