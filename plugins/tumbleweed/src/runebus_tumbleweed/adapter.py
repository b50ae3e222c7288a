"""Presents a `Tumbleweed` as a unit type of the army battle."""

from fractions import Fraction

from runebus_tumbleweed.plant import Tumbleweed

PRICE_PER_TWIG = Fraction(1, 2)


class TumbleweedUnit:
    clonable = False
    healable = False

    def __init__(self, plant: Tumbleweed) -> None:
        self._plant = plant

    @property
    def name(self) -> str:
        return self._plant.common_name().capitalize()

    @property
    def hp(self) -> int:
        return self._plant.count_twigs()

    @property
    def attack(self) -> int:
        return self._plant.thorns

    @property
    def defence(self) -> int:
        return round(self._plant.absorb(100))

    @property
    def cost(self) -> int:
        return round(self._plant.quote(PRICE_PER_TWIG))


UNIT = TumbleweedUnit(Tumbleweed())
