"""Virtual time. Everything that happens in a run is a call on this one heap, so a seed fixes the order."""

import heapq
from collections import Counter
from collections.abc import Callable
from itertools import count
from random import Random

DAY_MS = 24 * 60 * 60 * 1000
# 1 January 2026, in days since 1970.
FIRST_DAY = 20_454


class Timeline:
    def __init__(self, seed: int, tracing: bool) -> None:
        self.chance = Random(f"run {seed}")
        # Some runs cross midnight, when the daily limits start again, and some see another banner on sale.
        day = FIRST_DAY + self.chance.randrange(28)
        self.start = self.now = day * DAY_MS - self.chance.randrange(600_000)
        self.faults: Counter[str] = Counter()
        self.trace: list[str] | None = [] if tracing else None
        self._heap: list[tuple[int, int, Callable[[], object]]] = []
        self._order = count()

    def after(self, delay: int, call: Callable[[], object]) -> None:
        heapq.heappush(self._heap, (self.now + delay, next(self._order), call))

    def between(self, least: int, most: int) -> int:
        return least + int(self.chance.random() * (most - least + 1))

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def note(self, who: str, what: str) -> None:
        if self.trace is not None:
            self.trace.append(f"{(self.now - self.start) / 1000:9.3f}  {who:<28} {what}")

    def fault(self, who: str, name: str, detail: str = "") -> None:
        self.faults[name] += 1
        self.note(who, f"FAULT {name}{detail and ': '}{detail}")

    def run(self, most_steps: int) -> bool:
        """Whether everything came to rest within that many steps."""
        heap = self._heap
        for _ in range(most_steps):
            if not heap:
                return True
            self.now, _, call = heapq.heappop(heap)
            call()
        return False
