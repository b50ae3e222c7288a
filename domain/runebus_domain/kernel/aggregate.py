"""A decider made from two functions, for every aggregate whose messages don't depend on its state."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw

from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command, Event, type_name
from runebus_domain.kernel.codec import SnapshotCodec, of
from runebus_domain.kernel.decider import Change, Context, Decider, Decision, read_command
from runebus_domain.kernel.lifetime import Lifetime

S = TypeVar("S")


class AggregateDecider(Generic[S]):
    """`stored` turns a state that JSON can't carry, such as one with persistent maps, into one that it can.

    It is a struct type, a function to that struct, and a function back. With an `alarm`, list `Wake` among
    the commands. `Lifetime` explains `has_ended`, `may_rest` and `outcome_seconds`.

    `earlier` gives the same decider for each of `earlier_games`, if its decisions read a game. `audit` tries
    them on a record that this one would decide differently.
    """

    def __init__(
        self,
        *,
        kind: str,
        initial: S,
        commands: Sequence[type[Command]],
        events: Sequence[type[Event]],
        decide: Callable[[S, Any, Context], Sequence[Event] | Refusal],
        evolve: Callable[[S, Any], S],
        alarm: Callable[[S], int | None] | None = None,
        has_ended: Callable[[S], bool] | None = None,
        may_rest: Callable[[S], bool] | None = None,
        outcome_seconds: int | None = None,
        rules: int = 1,
        earlier: Callable[[], Iterable[Decider[S]]] = tuple,
        stored: tuple[type[Any], Callable[[S], Any], Callable[[Any], S]] | None = None,
    ) -> None:
        self.kind = kind
        self.initial = initial
        self.commands = {type_name(command): command for command in commands}
        self.events = tuple(events)
        self.has_alarms = alarm is not None
        self.lifetime = Lifetime[S](
            has_ended=has_ended,
            may_rest=may_rest and (lambda state: self.alarm(state) is None and may_rest(state)),
            outcome_seconds=outcome_seconds,
        )
        self.earlier = earlier
        self._decide = decide
        self._evolve = evolve
        self._alarm = alarm
        self._rules = rules
        self._event_decoder = msgspec.json.Decoder(of(tuple, reduce(operator.or_, list[Any](events)), ...))
        self._to_stored: Callable[[S], Any]
        self._from_stored: Callable[[Any], S]
        shape, self._to_stored, self._from_stored = stored or (type(initial), _same, _same)
        self._snapshots = SnapshotCodec(shape, rules)

    def decide(self, state: S, command: Command, context: Context) -> Decision | Refusal:
        events = self._decide(state, command, context)
        return events if isinstance(events, Refusal) else Decision(events)

    def evolve(self, state: S, change: Change) -> S:
        return reduce(self._evolve, change.events, state)

    def alarm(self, state: S) -> int | None:
        return None if self._alarm is None else self._alarm(state)

    def rules(self, state: S) -> int:
        return self._rules

    def read_command(self, state: S, command: Mapping[str, Any]) -> Command | Refusal:
        return read_command(command, self.commands)

    def read_events(self, state: S, events: bytes | Raw) -> tuple[Event, ...]:
        decoded: tuple[Event, ...] = self._event_decoder.decode(events)
        return decoded

    def events_type(self, state: S) -> Any:
        return self._event_decoder.type

    def write_snapshot(self, state: S) -> bytes:
        return self._snapshots.write(self._to_stored(state))

    def read_snapshot(self, snapshot: bytes) -> S:
        return self._from_stored(self._snapshots.read(snapshot))


def _same(value: Any) -> Any:
    return value
