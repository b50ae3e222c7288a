"""One rule of an aggregate a test: `given(decider, *events).when(command, actor=...).then(*events)`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Self, TypeVar, cast

import msgspec

from runebus.bus.content.sources import decode_content
from runebus.errors import RunebusError
from runebus.host.content.loading import load_content
from runebus.host.deployment import find_deployment
from runebus.testing.faults import difference, expect_equal, shown
from runebus_contracts import clock
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import KIND as PLAYER
from runebus_contracts.players import stream_of
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.content import ContentFolder, content_hash
from runebus_domain.kernel.decider import Change, Context, Decider, handle
from runebus_domain.kernel.owned import OwnedDecider

C = TypeVar("C")

# Noon UTC on 1 January 2026, in ms since 1970.
START = 1_767_268_800_000


class GivenSources:
    """The test's own content, or else the installed services'. The entropy is the same in every run."""

    def __init__(self, content: Mapping[str, Any], version: int) -> None:
        self._content = content
        self._version = version

    def entropy(self) -> str:
        return hashlib.sha256(b"given %d" % self._version).hexdigest()[:32]

    def current_content(self, name: str) -> str:
        if name in self._content:
            value = self._content[name]
            blob = msgspec.json.encode(load_content(value) if isinstance(value, ContentFolder) else value)
        elif (installed := find_deployment().bundled.get(name)) is not None:
            blob = installed
        else:
            raise RunebusError(f"no installed service has the content {name}; give content={{{name!r}: ...}}")
        _BLOBS[digest := content_hash(blob)] = blob
        return digest

    def content(self, digest: str, shape: type[C]) -> C:
        if digest not in _BLOBS:
            # A given event may name content that no decision has asked for yet.
            for name in (*self._content, *find_deployment().bundled):
                self.current_content(name)
        if digest not in _BLOBS:
            raise RunebusError(f"no content that is given or installed has the hash {digest}")
        return cast(C, decode_content(_BLOBS[digest], shape))

    def partitions(self) -> int:
        return 1

    def history(self, stream: str, version: int) -> Sequence[StoredRecord]:
        return ()


_BLOBS: dict[str, bytes] = {}


def given_aggregate(
    decider: Decider[Any],
    events: Sequence[Event],
    *,
    stream: str | None = None,
    at: int = START,
    content: Mapping[str, Any] | None = None,
) -> "AggregateSpec":
    __tracebackhide__ = True
    if stream is not None and partition_of(stream).kind != decider.kind:
        raise ValueError(f"{stream} is not of the kind {decider.kind}")
    state = decider.initial
    for version, event in enumerate(events, 1):
        try:
            # As a worker does, it folds what would have been stored.
            stored = decider.read_events(state, msgspec.json.encode([event]))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{event!r} is not an event that {decider.kind} can store: {error}") from None
        state = decider.evolve(state, Change(version, "operator.test", at, stored))
    return AggregateSpec(state, decider, stream, len(events), at, content or {}, tuple(events))


@dataclass(frozen=True, repr=False)
class AggregateSpec:
    """`when` gives a new spec, so one `given` can serve many tests. A `then` raises `AssertionError`."""

    state: Any
    _decider: Decider[Any]
    _stream: str | None
    _version: int
    _at: int
    _content: Mapping[str, Any]
    _outcome: tuple[Event, ...] | Refusal
    _refusal_is_expected: bool = False

    @property
    def events(self) -> tuple[Event, ...]:
        """Those of the last command."""
        __tracebackhide__ = True
        if isinstance(self._outcome, Refusal):
            raise AssertionError(f"the command was refused: {self._outcome.code}: {self._outcome.message}")
        return self._outcome

    def when(self, command: Command | Mapping[str, Any], *, actor: str, at: int | None = None) -> Self:
        """`at` is in ms since 1970. By default no time has passed."""
        __tracebackhide__ = True
        self._check_accepted()
        decider, stream, at = self._decider, self._stream, self._at if at is None else at
        if stream is None and isinstance(decider, OwnedDecider) and actor.startswith(f"{PLAYER}."):
            stream = stream_of(actor, decider.kind)
        sources = GivenSources(self._content, self._version)
        context = Context(stream or f"{decider.kind}.0.test", self._version, actor, at, sources)
        outcome = handle(decider, self.state, msgspec.json.decode(msgspec.json.encode(command)), context)
        spec = replace(self, _stream=stream, _at=at, _refusal_is_expected=False)
        if isinstance(outcome, Refusal):
            return replace(spec, _outcome=outcome)
        return replace(spec, state=outcome.state, _version=self._version + 1, _outcome=outcome.change.events)

    def when_time_runs_out(self) -> Self:
        """Ring the aggregate's alarm, at the time for which it is set."""
        __tracebackhide__ = True
        self._check_accepted()
        if (due := self._decider.alarm(self.state)) is None:
            raise AssertionError(f"the {self._decider.kind} has no alarm set")
        return self.when(clock.Wake(due), actor=clock.ACTOR, at=max(due, self._at))

    def then(self, *events: Event) -> Self:
        """Exactly these events, in this order."""
        __tracebackhide__ = True
        if self.events != events:
            lists = f"expected:{_listed(events)}\ngot:{_listed(self.events)}"
            raise AssertionError(f"{_first_difference(self.events, events)}\n{lists}")
        return self

    def then_refused(self, code: str) -> Self:
        __tracebackhide__ = True
        if not isinstance(refusal := self._outcome, Refusal):
            raise AssertionError(f"expected the refusal {code}, but got:{_listed(refusal)}")
        if str(refusal.code) != str(code):
            raise AssertionError(f"expected the refusal {code}, but got {refusal.code}: {refusal.message}")
        return replace(self, _refusal_is_expected=True)

    def then_state(self, **fields: Any) -> Self:
        __tracebackhide__ = True
        self._check_accepted()
        for name, value in fields.items():
            expect_equal(getattr(self.state, name), value, f"state.{name}")
        return self

    def _check_accepted(self) -> None:
        __tracebackhide__ = True
        if not self._refusal_is_expected:
            _ = self.events


def _first_difference(got: Sequence[Event], expected: Sequence[Event]) -> str:
    index, ours, theirs = next((n, a, b) for n, (a, b) in enumerate(zip_longest(got, expected)) if a != b)
    if ours is None:
        return f"events[{index}] is missing: {shown(theirs)}"
    if theirs is None:
        return f"events[{index}] wasn't expected: {shown(ours)}"
    return difference(ours, theirs, f"events[{index}]")


def _listed(events: Sequence[Event]) -> str:
    return "".join(f"\n    {event!r}" for event in events) or " no events"
