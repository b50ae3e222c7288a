"""What a row of the benchmark is, and how its figures are judged."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from tools.benchmarks.real_play.builds import Build

Figures: TypeAlias = dict[str, float]


class Target(NamedTuple):
    """The most that a figure may be: as a ratio to the baseline's, or by itself."""

    figure: str
    at_most: float
    of: Literal["baseline", "itself"] = "baseline"


class Verdict(Struct):
    figure: str
    of: str
    value: float
    at_most: float
    is_met: bool


class Row(NamedTuple):
    """`measure` takes a build and the scale. If only CPU counts, the builds may run `at_once`."""

    name: str
    title: str
    measure: Callable[[Build, float], Awaitable[Figures]]
    targets: Sequence[Target]
    at_once: bool = False

    def judge(self, ours: Figures, baseline: Figures) -> list[Verdict]:
        verdicts = []
        for figure, at_most, of in self.targets:
            value = ours[figure] / baseline[figure] if of == "baseline" else ours[figure]
            verdicts.append(Verdict(figure, of, value, at_most, value <= at_most))
        return verdicts


def scaled(full: int, scale: float, least: int = 2) -> int:
    return max(round(full * scale), least)


def percentile_ms(seconds: Sequence[float], share: float) -> float:
    return 1000 * sorted(seconds)[int(share * (len(seconds) - 1))]
