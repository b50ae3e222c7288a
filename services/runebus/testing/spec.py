"""One rule a test: `given(game, *events).when(seat, command).then(*events)`."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, overload

from runebus.extension.service import Aggregate
from runebus.matches.table import Table
from runebus.testing.aggregate_spec import AggregateSpec, given_aggregate
from runebus.testing.faults import expect_equal, shown
from runebus_contracts.errors import Refusal
from runebus_contracts.match import MatchFinished
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel.decider import Change, Decider
from runebus_domain.kernel.game import AnyGame, Game
from runebus_domain.kernel.viewer import visible_events


@overload
def given(
    game: AnyGame, *events: Event, setup: Mapping[str, Any] | None = None, **options: Any
) -> "Spec": ...


@overload
def given(
    aggregate: Aggregate | Decider[Any],
    /,
    *events: Event,
    stream: str | None = None,
    at: int = ...,
    content: Mapping[str, Any] | None = None,
) -> AggregateSpec: ...


def given(game: Any, *events: Event, setup: Mapping[str, Any] | None = None, **options: Any) -> Any:
    """A match that has been set up, or any aggregate or decider, to which `events` have happened.

    A game's `options` are `Table`'s.
    """
    __tracebackhide__ = True
    if not isinstance(game, Game):
        decider = game.decider if isinstance(game, Aggregate) else game
        if not hasattr(decider, "read_command"):
            raise TypeError(f"given takes a Game, an Aggregate or a decider, and not a {type(game).__name__}")
        if setup is not None:
            raise TypeError("only a game has a setup")
        return given_aggregate(decider, events, **options)
    table = Table(game, setup, **options)
    if events:
        table.assume(events)
    return Spec(table, table.opening)


class Spec:
    """`when` gives a new spec, so one `given` can serve many tests. A `then` raises `AssertionError`."""

    def __init__(self, table: Table, outcome: Change | Refusal, is_checked: bool = False) -> None:
        self.table = table
        self._outcome = outcome
        self._is_checked = is_checked

    @property
    def state(self) -> Any:
        return self.table.state

    def when(self, seat: int, command: Command | Mapping[str, Any]) -> "Spec":
        __tracebackhide__ = True
        table = self._next_table()
        return Spec(table, table.play(seat, command))

    def when_time_runs_out(self) -> "Spec":
        __tracebackhide__ = True
        table = self._next_table()
        return Spec(table, table.time_out())

    def then(self, *events: Event) -> Self:
        """Exactly these events, apart from `match_finished`, which `then_ranks` checks."""
        __tracebackhide__ = True
        expect_equal(self._events(), events, "events")
        return self

    def then_sees(self, seat: int | None, *events: Event) -> Self:
        """What the seat, or a spectator, is sent of those events."""
        __tracebackhide__ = True
        expect_equal(visible_events(self.table.game, self._events(), seat), events, "events")
        return self

    def then_state(self, **fields: Any) -> Self:
        __tracebackhide__ = True
        self._check_accepted()
        for name, value in fields.items():
            expect_equal(getattr(self.state, name), value, f"state.{name}")
        return self

    def then_ranks(self, *ranks: int) -> Self:
        __tracebackhide__ = True
        self._check_accepted()
        if self.table.finished is None:
            raise AssertionError("the match isn't over")
        expect_equal(self.table.finished.ranks, ranks, "ranks")
        return self

    def then_refused(self, code: str) -> "Spec":
        __tracebackhide__ = True
        if not isinstance(self._outcome, Refusal):
            raise AssertionError(f"expected the refusal {code}, but got {shown(self._outcome.events)}")
        expect_equal(str(self._outcome.code), str(code), f"the code of {self._outcome.message!r}")
        return Spec(self.table, self._outcome, is_checked=True)

    def _next_table(self) -> Table:
        __tracebackhide__ = True
        self._check_accepted()
        return self.table.copy()

    def _check_accepted(self) -> None:
        __tracebackhide__ = True
        if not self._is_checked:
            self._events()

    def _events(self) -> Sequence[Event]:
        __tracebackhide__ = True
        if isinstance(self._outcome, Refusal):
            raise AssertionError(f"the command was refused: {self._outcome.code}: {self._outcome.message}")
        return tuple(event for event in self._outcome.events if not isinstance(event, MatchFinished))
