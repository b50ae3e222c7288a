"""The commands and events of a player's rewards, and of an operator's gifts.

A `day` counts UTC days since 1970. A quest's `period` is `daily:<day>`, or `weekly:<day>` with its Monday.
"""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta

from runebus_contracts.bundles import Bundle
from runebus_contracts.clock import Moment
from runebus_contracts.ids import StreamName, Token
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

SERVICE = "rewards"
KIND = "rewards"
GIFT = "gift"
ACTOR = f"service.{SERVICE}"

# What a reward is for. It is also the purpose of the wallet's entry.
Source = Literal["streak", "quest", "achievement", "gift"]


class RewardsCode(StrEnum):
    ALREADY_CLAIMED = "already_claimed"
    NO_STREAK = "no_streak"
    ALREADY_COUNTED = "already_counted"
    NOT_COUNTED = "not_counted"
    QUESTS_CLOSED = "quests_closed"
    EMPTY_GIFT = "empty_gift"
    GIFT_EXISTS = "gift_exists"


def gift_stream(name: str) -> str:
    return f"{GIFT}.0.{name}"


class ClaimStreak(PlayerCommand, frozen=True):
    """Take today's reward of the daily streak."""


class CountMatch(Command, frozen=True):
    """What the player did in one match, by quest. `ended` is when it finished, in ms since 1970."""

    match: StreamName
    ended: Moment
    daily: dict[Token, Annotated[int, Meta(ge=1)]]
    weekly: dict[Token, Annotated[int, Meta(ge=1)]]


class DiscountMatch(Command, frozen=True):
    """The match is void."""

    match: StreamName
    by: OperatorName
    reason: Reason


class RewardAchievement(Command, frozen=True):
    achievement: Token
    name: str
    match: StreamName
    bundle: Bundle


class ReceiveGift(Command, frozen=True):
    """The fields are those of the gift's `gift_created`."""

    gift: Token
    bundle: Bundle
    by: OperatorName
    reason: Reason


class StreakClaimed(Event, frozen=True):
    """`length` counts the days in a row, with this one. A `reward_earned` follows."""

    day: int
    length: int


class MatchCounted(Event, frozen=True):
    """`counts` has what the match adds, and `progress` the new figures, each by period and quest."""

    match: str
    day: int
    counts: dict[str, dict[str, int]]
    progress: dict[str, dict[str, int]]


class MatchDiscounted(Event, frozen=True):
    """`progress` has the figures without the match, by period and quest."""

    match: str
    progress: dict[str, dict[str, int]]


class RewardEarned(Event, frozen=True, omit_defaults=True):
    """The inventory gives `bundle` next, under `cause`.

    `id` is the quest's, the achievement's or the gift's, or the streak's length. `name` is for people.
    """

    source: Source
    id: str
    name: str
    bundle: Bundle
    cause: str
    at: int
    period: str | None = None
    goal: int | None = None
    match: str | None = None
    by: str | None = None


class RewardRevoked(Event, frozen=True):
    """A void has left the quest `id` short of its goal. The inventory takes back what is left of `bundle`."""

    id: str
    period: str
    bundle: Bundle
    cause: str
    by: str
    reason: str


class CreateGift(Command, frozen=True, omit_defaults=True):
    """To `gift.0.<name>`. It fixes what that name gives. A service names its operator in `by`."""

    bundle: Bundle
    reason: Reason
    by: OperatorName | None = None


class GiftCreated(Event, frozen=True):
    bundle: Bundle
    by: str
    reason: str


COMMANDS: tuple[type[Command], ...] = (ClaimStreak, CountMatch, DiscountMatch, RewardAchievement, ReceiveGift)
EVENTS: tuple[type[Event], ...] = (StreakClaimed, MatchCounted, MatchDiscounted, RewardEarned, RewardRevoked)
