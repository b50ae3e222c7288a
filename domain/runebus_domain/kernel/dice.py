"""Randomness as a function of a secret seed and a label, so that nothing can be rolled twice."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

import msgspec

T = TypeVar("T")

_encode = msgspec.json.Encoder().encode


def seed_hash(seed: str) -> str:
    """The commitment that is shown while the seed is still secret."""
    return hashlib.sha256(seed.encode()).hexdigest()


class Dice:
    """The same label always gives the same roll: name what is rolled for, as in `("bleed", round, slot)`."""

    __slots__ = ("_keyed", "_seed")

    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._keyed: hashlib.blake2b | None = None

    def below(self, sides: int, *label: str | int) -> int:
        """A whole number from 0 to `sides - 1`."""
        if not 1 <= sides <= 2**64:
            raise ValueError(f"a die has 1 to 2**64 sides, not {sides}")
        if self._keyed is None:
            # Most commands roll nothing, so the key is derived on first use.
            key = hashlib.blake2b(self._seed.encode(), digest_size=32).digest()
            self._keyed = hashlib.blake2b(key=key, digest_size=16)
        roll = self._keyed.copy()
        roll.update(_encode(label))
        # Of 128 bits, the remainder's bias is below 2**-64.
        return int.from_bytes(roll.digest()) % sides

    def chance(self, percent: int, *label: str | int) -> bool:
        return self.below(100, *label) < percent

    def pick(self, options: Sequence[T], *label: str | int) -> T:
        return options[self.below(len(options), *label)]

    def shuffled(self, items: Sequence[T], *label: str | int) -> tuple[T, ...]:
        order = list(items)
        for last in range(len(order) - 1, 0, -1):
            other = self.below(last + 1, *label, last)
            order[last], order[other] = order[other], order[last]
        return tuple(order)
