"""Confidence intervals for rates."""

from math import sqrt
from statistics import NormalDist
from typing import Self

from msgspec import Struct

CONFIDENCE = 0.95


def wilson_interval(successes: int, trials: int, confidence: float = CONFIDENCE) -> tuple[float, float]:
    """Wilson's score interval, which stays sound near 0 and 1 and for few trials. With none it is 0 to 1."""
    if not 0 <= successes <= trials:
        raise ValueError(f"there can't be {successes} successes in {trials} trials")
    if not 0 < confidence < 1:
        raise ValueError(f"a confidence lies between 0 and 1, not at {confidence}")
    if trials == 0:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    margin = z * sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    return 0.0 if successes == 0 else centre - margin, 1.0 if successes == trials else centre + margin


class Rate(Struct, frozen=True):
    """`count` in `of`, with its interval. `rate` is None when `of` is 0."""

    count: int
    of: int
    rate: float | None
    low: float
    high: float

    @classmethod
    def observed(cls, count: int, of: int) -> Self:
        return cls(count, of, count / of if of else None, *wilson_interval(count, of, CONFIDENCE))
