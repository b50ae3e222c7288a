from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from runebus_contracts.messages import Event, type_name
from runebus_contracts.record import StoredRecord

E = TypeVar("E", bound=Event)


def numbered(record: StoredRecord, *types: type[E]) -> Iterator[tuple[int, E]]:
    """The record's events of these types, each with its place among all of them."""
    wanted = {type_name(each): each for each in types}
    events: list[dict[str, Any]] = msgspec.json.decode(record.events)
    for number, event in enumerate(events):
        if event["type"] in wanted:
            yield number, msgspec.convert(event, wanted[event["type"]])
