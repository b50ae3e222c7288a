"""The shape of `runebus stats --json`. Days are UTC."""

from datetime import date
from typing import Literal

from msgspec import Struct

from runebus.extension.tables import Rate, Spread


class Filters(Struct, frozen=True, kw_only=True):
    """`since` is in ms since 1970. `top` is the most names that are listed for one trait."""

    game: str | None = None
    mode: str | None = None
    since: int = 0
    bots: bool = False
    forks: bool = False
    top: int = 20

    def named(self, *names: str) -> dict[str, object]:
        """As a query's parameters."""
        return {name: getattr(self, name) for name in names}


class WinRate(Struct, frozen=True):
    """Each seat counts once a match. `contested` leaves out the matches in which every seat had the trait."""

    name: str
    wins: Rate
    contested: Rate
    draws: int


class Trait(Struct, frozen=True):
    """`rows` has the most played of its `names`."""

    names: int
    rows: list[WinRate]


class GameStats(Struct, frozen=True):
    """`undo_matches` are those with an undo, among those that allowed one. A team counts once a match."""

    game: str
    matches: int
    draws: Rate
    reasons: dict[str, int]
    modes: dict[str, int]
    moves: Spread
    seconds: Spread
    undo_matches: Rate
    undos: int
    redos: int
    undone_moves: Rate
    seats: list[WinRate]
    traits: dict[str, Trait]
    teams: list[WinRate]


class LeftOut(Struct, frozen=True):
    """Matches that fit the other filters. Each is counted under the first of these that it is."""

    running: int
    aborted: int
    no_contest: int
    voided: int
    forks: int
    bots: int


class PlayerDay(Struct, frozen=True):
    day: date
    active: int
    new: int


class Retention(Struct, frozen=True):
    """Players who were active exactly `day` days after their first, among those for whom that day is over."""

    day: int
    returned: Rate


class Cohort(Struct, frozen=True):
    """The players who were first active on `day`. `retention` has only the days that are over."""

    day: date
    players: int
    retention: list[Retention]


class Players(Struct, frozen=True):
    active: int
    days: list[PlayerDay]
    retention: list[Retention]
    cohorts: list[Cohort]


class FunnelStep(Struct, frozen=True):
    """`reached` is among all visitors, and `kept` among those who reached the step before.

    `median_seconds` is from the first visit, among those who reached it.
    """

    step: Literal["visited", "acted", "started", "finished"]
    reached: Rate
    kept: Rate
    median_seconds: float | None


class FunnelDay(Struct, frozen=True):
    """The players whose first visit was on `day`, and how many of them have reached each step since."""

    day: date
    visited: int
    acted: int
    started: int
    finished: int


class Funnel(Struct, frozen=True):
    steps: list[FunnelStep]
    days: list[FunnelDay]


class CoreStats(Struct, frozen=True):
    """`as_of` is the time of the newest record in the tables, or None if they have none.

    `behind` names the logs with a record that is over 10 s old and isn't counted yet.
    `modes` has each game's modes in which a match has begun, whatever the filters.
    """

    filters: Filters
    confidence: float
    as_of: int | None
    games: list[GameStats]
    left_out: LeftOut
    players: Players
    funnel: Funnel
    modes: dict[str, list[str]]
    behind: list[str]
