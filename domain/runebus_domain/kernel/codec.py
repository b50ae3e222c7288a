"""How a game's commands and events are read, with the kernel's own mixed in, and how snapshots are."""

import hashlib
import operator
from functools import lru_cache, reduce
from typing import Any

import msgspec

from runebus_contracts.match import COMMANDS, EVENTS, Reversed
from runebus_contracts.messages import Command, Event, type_name
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import MatchOf


class SnapshotCodec:
    """A snapshot is good only for the shapes and the rules that wrote it, so it carries their fingerprint."""

    def __init__(self, shape: Any, rules: int) -> None:
        self._decoder = msgspec.json.Decoder(shape)
        self._fingerprint = _fingerprint(shape, rules)

    def write(self, state: Any) -> bytes:
        return self._fingerprint + b" " + msgspec.json.encode(state)

    def read(self, snapshot: bytes) -> Any:
        fingerprint, _, state = snapshot.partition(b" ")
        if fingerprint != self._fingerprint:
            raise ValueError("the snapshot is from other rules")
        return self._decoder.decode(state)


@lru_cache(maxsize=256)
def _fingerprint(shape: Any, rules: int) -> bytes:
    """Making a schema takes milliseconds, and each reader of matches needs every game's."""
    shapes = msgspec.json.encode((rules, msgspec.json.schema(shape)))
    return hashlib.blake2b(shapes, digest_size=8).hexdigest().encode()


class GameCodec:
    def __init__(self, game: AnyGame) -> None:
        self.commands: dict[str, type[Command]] = {
            type_name(each): each for each in (*game.commands, *COMMANDS)
        }
        own: Any = reduce(operator.or_, game.events)
        any_event = reduce(
            operator.or_, (of(Reversed, own) if each is Reversed else each for each in EVENTS), own
        )
        self.events: msgspec.json.Decoder[tuple[Event, ...]] = msgspec.json.Decoder(of(tuple, any_event, ...))
        self.snapshots = SnapshotCodec(of(MatchOf, game.state, own), game.rules)


def of(generic: Any, *parameters: Any) -> Any:
    """`generic[parameters]`, for types that are known only at run time."""
    return generic[parameters]
