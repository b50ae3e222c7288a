"""Services never call each other. A reaction turns one service's record into commands for another."""

from collections.abc import Iterator
from typing import TypeVar

import msgspec

from runebus_contracts.envelope import SendCommand as SendCommand
from runebus_contracts.messages import Event, type_name
from runebus_contracts.record import Record
from runebus_domain.kernel.versions import as_missing_rules

E = TypeVar("E", bound=Event)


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
