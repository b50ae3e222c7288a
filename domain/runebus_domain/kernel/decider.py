"""What every aggregate is, and the one way in which a command is applied to it."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar

import msgspec
from msgspec import Raw, Struct

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_EVENTS_BYTES
from runebus_contracts.messages import Command, Event
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.lifetime import Lifetime

S = TypeVar("S")
C = TypeVar("C")

_encode = msgspec.json.Encoder().encode


class Sources(Protocol):
    """All that a decision may draw from outside. Each answer is recorded, or can never change."""

    def entropy(self) -> str:
        """A fresh secret, the same throughout one decision."""

    def current_content(self, name: str) -> str:
        """The hash of the content that is published under `name` now."""

    def content(self, digest: str, shape: type[C]) -> C: ...

    def partitions(self) -> int:
        """How many the store has. It can rise, and never falls."""

    def history(self, stream: str, version: int) -> Sequence[StoredRecord]:
        """Another stream's records up to `version`, or as many as it has."""


class Context(Struct, frozen=True, gc=False):
    """`version` is the stream's before the command; `at` is when the command reached the bus, in ms.

    `stored` has the record's events when `audit` makes a past decision again. A decision that opens something
    under versioned rules reads that version from them, and nothing else.
    """

    stream: str
    version: int
    actor: str
    at: int
    sources: Sources
    stored: Sequence[Event] = ()


class Decision(Struct, frozen=True, gc=False):
    events: Sequence[Event]
    undoes: int | None = None
    redoes: int | None = None


class Change(Struct, frozen=True, gc=False):
    """One accepted command, as it is folded."""

    version: int
    actor: str
    at: int
    events: tuple[Event, ...]
    undoes: int | None = None
    redoes: int | None = None


class Decider(Protocol[S]):
    """An aggregate: `decide` and `evolve`, and how its messages and snapshots are read."""

    @property
    def kind(self) -> str: ...

    @property
    def initial(self) -> S: ...

    @property
    def has_alarms(self) -> bool: ...

    @property
    def lifetime(self) -> Lifetime[S]: ...

    def decide(self, state: S, command: Command, context: Context) -> Decision | Refusal: ...

    def evolve(self, state: S, change: Change) -> S: ...

    def alarm(self, state: S) -> int | None:
        """When the aggregate wants a `Wake` command, in ms since 1970. It gets one for each value."""

    def rules(self, state: S) -> int:
        """The version of the installed rules that govern `state`."""

    def read_command(self, state: S, command: Mapping[str, Any]) -> Command | Refusal: ...

    def read_events(self, state: S, events: bytes | Raw) -> tuple[Event, ...]:
        """Raises on an event type or a field that it doesn't know."""

    def events_type(self, state: S) -> Any:
        """The type that `read_events` gives, from now on, for a stream that has begun."""

    def write_snapshot(self, state: S) -> bytes: ...

    def read_snapshot(self, snapshot: bytes) -> S:
        """Raises unless the snapshot was written for the installed rules."""


class Accepted(Struct, Generic[S], frozen=True, gc=False):
    state: S
    change: Change
    events_json: bytes


def handle(
    decider: Decider[S], state: S, body: Mapping[str, Any], context: Context, expect: int | None = None
) -> Accepted[S] | Refusal:
    """Read, decide and fold one command. The bus, `sim` and `audit` all come through here."""
    command = decider.read_command(state, body)
    if type(command) is Refusal:
        return command
    if expect is not None and expect != context.version and not _is_as_at(decider, state, expect, context):
        return Refusal(
            Code.STALE_VERSION, f"expected version {expect}, but the stream is at {context.version}"
        )
    decision = decider.decide(state, command, context)
    if type(decision) is Refusal:
        return decision
    events_json = _encode(decision.events)
    if len(events_json) > MAX_EVENTS_BYTES:
        raise ValueError(f"the events take {len(events_json):,} bytes; the limit is {MAX_EVENTS_BYTES:,}")
    # Fold what will be stored, not what was returned. Then a replay equals the live state, and an event
    # that can't be read back fails here, before it is written.
    events = decider.read_events(state, events_json)
    change = Change(context.version + 1, context.actor, context.at, events, decision.undoes, decision.redoes)
    return Accepted(decider.evolve(state, change), change, events_json)


def _is_as_at(decider: Decider[S], state: S, expect: int, context: Context) -> bool:
    """Where a decider has `played_version`, later records, such as a match's emotes, don't count."""
    played_version = getattr(decider, "played_version", None)
    return played_version is not None and played_version(state, context.version) <= expect < context.version


def read_change(decider: Decider[S], state: S, record: StoredRecord) -> Change:
    events = decider.read_events(state, record.events)
    return Change(record.version, record.actor, record.at, events, record.undoes, record.redoes)


def read_command(body: Mapping[str, Any], types: Mapping[str, type[Command]]) -> Command | Refusal:
    name = body.get("type")
    if not isinstance(name, str):
        return Refusal(Code.BAD_COMMAND, "the command needs a `type`, as a string")
    if name not in types:
        return Refusal(Code.UNKNOWN_TYPE, f"no command is called {name[:64]!r}; there are {', '.join(types)}")
    try:
        return msgspec.convert(body, types[name])
    except msgspec.ValidationError:
        pass  # `read_as` alone would do, but its call would cost every well-formed command.
    try:
        return read_as(body, types[name])
    except Mismatch as error:
        return Refusal(Code.BAD_COMMAND, f"{name}: {error}")
