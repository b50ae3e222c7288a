"""Exact long-run odds, from the chances that draw the cards."""

import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from runebus_domain.gacha.shop.rates import SCALE, Counts, Rates, Tier


class TierOdds(Struct, frozen=True):
    """`mean_pulls` is from one hit to the next, and null for a tier that never comes."""

    name: str
    base_rate: float
    long_run_rate: float
    mean_pulls: float | None
    soft_pity_from: int | None
    soft_pity_step: float | None
    hard_pity: int | None


@lru_cache(maxsize=64)
def long_run_rates(tiers: tuple[Tier, ...]) -> tuple[Fraction, ...]:
    """A hit on the rarest tier that has pity resets every count, so pulls fall into independent cycles.

    A tier's long-run rate is then its expected hits in one cycle, over the cycle's expected length.
    """
    rates = Rates(tiers)
    # Probabilities are integers over a denominator that they all share, which cancels in the end.
    reach: dict[Counts, int] = {rates.start: 1}
    hits = [0] * len(tiers)
    while reach:
        chances = {counts: rates.chances(counts) for counts in reach}
        unit = math.gcd(*(chance for row in chances.values() for chance in row))
        hits = [each * (SCALE // unit) for each in hits]
        onward: Counter[Counts] = Counter()
        for counts, weight in reach.items():
            for tier, chance in enumerate(chances[counts]):
                if share := weight * (chance // unit):
                    hits[tier] += share
                    onward[rates.after(counts, tier)] += share
        del onward[rates.start]
        reach = onward
    return tuple(Fraction(each, sum(hits)) for each in hits)


@lru_cache(maxsize=64)
def tier_odds(tiers: tuple[Tier, ...]) -> tuple[TierOdds, ...]:
    return tuple(
        TierOdds(
            tier.name,
            base / SCALE,
            float(rate),
            float(1 / rate) if float(rate) > 1e-300 else None,
            tier.soft_pity_from,
            tier.soft_pity_step,
            tier.hard_pity,
        )
        for tier, base, rate in zip(tiers, Rates(tiers).base, long_run_rates(tiers), strict=True)
    )
