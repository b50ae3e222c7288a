"""A banner's tiers, and the chance of each on the next pull. Draws and published odds both ask here."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

# Chances are whole parts of this, so any rate of up to 18 decimal places is exact.
SCALE = 10**18
MAX_TIERS = 16
MAX_PITY = 2_000
MAX_PITY_STATES = 300_000

# For each tier, the pulls since it or a rarer one was last hit.
Counts: TypeAlias = tuple[int, ...]

_Rate = Annotated[float, Meta(ge=0, le=1)]
_PullNumber = Annotated[int, Meta(ge=1, le=MAX_PITY)]


class Tier(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)]
    rate: _Rate | None = None
    soft_pity_from: _PullNumber | None = None
    soft_pity_step: _Rate | None = None
    hard_pity: _PullNumber | None = None

    @property
    def has_pity(self) -> bool:
        return self.hard_pity is not None or self.soft_pity_from is not None


Tiers = Annotated[tuple[Tier, ...], Meta(min_length=1, max_length=MAX_TIERS)]


class Rates:
    """Raises `ValueError` for tiers that make no table."""

    def __init__(self, tiers: Sequence[Tier]) -> None:
        _check(tiers)
        self.tiers = tuple(tiers)
        self.start: Counts = (0,) * len(tiers)
        self._steps = [_parts(tier.soft_pity_step) for tier in tiers]
        self._counted = [tier.has_pity for tier in tiers]
        rarer = [_parts(tier.rate) for tier in tiers[:-1]]
        self.base = (*rarer, SCALE - sum(rarer))

    def chances(self, counts: Counts) -> list[int]:
        """They add up to `SCALE`. Where soft pity overfills the roll, the commonest tiers give way."""
        chances, left = [0] * len(counts), SCALE
        for number, tier in enumerate(self.tiers):
            if tier.hard_pity is not None and counts[number] + 1 >= tier.hard_pity:
                chances[number] = SCALE
                return chances
        for number, tier in enumerate(self.tiers):
            rises = 0 if tier.soft_pity_from is None else max(counts[number] + 2 - tier.soft_pity_from, 0)
            chances[number] = min(self.base[number] + rises * self._steps[number], left)
            left -= chances[number]
        return chances

    def after(self, counts: Counts, hit: int) -> Counts:
        return (*(counts[number] + self._counted[number] for number in range(hit)), *self.start[hit:])

    def counts_of(self, pity: Mapping[str, int]) -> Counts:
        """Banners share pity by the names of their tiers."""
        return tuple(pity.get(tier.name, 0) for tier in self.tiers)


@lru_cache(maxsize=1_024)
def _parts(rate: float | None) -> int:
    # Through its decimal digits, so that 0.007 is seven thousandths and not the nearest binary fraction.
    return round(Fraction(repr(rate or 0)) * SCALE)


def _check(tiers: Sequence[Tier]) -> None:
    *rarer, last = tiers
    names = [tier.name.casefold() for tier in tiers]
    for number, tier in enumerate(tiers):
        if names.count(names[number]) > 1:
            raise ValueError(f"tier {tier.name}: two tiers have this `name`")
        if (tier.soft_pity_from is None) != (not tier.soft_pity_step):
            raise ValueError(
                f"tier {tier.name}: give `soft_pity_from` and a `soft_pity_step` above 0, or neither"
            )
        if tier.rate is None and tier is not last:
            raise ValueError(f"tier {tier.name}: every tier but the last needs a `rate`")
        if tier.hard_pity == 1 and number:
            raise ValueError(f"tier {tier.name}: a `hard_pity` of 1 would leave no roll for the rarer tiers")
    left = SCALE - sum(_parts(tier.rate) for tier in rarer)
    if left < 0:
        raise ValueError(
            f"the tiers' rates add up to {1 - left / SCALE:g}; a `rate` is a share of 1, as in 0.007"
        )
    if last.has_pity:
        raise ValueError(f"tier {last.name}: the last tier takes what is left, so it can have no pity")
    if last.rate is not None and not math.isclose(last.rate, left / SCALE, abs_tol=1e-12):
        raise ValueError(f"tier {last.name}: its `rate` is {last.rate}, but the others leave {left / SCALE}")
    if (states := math.prod(map(_longest_wait, rarer))) > MAX_PITY_STATES:
        raise ValueError(f"the pity counts have {states:,} combinations; the limit is {MAX_PITY_STATES:,}")


def _longest_wait(tier: Tier) -> int:
    if tier.hard_pity is not None or tier.soft_pity_from is None:
        return tier.hard_pity or 1
    step = max(_parts(tier.soft_pity_step), 1)
    wait = tier.soft_pity_from - 1 + max(math.ceil(Fraction(SCALE - _parts(tier.rate), step)), 1)
    if wait > MAX_PITY:
        raise ValueError(f"tier {tier.name}: soft pity isn't certain by pull {MAX_PITY:,}; add a `hard_pity`")
    return wait
