"""Reads a page of records as changes, in one call, and builds nothing that a fold has no use for."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import msgspec
from msgspec import Raw

from runebus.store.connection import Entry
from runebus_contracts.record import FORMAT, StoredRecord
from runebus_domain.kernel.codec import of
from runebus_domain.kernel.decider import Change


def read_changes(events_type: Any, stream: str, after: int, page: Sequence[Entry]) -> list[Change] | None:
    """None unless they are the stream's next versions, sound and in today's format."""
    try:
        changes = _decoder(events_type).decode_lines(b"\n".join([fields[b"json"] for _, fields in page]))
    except (KeyError, ValueError, RecursionError):
        return None
    is_next = [change.version for change in changes] == list(range(after + 1, after + len(page) + 1))
    return changes if is_next and {change.stream for change in changes} == {stream} else None


@lru_cache(maxsize=256)
def _decoder(events_type: Any) -> "msgspec.json.Decoder[Any]":
    """For a `Change` with the rest of a record's fields. As a record does, it refuses any other."""
    types = {"events": events_type, "format": of(Literal, FORMAT), "command": Raw}
    fields: list[Any] = [
        (field.name, types.get(field.name, field.type), *(() if field.required else (field.default,)))
        for field in msgspec.structs.fields(StoredRecord)
    ]
    shape = msgspec.defstruct(
        "StoredChange", fields, bases=(Change,), kw_only=True, frozen=True, forbid_unknown_fields=True
    )
    return msgspec.json.Decoder(shape)
