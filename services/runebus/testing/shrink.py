"""Cuts a failing scenario down to the lines that matter."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from runebus.matches.scenario import Start, Step
from runebus.matches.table import SetupRefused
from runebus.testing.checked_match import CheckedMatch, Subject
from runebus.testing.faults import Fault

# Counted in steps and not in seconds, so that a failure always shrinks to the same scenario.
STEP_BUDGET = 6_000
FEW_STEPS = 16


@dataclass(frozen=True)
class Failure:
    start: Start
    steps: Sequence[Step]
    fault: Fault


def run(subject: Subject, start: Start, steps: Sequence[Step]) -> CheckedMatch | Failure:
    """Steps that are refused are left out."""
    trial = CheckedMatch(subject, start)
    try:
        trial.open()
        for step in steps:
            trial.step(step)
        trial.close()
    except Fault as fault:
        return Failure(start, trial.steps, fault)
    return trial


def shrink(subject: Subject, failure: Failure) -> Failure:
    shrinker = _Shrinker(subject, failure)
    earlier = None
    while earlier is not shrinker.best:
        earlier = shrinker.best
        shrinker.drop_steps()
        shrinker.simplify_start()
    return shrinker.best


class _Shrinker:
    def __init__(self, subject: Subject, failure: Failure) -> None:
        self.best = failure
        self._subject = subject
        self._budget = STEP_BUDGET

    def drop_steps(self) -> None:
        """In runs of every length up to four, since a turn or a round often has to go as a whole."""
        size = len(self.best.steps)
        while size:
            first = 0
            while first < len(steps := self.best.steps):
                if not self._fails(self.best.start, [*steps[:first], *steps[first + size :]]):
                    first += size if len(steps) > FEW_STEPS else 1
            size = size - 1 if size <= 4 else max(size // 2, 4)

    def simplify_start(self) -> None:
        if self.best.start.turn_seconds is not None:
            self._fails(replace(self.best.start, turn_seconds=None), self.best.steps)
        if self.best.start.setup:
            self._fails(replace(self.best.start, setup=None), self.best.steps)
        # The steps of a seat that is gone are refused, and so left out.
        while isinstance(seats := self.best.start.seats, int):
            if not self._fails(replace(self.best.start, seats=seats - 1), self.best.steps):
                break

    def _fails(self, start: Start, steps: Sequence[Step]) -> bool:
        if self._budget < 0:
            return False
        try:
            outcome = run(self._subject, start, steps)
        except SetupRefused:
            return False
        self._budget -= len(outcome.steps) + 1
        if isinstance(outcome, Failure) and outcome.fault.law == self.best.fault.law:
            self.best = outcome
            return True
        return False
