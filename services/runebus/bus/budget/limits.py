"""How long a call may take. The budget shrinks for a sort of call that keeps overrunning it."""

import math
import os
import time
from collections import defaultdict

from runebus.errors import RunebusError

VARIABLE = "RUNEBUS_BUDGET_SECONDS"
DEFAULT_SECONDS = 1.0
LEAST_SECONDS = 0.02
MOST_SECONDS = 3_600
# How long a failure counts against the calls that are like it.
MEMORY_SECONDS = 60


def configured_seconds() -> float:
    text = os.environ.get(VARIABLE, "").strip() or DEFAULT_SECONDS
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not LEAST_SECONDS <= seconds <= MOST_SECONDS:
        raise RunebusError(f"{VARIABLE} must be from {LEAST_SECONDS} to {MOST_SECONDS:,}, not {text!r}")
    return seconds


class Budgets:
    """By sort of call, such as a command's type. Without the halving, 100 loops would take 100 budgets."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._overruns: dict[str, tuple[int, float]] = {}
        self._longest: defaultdict[str, float] = defaultdict(float)
        self._shrunk_until = 0.0

    @property
    def any_is_shrunk(self) -> bool:
        return time.monotonic() < self._shrunk_until

    def of(self, sort: str) -> float:
        halved = math.ldexp(self.seconds, -max(self._recent_overruns(sort) - 1, 0))
        return min(max(halved, 2 * self._longest.get(sort, 0), LEAST_SECONDS), self.seconds)

    def note_finished(self, sort: str, seconds: float) -> None:
        self._longest[sort] = max(self._longest[sort], seconds)

    def note_overrun(self, sort: str) -> None:
        self._shrunk_until = time.monotonic() + MEMORY_SECONDS
        self._overruns[sort] = self._recent_overruns(sort) + 1, self._shrunk_until

    def _recent_overruns(self, sort: str) -> int:
        count, until = self._overruns.get(sort, (0, 0))
        return count if time.monotonic() < until else 0
