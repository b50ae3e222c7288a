"""All that the parts of one run share."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from simulator.store import CommitCheck, Store
from simulator.system import SeededSources, System
from simulator.timeline import Timeline

# After this nothing new goes wrong, so whatever is still open must finish by itself.
STORM_MS = 400_000

# What a rollback may lose: only writes that nobody was told of; any recent ones, along with the reactors'
# connections; or any recent ones, while the reactors carry on with the batch in hand.
Rollbacks: TypeAlias = Literal["unacknowledged", "recent", "unnoticed"]


@dataclass(frozen=True)
class Options:
    without: tuple[CommitCheck, ...] = ()
    rollbacks: Rollbacks = "unacknowledged"

    @property
    def loses_acknowledged(self) -> bool:
        return self.rollbacks != "unacknowledged"


class World:
    """Each run draws its own rates and sizes: a bug that needs one fault can be hidden by another."""

    def __init__(self, system: System, seed: int, options: Options, tracing: bool) -> None:
        self.system = system
        self.options = options
        self.timeline = Timeline(seed, tracing)
        self.store = Store(self.timeline, system.deciders, options.without)
        chance = self.timeline.chance
        self.sources = SeededSources(system, chance)
        self.batch_size = chance.choice([1, 3, 256, 256])
        self.snapshot_every = chance.choice([2, 5, 1_000])
        self.partitions = chance.choice([1, 1, 2])
        self._rates = {name: rate * chance.choice([0, 1, 1, 3]) for name, rate in _RATES.items()}
        self._calm_from = self.timeline.now + STORM_MS

    def strikes(self, fault: str) -> bool:
        timeline = self.timeline
        return timeline.chance.random() < self._rates[fault] and timeline.now < self._calm_from

    def a_long_while(self) -> int:
        """Mostly about a lease. Sometimes longer than a pairing's deadline, or than a ticket's life."""
        most = self.timeline.chance.choice([500, 5_000, 5_000, 45_000, 100_000])
        return self.timeline.between(most // 5, most)

    def maybe_roll_back(self) -> None:
        if self.strikes("rollback"):
            most = self.timeline.between(1, 12)
            if lost := self.store.roll_back(most, acknowledged_too=self.options.loses_acknowledged):
                self.timeline.fault("store", "rollback", f"the last {lost} writes are lost")


# For each message, for each step of a process, for each batch, and for each write of a worker.
_RATES = {
    "network": 0.06,
    "crash": 0.008,
    "pause": 0.005,
    "rival": 0.01,
    "skip": 0.015,
    "rollback": 0.03,
}
