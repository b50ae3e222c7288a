"""A player's rewards. The state keeps only the last days and matches, so its size is bounded."""

from collections.abc import Mapping
from typing import TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import rewards as messages
from runebus_contracts.messages import Event
from runebus_domain.rewards.periods import KEPT_DAYS, period_named

T = TypeVar("T")

MATCHES_KEPT = 50
LATEST_KEPT = 10

# By period, and then by quest.
ByQuest: TypeAlias = Mapping[str, Mapping[str, T]]


class Rewards(Struct, frozen=True):
    """`matches` has what each of the last added to the quests. `day` is that of the newest."""

    streak: messages.StreakClaimed | None = None
    day: int = 0
    progress: ByQuest[int] = {}
    earned: ByQuest[messages.RewardEarned] = {}
    matches: Mapping[str, ByQuest[int]] = {}
    latest: tuple[messages.RewardEarned, ...] = ()

    def has_claimed(self, day: int) -> bool:
        return self.streak is not None and self.streak.day >= day

    def streak_length(self, day: int) -> int:
        """The days in a row, up to that day or the one before it."""
        return self.streak.length if self.streak and self.streak.day >= day - 1 else 0


def evolve(rewards: Rewards, event: Event) -> Rewards:
    match event:
        case messages.StreakClaimed():
            return replace(rewards, streak=event)
        case messages.MatchCounted():
            if event.day > rewards.day:
                rewards = _on_day(rewards, event.day)
            matches = dict([*rewards.matches.items(), (event.match, event.counts)][-MATCHES_KEPT:])
            return replace(rewards, progress=_merged(rewards.progress, event.progress), matches=matches)
        case messages.MatchDiscounted():
            others = {match: counts for match, counts in rewards.matches.items() if match != event.match}
            return replace(rewards, progress=_merged(rewards.progress, event.progress), matches=others)
        case messages.RewardEarned():
            earned = _merged(rewards.earned, {event.period: {event.id: event}} if event.period else {})
            return replace(rewards, earned=earned, latest=(event, *rewards.latest)[:LATEST_KEPT])
        case messages.RewardRevoked():
            kept = {id: each for id, each in rewards.earned[event.period].items() if id != event.id}
            latest = tuple(each for each in rewards.latest if each.cause != event.cause)
            return replace(rewards, earned={**rewards.earned, event.period: kept}, latest=latest)
    return rewards


def _on_day(rewards: Rewards, day: int) -> Rewards:
    def kept(figures: ByQuest[T]) -> ByQuest[T]:
        return {
            name: each for name, each in figures.items() if period_named(name).last_day >= day - KEPT_DAYS
        }

    matches = {match: left for match, counts in rewards.matches.items() if (left := kept(counts))}
    return replace(
        rewards, day=day, progress=kept(rewards.progress), earned=kept(rewards.earned), matches=matches
    )


def _merged(old: ByQuest[T], new: ByQuest[T]) -> ByQuest[T]:
    return {**old, **{period: {**old.get(period, {}), **figures} for period, figures in new.items()}}
