"""Days and weeks. A day starts at 00:00 UTC, and a week on Monday."""

from typing import Literal, NamedTuple, cast

DAY_MS = 24 * 60 * 60 * 1000
# For this many days after a period, a match of it can still be counted or taken off.
KEPT_DAYS = 7

Every = Literal["daily", "weekly"]

_DAYS: dict[Every, int] = {"daily": 1, "weekly": 7}
# 5 January 1970.
_A_MONDAY = 4


class Period(NamedTuple):
    every: Every
    first_day: int

    def __str__(self) -> str:
        return f"{self.every}:{self.first_day}"

    @property
    def number(self) -> int:
        """One more than that of the period before."""
        return self.first_day // _DAYS[self.every]

    @property
    def last_day(self) -> int:
        return self.first_day + _DAYS[self.every] - 1

    @property
    def ends_at(self) -> int:
        return (self.last_day + 1) * DAY_MS


def periods_of(day: int) -> tuple[Period, Period]:
    """The day itself, and its week."""
    return Period("daily", day), Period("weekly", day - (day - _A_MONDAY) % 7)


def period_named(name: str) -> Period:
    every, _, day = name.partition(":")
    return Period(cast(Every, every), int(day))
