"""The ratios, and what each should reach. A ratio is the median of those within each round."""

import statistics
from collections.abc import Sequence

from msgspec import Struct

from tools.benchmarks.comparison.runs import Run

# Below this, the benchmark fails.
FLOOR = 2


class Round(Struct):
    """A short one has only its `runs`."""

    runs: dict[str, Run]
    # Events a second.
    replays: dict[str, float] = {}
    kilobytes_per_match: float = 0.0


class Ratio(Struct):
    measure: str
    value: float
    lowest: float
    highest: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_met(self) -> bool | None:
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least


def ratios(rounds: Sequence[Round]) -> list[Ratio]:
    """The first is the one that has a floor."""

    def over(measure: str, values: list[float], **target: float) -> Ratio:
        return Ratio(measure, statistics.median(values), min(values), max(values), **target)

    def rate(ours: str, theirs: str, **target: float) -> Ratio:
        values = [each.runs[ours].per_second / each.runs[theirs].per_second for each in rounds]
        return over(f"{ours} / {theirs}", values, **target)

    def replay(theirs: str, **target: float) -> Ratio:
        return over(
            f"replay / {theirs}",
            [each.replays["runebus"] / each.replays[theirs] for each in rounds],
            **target,
        )

    headline = [
        rate("sockets", "boardgame.io", at_least=3),
        rate("sockets", "colyseus, durable", at_least=0.6),
    ]
    if not rounds[0].replays:
        return headline
    tails = [each.runs["sockets, paced"].p99_ms / each.runs["sockets, one match"].p99_ms for each in rounds]
    return [
        *headline,
        rate("sockets, under up", "boardgame.io"),
        rate("sockets", "colyseus"),
        rate("bus", "colyseus", at_least=0.7),
        rate("elementar", "boardgame.io", at_least=2),
        over("p99 of sockets, paced / one match", tails, at_most=5),
        replay("pyeventsourcing", at_least=8),
        replay("pyeventsourcing, tuned"),
        rate("sockets, tenfold", "sockets", at_least=0.8),
        over("worker's KB for an elementar match", [each.kilobytes_per_match for each in rounds], at_most=50),
    ]
