"""All that is left to chance in a run. One seed fixes it."""

from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import Literal, TypeAlias

from runebus.bus.settings import BusSettings
from runebus.testing.simulation.functions import CommitCheck
from runebus.testing.simulation.loop import VirtualLoop

DAY_MS = 24 * 60 * 60 * 1000
# 1 January 2026, in days since 1970.
FIRST_DAY = 20_454
# This long after the load has begun nothing new goes wrong, so whatever is still open must finish by itself.
STORM_MS = 400_000

# What a rollback may lose: only writes that nobody was told of; any recent ones, along with the observers'
# connections; or any recent ones, while the observers carry on with the batch in hand.
Rollbacks: TypeAlias = Literal["unacknowledged", "recent", "unnoticed"]

# For each message, for each call to the store, for each batch, and for each commit.
RATES = {"network": 0.06, "crash": 0.008, "pause": 0.005, "rival": 0.01, "skip": 0.015, "rollback": 0.03}


@dataclass(frozen=True)
class FaultOptions:
    without: tuple[CommitCheck, ...] = ()
    rollbacks: Rollbacks = "unacknowledged"

    @property
    def loses_acknowledged(self) -> bool:
        return self.rollbacks != "unacknowledged"


class Chance:
    """With faults, each run draws its own rates and sizes: one fault can hide a bug that needs another."""

    def __init__(self, seed: int, has_faults: bool, tracing: bool) -> None:
        self.random = random = Random(f"run {seed}")
        self.faults: Counter[str] = Counter()
        self.trace: list[str] | None = [] if tracing else None
        self.settings, self.partitions, start = BusSettings(), 1, FIRST_DAY * DAY_MS + DAY_MS // 2
        self._rates = dict.fromkeys(RATES, 0.0)
        if has_faults:
            # Some runs cross midnight, when daily limits start again, and some see other dated content.
            start = (FIRST_DAY + random.randrange(28)) * DAY_MS - random.randrange(600_000)
            self.settings = BusSettings(
                # A worker decides during a commit only after a batch of two or more that is a quarter full.
                batch_size=random.choice([1, 2, 2, 3, 256]),
                snapshot_every=random.choice([2, 5, 1_000]),
                cache_size=1 if random.random() < 0.1 else 10_000,
            )
            self.partitions = random.choice([1, 1, 2])
            self._rates = {name: rate * random.choice([0, 1, 1, 3]) for name, rate in RATES.items()}
        self.loop = VirtualLoop(start)
        self._calm_from = start

    def begin_storm(self) -> None:
        self._calm_from = self.loop.now + STORM_MS

    def between(self, least: int, most: int) -> int:
        return least + int(self.random.random() * (most - least + 1))

    def happens(self, probability: float) -> bool:
        return self.random.random() < probability

    def strikes(self, fault: str) -> bool:
        return self.random.random() < self._rates[fault] and self.loop.now < self._calm_from

    def a_long_while(self) -> int:
        """In ms. Mostly about a lease, and sometimes longer than a saga's deadline."""
        most = self.random.choice([500, 5_000, 5_000, 45_000, 100_000])
        return self.between(most // 5, most)

    def secret(self) -> str:
        return f"{self.random.getrandbits(128):032x}"

    def note(self, who: str, what: str) -> None:
        if self.trace is not None:
            self.trace.append(f"{(self.loop.now - self.loop.began) / 1000:9.3f}  {who:<32} {what}")

    def fault(self, who: str, name: str, detail: str = "") -> None:
        self.faults[name] += 1
        self.note(who, f"FAULT {name}{detail and ': '}{detail}")
