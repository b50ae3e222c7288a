"""The base of every command and event. `UnitMoved` travels as `{"type": "unit_moved", ...}`."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec import Struct


def _snake_case(qualified_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", qualified_name.rpartition(".")[2]).lower()


class Message(Struct, frozen=True, tag_field="type", tag=_snake_case, forbid_unknown_fields=True):
    pass


class Command(Message, frozen=True):
    """A request, which may be refused."""


class PlayerCommand(Command, frozen=True):
    """A service's command that a player may send for themself. Any other is closed to players.

    A game's own commands need no such mark: they are all for its seats.
    """


class Event(Message, frozen=True):
    """An outcome. It is stored for ever, so add fields only with defaults, and never rename one."""


@cache
def _tag(message_type: type[Message]) -> str:
    return str(message_type.__struct_config__.tag)


def type_names(messages: Iterable[Message]) -> str:
    """With commas between them, as the log's field `types` has them."""
    return ",".join(map(_tag, map(type, messages)))


def type_name(message: Message | type[Message]) -> str:
    return _tag(message if isinstance(message, type) else type(message))
