"""Each period of a leaderboard is one stream, which has every score that counted and every prize.

Its state has no players in it. Ranks follow from its records, and are worked out once, when it closes.
"""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from runebus_contracts.bundles import Bundle
from runebus_contracts.clock import Moment, Wake
from runebus_contracts.ids import STREAM, CommandId, Token, whole
from runebus_contracts.leaderboards_schedule import Kept, Rewards
from runebus_contracts.messages import Command, Event

SERVICE = "leaderboards"
KIND = "board"
# All are in one partition, so that scores, suspensions and closings have one order.
PARTITION = f"{KIND}.0"
# The one stream that is no period: who is suspended or erased.
PLAYERS = f"{PARTITION}.players"
LADDER_PREFIX = "ladder-"
PURPOSE = "leaderboard"

MAX_SCORE = 10**12
# A sorted set's scores are exact up to 2**53.
MAX_TOTAL = 10**15
PRIZES_PER_COMMAND = 100

BoardId = Annotated[str, Meta(pattern=whole("[a-z0-9_-]{1,48}", "an id of 1 to 48 of a-z, 0-9, _ and -"))]
Player = Annotated[str, Meta(pattern=whole(rf"(?=player\.){STREAM}", "a player such as player.0.x7"))]
Score = Annotated[int, Meta(ge=-MAX_SCORE, le=MAX_SCORE)]
Scoring = Literal["best", "sum", "latest"]
Order = Literal["highest", "lowest"]


class BoardCode(StrEnum):
    NO_SUCH_PERIOD = "no_such_period"
    PERIOD_EXISTS = "period_exists"
    PERIOD_OVER = "period_over"
    NOT_DUE = "not_due"


def ladder_board(game: str) -> str:
    return LADDER_PREFIX + game


def period_stream(board: str, starts: int) -> str:
    """A period is known by its start, which is a whole second."""
    return f"{PARTITION}.{board}-{starts // 1000}"


def period_of(stream: str) -> tuple[str, int]:
    """The board and the start that `period_stream` was given."""
    board, _, seconds = stream.removeprefix(f"{PARTITION}.").rpartition("-")
    return board, int(seconds) * 1000


def ranks_key(stream: str) -> str:
    """A sorted set of a period's players, but for the barred. Where the lowest wins, scores are negated."""
    return f"rb:{{{PARTITION}}}:ranks:{stream}"


def prize_cause(stream: str) -> str:
    return f"{SERVICE}:{stream}"


class PeriodTerms(Struct, frozen=True, forbid_unknown_fields=True):
    """`source` is the kind whose log gives the scores. The period waits to close until that has been read."""

    board: BoardId
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    number: Annotated[int, Meta(ge=1)]
    starts: Moment
    ends: Moment | None
    score: Scoring
    order: Order = "highest"
    rewards: Rewards = ()
    keep: Kept = 30
    source: Token | None = None

    def reward_for(self, rank: int) -> Bundle | None:
        return next((each.reward for each in self.rewards if rank <= each.top), None)


class Place(Struct, frozen=True, forbid_unknown_fields=True):
    """Players with equal scores share the best of their ranks."""

    rank: Annotated[int, Meta(ge=1)]
    player: Player
    score: int


class OpenPeriod(Command, frozen=True):
    """For a board that isn't in the content. One that is opens with its first score."""

    terms: PeriodTerms


class AddScores(Command, frozen=True):
    """What one match or record, the `cause`, gave each player at the time `at`."""

    cause: CommandId
    at: Moment
    scores: Annotated[dict[Player, Score], Meta(min_length=1)]


class RemoveScores(Command, frozen=True):
    cause: CommandId


class ClosePeriod(Command, frozen=True):
    """Every score from before `ends` has been sent."""

    ends: Moment


class AwardPlaces(Command, frozen=True):
    """Some of the `winners`, who are those of the ranked `players` that get a reward."""

    players: Annotated[int, Meta(ge=0)]
    winners: Annotated[int, Meta(ge=0)]
    places: Annotated[tuple[Place, ...], Meta(max_length=PRIZES_PER_COMMAND)]


class SetBarred(Command, frozen=True):
    player: Player
    barred: bool


class PeriodOpened(Event, frozen=True):
    """At `check_at` it looks at its schedule again."""

    terms: PeriodTerms
    check_at: int


class PeriodChanged(Event, frozen=True):
    terms: PeriodTerms


class PeriodChecked(Event, frozen=True):
    check_at: int


class ScoresAdded(Event, frozen=True):
    cause: str
    at: int
    scores: dict[str, int]


class ScoresRemoved(Event, frozen=True):
    cause: str


class PeriodEnded(Event, frozen=True):
    """Its time is up, and it takes the scores that are still on their way. It is repeated until it closes."""

    ends: int
    source: str | None
    check_at: int


class PeriodClosed(Event, frozen=True):
    """Those who were barred before this record's time have no rank."""

    terms: PeriodTerms


class Prize(Struct, frozen=True, forbid_unknown_fields=True):
    rank: int
    player: str
    score: int
    bundle: Bundle


class PlacesAwarded(Event, frozen=True):
    players: int
    winners: int
    prizes: tuple[Prize, ...]


class BarredSet(Event, frozen=True):
    player: str
    barred: bool


COMMANDS: tuple[type[Command], ...] = (
    OpenPeriod,
    AddScores,
    RemoveScores,
    ClosePeriod,
    AwardPlaces,
    SetBarred,
    Wake,
)
EVENTS: tuple[type[Event], ...] = (
    PeriodOpened,
    PeriodChanged,
    PeriodChecked,
    ScoresAdded,
    ScoresRemoved,
    PeriodEnded,
    PeriodClosed,
    PlacesAwarded,
    BarredSet,
)
