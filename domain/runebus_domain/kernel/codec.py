"""How one game's commands, events and snapshots are read, with the kernel's own mixed in."""

import hashlib
import operator
from functools import reduce
from typing import Any

import msgspec

from runebus_contracts.match import (
    OPENING_COMMANDS,
    SEAT_COMMANDS,
    MatchCreated,
    MatchFinished,
    Reversed,
    SeatResigned,
)
from runebus_contracts.messages import Command, Event, type_name
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match, MatchOf


class GameCodec:
    def __init__(self, game: AnyGame) -> None:
        self.commands: dict[str, type[Command]] = {
            type_name(command): command for command in (*game.commands, *SEAT_COMMANDS, *OPENING_COMMANDS)
        }
        own: Any = reduce(operator.or_, game.events)
        any_event = own | _of(Reversed, own) | MatchCreated | SeatResigned | MatchFinished
        self.events: msgspec.json.Decoder[tuple[Event, ...]] = msgspec.json.Decoder(
            _of(tuple, any_event, ...)
        )
        snapshot = _of(MatchOf, game.state, own)
        self.snapshot: msgspec.json.Decoder[Match] = msgspec.json.Decoder(snapshot)
        # A snapshot is good only for the shapes and rules that wrote it.
        shapes = msgspec.json.encode((game.rules, msgspec.json.schema(snapshot)))
        self.fingerprint = hashlib.blake2b(shapes, digest_size=8).hexdigest()


def _of(generic: Any, *parameters: Any) -> Any:
    """`generic[parameters]`, for types that are known only at run time."""
    return generic[parameters]
