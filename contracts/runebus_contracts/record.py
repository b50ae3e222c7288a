"""What the bus writes for each command: its events, or why it was refused."""

import hashlib
from typing import Any

from msgspec import Raw, Struct

from runebus_contracts.errors import Refusal

FORMAT = 1


class Inputs(Struct, frozen=True, omit_defaults=True):
    """What a decision drew from outside, kept so that it can be made again. `entropy` is a secret."""

    entropy: str | None = None
    content: dict[str, str] | None = None


class _Heading(Struct, frozen=True, omit_defaults=True):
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
