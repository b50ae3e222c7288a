"""A tumbleweed, in its own terms."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Tumbleweed:
    branches: int = 60
    twigs_per_branch: int = 5
    thorns: int = 0
    # The part of a blow that it rolls with.
    springiness: Fraction = Fraction(4, 5)

    def common_name(self) -> str:
        return "tumbleweed"

    def count_twigs(self) -> int:
        return self.branches * self.twigs_per_branch

    def absorb(self, force: int) -> Fraction:
        """How much of a blow does no harm."""
        return force * self.springiness

    def quote(self, per_twig: Fraction) -> Fraction:
        return self.count_twigs() * per_twig
