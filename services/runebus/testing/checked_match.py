"""One match, with every law checked at every step. The same lines always get the same checks."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec

from runebus.matches.scenario import Line, Play, Start, Step, open_table, take_step, write_scenario
from runebus.matches.table import Endless, SetupRefused, Table
from runebus.testing import laws
from runebus.testing.faults import Fault, Law
from runebus.testing.guesses import check_estimate, check_guesses
from runebus.testing.legality import Legality, offered, some
from runebus.testing.out_of_turn import check_out_of_turn
from runebus.testing.purity import pure
from runebus.testing.results import check_result, check_seating
from runebus.testing.rigging import Label, Rigging
from runebus.testing.secrecy import Secrecy
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.dice import Dice

# The first steps are probed hardest: a fault that is found there has a short scenario.
EARLY_STEPS = 12


@dataclass(frozen=True)
class Effort:
    moves: int
    new_twins: int
    twins: int
    guesses: int


EARLY = Effort(moves=64, new_twins=10, twins=12, guesses=3)
LATE = Effort(moves=3, new_twins=1, twins=4, guesses=1)


@dataclass(frozen=True)
class Subject:
    """The game under test, and what its author declares of it."""

    rigging: Rigging
    content: Any
    reveals: Collection[type[Event]]
    unlisted: Collection[type[Command]]


class CheckedMatch:
    """Call `open`, `step` and `close`. Each raises `Fault`, and `lines` then ends with the line at fault."""

    table: Table

    def __init__(self, subject: Subject, start: Start) -> None:
        self.start = start
        self.steps: list[Step] = []
        self.secrecy = Secrecy(subject.rigging, subject.reveals)
        self._subject = subject
        self._legality = Legality(subject.unlisted)
        self._rolled: set[Label] = set()

    @property
    def lines(self) -> list[Line]:
        return [self.start, *self.steps]

    def open(self) -> None:
        def attempt() -> tuple[Table, Change]:
            table = self._new_table()
            return table, table.opening

        with as_faults():
            self._advance(attempt, self.start, None)

    def step(self, step: Step) -> bool:
        """False, and nothing changes, if it is refused."""
        before = self.table

        def attempt() -> tuple[Table, Change | Refusal]:
            table = before.copy()
            return table, take_step(table, step)

        self.steps.append(step)
        with as_faults(), laws.unchanged(before.state, "state"):
            accepted = self._advance(attempt, step, before)
        if not accepted:
            self.steps.pop()
        return accepted

    def close(self) -> None:
        with as_faults():
            laws.check_replay(self.table)
            again = self._new_table()
            for step in self.steps:
                take_step(again, step)
            laws.check_same(self.table, again, since=0)

    def _new_table(self) -> Table:
        return open_checked(self._subject, self.start)

    def _advance(
        self, attempt: Callable[[], tuple[Table, Change | Refusal]], line: Line, before: Table | None
    ) -> bool:
        rigging = self._subject.rigging
        rigging.rolled.clear()
        old_state = None if before is None else before.state
        with laws.unchanged(old_state, "state"), pure():
            table, change = attempt()
        if isinstance(change, Refusal):
            return False
        self.table = table
        # A label that was rolled before can't come out otherwise now.
        labels = [label for label in rigging.rolled if label not in self._rolled]
        self._rolled.update(labels)
        # By the line and not by its number, so that it gets the same probes when others are shrunk away.
        dice = Dice(f"{self.start.seed} {write_scenario([line])}")
        effort = EARLY if len(self.steps) <= EARLY_STEPS else LATE
        viewers = laws.viewers(table)

        with laws.unchanged(table.state, "state"):
            laws.check_same(table, attempt()[0], since=0 if before is None else len(before.changes))
            laws.check_snapshot(table)
            check_result(table, self.start.setup)
            if before is not None:
                laws.check_undo(before, table, change)
            if effort is EARLY or table.finished or len(self.steps) % 8 == 0:
                with pure():
                    for viewer in some(viewers, effort.new_twins, dice, "viewers"):
                        laws.check_screens(table, change, viewer)
                    for seat in table.waiting:
                        offered(table, seat, dice)
                check_out_of_turn(table, dice)
            self._legality.check(table, dice, effort.moves)
            check_guesses(table, dice, effort.guesses)
            check_estimate(table)

            if not isinstance(line, Start):
                self.secrecy.follow(line, table, change)
            if not table.finished and any(table.view(viewer) != table.state for viewer in viewers):
                self.secrecy.add_rolls(some(labels, effort.new_twins, dice, "rolls"), attempt, table, change)
                if isinstance(line, Play) and before is not None:
                    self.secrecy.add_moves(line, before, table, change, dice, effort.new_twins)
            commands = some(self._legality.seen, effort.new_twins, dice, "refusals")
            self.secrecy.check_moves(table, commands, dice, effort.twins)
        return True


def open_checked(subject: Subject, start: Start) -> Table:
    """The kernel refuses a match whose seating is the game's fault, and that isn't a setup to pass over."""
    game = subject.rigging.game
    seats = len(start.seats) if isinstance(start.seats, list) else start.seats or game.min_seats
    if game.min_seats <= seats <= game.max_seats:
        check_seating(game, seats)
    return open_table(game, start, subject.content)


@contextmanager
def as_faults() -> Iterator[None]:
    try:
        yield
    except (Fault, SetupRefused):
        raise
    except Endless as error:
        raise Fault(Law.TERMINATION, str(error)) from None
    except msgspec.MsgspecError as error:
        raise Fault(Law.WIRE, f"an event doesn't survive JSON, or isn't in `events`: {error}") from error
    except Exception as error:
        raise Fault(Law.NO_CRASH, f"the game raises {error!r}") from error
