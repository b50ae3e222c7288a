"""When a leaderboard's periods begin and end, and what a season's end does to trophies.

Matchmaking reads this too: a profile resets itself when it is next used, so an end sends nothing to anybody.
"""

import calendar
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, NamedTuple, Protocol, TypeVar

from msgspec import Meta, Struct

from runebus_contracts.bundles import Bundle
from runebus_contracts.clock import Moment

C = TypeVar("C")

CONTENT = "leaderboards"

MAX_CHANGES = 200
MAX_REWARDS = 50
MAX_TOP = 100_000
MAX_KEPT = 1_000

_UNIT_MS = {"minute": 60_000, "hour": 3_600_000, "day": 86_400_000, "week": 604_800_000}
_UNIT_MONTHS = {"month": 1, "year": 12}
_ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_LENGTH = re.compile(r"(?:([1-9][0-9]{0,2}) ?)?(minute|hour|day|week|month|year)s?")
_LONGEST_MONTH_MS = 31 * _UNIT_MS["day"]


class Period(NamedTuple):
    """From `starts` until just before `ends`, in ms since 1970. A schedule's first has the `number` 1."""

    number: int
    starts: int
    ends: int | None


class Length(NamedTuple):
    """One of the two is 0."""

    ms: int
    months: int

    def after(self, starts: int, count: int) -> int:
        """A month that is too short for the day of `starts` has its last day instead."""
        if self.ms:
            return starts + count * self.ms
        year, month, day = _date_of(starts)
        later_year, later_month = divmod(year * 12 + month - 1 + count * self.months, 12)
        later_day = min(day, calendar.monthrange(later_year, later_month + 1)[1])
        return starts + _midnight(later_year, later_month + 1, later_day) - _midnight(year, month, day)

    def passed(self, starts: int, at: int) -> int:
        """How many whole ones there are from `starts` to `at`."""
        count = (at - starts) // (self.ms or self.months * _LONGEST_MONTH_MS)
        while self.after(starts, count + 1) <= at:
            count += 1
        return count


def _midnight(year: int, month: int, day: int) -> int:
    return calendar.timegm((year, month, day, 0, 0, 0)) * 1000


@lru_cache(maxsize=1_024)
def _date_of(at: int) -> tuple[int, int, int]:
    months = at // _LONGEST_MONTH_MS + 1970 * 12
    while _midnight((months + 1) // 12, (months + 1) % 12 + 1, 1) <= at:
        months += 1
    year, month = months // 12, months % 12 + 1
    return year, month, (at - _midnight(year, month, 1)) // _UNIT_MS["day"] + 1


@lru_cache(maxsize=1_024)
def length_of(every: str) -> Length | None:
    """None unless it is such as `week`, `weekly` or `2 months`."""
    words = " ".join(every.lower().split())
    if (found := _LENGTH.fullmatch(_ADVERBS.get(words, words))) is None:
        return None
    count = int(found[1] or 1)
    return Length(count * _UNIT_MS.get(found[2], 0), count * _UNIT_MONTHS.get(found[2], 0))


class _Data(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class RankReward(_Data, frozen=True):
    """For each rank up to `top` that has no better one."""

    top: Annotated[int, Meta(ge=1, le=MAX_TOP)]
    reward: Bundle


Rewards = Annotated[tuple[RankReward, ...], Meta(max_length=MAX_REWARDS)]
Kept = Annotated[int, Meta(ge=1, le=MAX_KEPT)]


class Phase(_Data, frozen=True):
    """A period begins at `starts`, and another after each `every`."""

    starts: Moment
    every: str | None = None


class Schedule(_Data, frozen=True, kw_only=True):
    """Each phase of `then` cuts the one before it short, and so does `ends`."""

    starts: Moment = 0
    every: str | None = None
    then: Annotated[tuple[Phase, ...], Meta(max_length=MAX_CHANGES)] = ()
    ends: Moment | None = None
    rewards: Rewards = ()

    def period_at(self, at: int) -> Period | None:
        before = 0
        for phase, until in self._phases():
            if at < phase.starts:
                break
            length = length_of(phase.every or "")
            if until is not None and at >= until:
                before += 1 + (length.passed(phase.starts, until - 1) if length else 0)
            elif length is None:
                return Period(before + 1, phase.starts, until)
            else:
                passed = length.passed(phase.starts, at)
                starts, ends = length.after(phase.starts, passed), length.after(phase.starts, passed + 1)
                return Period(before + passed + 1, starts, min(ends, until or ends))
        return None

    def next_change(self, at: int) -> int | None:
        """When a period next begins or ends."""
        if at < self.starts:
            return self.starts
        return period.ends if (period := self.period_at(at)) else None

    def _phases(self) -> Iterator[tuple[Phase, int | None]]:
        phases = (Phase(self.starts, self.every), *self.then)
        return zip(phases, (*(each.starts for each in self.then), self.ends), strict=True)


class TrophyReset(_Data, frozen=True):
    """A player keeps their trophies up to `above`, and `keep_percent` of the rest, rounded down."""

    keep_percent: Annotated[int, Meta(ge=0, le=100)]
    above: Annotated[int, Meta(ge=0, le=10**9)] = 0

    def after(self, trophies: int, times: int) -> int:
        for _ in range(times):
            kept = min(trophies, self.above + (trophies - self.above) * self.keep_percent // 100)
            if trophies <= self.above or kept == trophies:
                break
            trophies = kept
        return trophies


class Seasons(Schedule, frozen=True, kw_only=True):
    """One game's. `keep` is how many past ones players can look at."""

    reset: TrophyReset = TrophyReset(100)
    keep: Kept = MAX_KEPT

    def ends_between(self, since: int, at: int) -> int:
        first, last = self.period_at(since), self.period_at(at)
        return max((last.number if last else 1) - (first.number if first else 1), 0)


class _WithSeasons(Struct, frozen=True):
    seasons: dict[str, Seasons] = {}


class _Sources(Protocol):
    def current_content(self, name: str) -> str: ...

    def content(self, digest: str, shape: type[C]) -> C: ...


def current_seasons(sources: _Sources) -> dict[str, Seasons]:
    """By game. Ask only in a deployment that has the service."""
    return sources.content(sources.current_content(CONTENT), _WithSeasons).seasons
