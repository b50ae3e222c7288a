"""The streams whose calls need more care: one has failed lately, or one may have ended a process."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from runebus.bus.budget.errors import GameFault
from runebus.bus.budget.limits import MEMORY_SECONDS

# After this many failures of one sort on a stream, the rest of that sort there aren't tried.
MAX_FAILURES = 10


class GameCall(NamedTuple):
    stream: str
    version: int
    activity: Any
    detail: object

    @property
    def sort(self) -> str:
        return f"{self.stream.partition('.')[0]} {self.activity}".strip()


@dataclass
class Suspect:
    # A process ended during a call at each of these versions, perhaps through no fault of the call's.
    versions: set[int] = field(default_factory=set)
    # While above 0, every version is suspect.
    suspicions: int = 0
    failures: list[tuple[GameCall, GameFault, float]] = field(default_factory=list)

    @property
    def is_cleared(self) -> bool:
        self._forget()
        return not (self.versions or self.suspicions or self.failures)

    def needs_trial(self, call: GameCall) -> bool:
        return self.suspicions > 0 or call.version in self.versions

    def note_failure(self, call: GameCall, fault: GameFault) -> None:
        # A copy, since the fault's traceback holds the call's state.
        self.failures.append((call, type(fault)(*fault.args), time.monotonic() + MEMORY_SECONDS))

    def known_failure(self, call: GameCall) -> GameFault | None:
        """Calls are pure, so one that has just failed would fail again."""
        self._forget()
        alike = [(failed, fault) for failed, fault, _ in self.failures if failed.activity == call.activity]
        for failed, fault in alike:
            if failed == call:
                return type(fault)(*fault.args)
        if len(alike) < MAX_FAILURES:
            return None
        last = alike[-1][1]
        return type(last)(f"{last} (an earlier call; after {MAX_FAILURES} such, this one wasn't tried)")

    def _forget(self) -> None:
        now = time.monotonic()
        self.failures = [failure for failure in self.failures if failure[2] > now]
