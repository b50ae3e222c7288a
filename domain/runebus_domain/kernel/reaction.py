"""Services never call each other. A reaction turns one service's record into commands for another."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import msgspec

from runebus_contracts.messages import Command, Event, type_name
from runebus_contracts.record import Record
from runebus_domain.kernel.versions import as_missing_rules

E = TypeVar("E", bound=Event)


class SendCommand(msgspec.Struct, frozen=True):
    """By default the id derives from the record that caused it, and the actor is the reacting service."""

    stream: str
    command: Command | Mapping[str, Any]
    id: str | None = None
    actor: str | None = None


def events_in(record: Record, *types: type[E]) -> Iterator[E]:
    """The record's events of these types, as structs, in order.

    Raises `RulesNotInstalled` for one with a field that its struct lacks.
    """
    wanted = {type_name(each): each for each in types}
    try:
        yield from (
            msgspec.convert(event, wanted[event["type"]])
            for event in record.events
            if event["type"] in wanted
        )
    except msgspec.ValidationError as error:
        raise as_missing_rules(error, record.stream) or error from None
