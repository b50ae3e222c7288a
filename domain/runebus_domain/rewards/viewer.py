"""What a player sees of their own rewards."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import rewards as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import Event
from runebus_domain.rewards.content import RewardsContent
from runebus_domain.rewards.periods import DAY_MS, Period, periods_of
from runebus_domain.rewards.state import Rewards


class StreakView(Struct, frozen=True):
    """`length` is the days in a row so far. `today` is today's place in `rewards`, from 0."""

    length: int
    can_claim: bool
    today: int
    rewards: tuple[Bundle, ...]


class QuestView(Struct, frozen=True):
    id: str
    name: str
    text: str
    game: str | None
    goal: int
    progress: int
    earned: bool
    reward: Bundle


class QuestsView(Struct, frozen=True):
    """`matches` are the last that added to these quests, each with the quests' ids."""

    ends_at: int
    quests: tuple[QuestView, ...]
    matches: dict[str, tuple[str, ...]]


class RewardsView(Struct, frozen=True):
    """`latest` has the newest first. `changes_at` is when the day ends, in ms since 1970."""

    streak: StreakView
    daily: QuestsView
    weekly: QuestsView
    latest: tuple[messages.RewardEarned, ...]
    min_moves: int
    changes_at: int


_MATCHES_SHOWN = 5


def view(rewards: Rewards, content: RewardsContent, at: int, hidden: Collection[str] = ()) -> RewardsView:
    day, cycle = at // DAY_MS, content.streak.rewards
    length, has_claimed = rewards.streak_length(day), rewards.has_claimed(day)
    today = (length - has_claimed) % len(cycle) if cycle else 0
    daily, weekly = (_quests(rewards, content, period, hidden) for period in periods_of(day))
    return RewardsView(
        StreakView(length, bool(cycle) and not has_claimed, today, cycle),
        daily,
        weekly,
        tuple(map(_without_operator, rewards.latest)),
        content.terms.min_moves,
        daily.ends_at,
    )


def _quests(rewards: Rewards, content: RewardsContent, period: Period, hidden: Collection[str]) -> QuestsView:
    name = str(period)
    progress, earned = rewards.progress.get(name, {}), rewards.earned.get(name, {})
    quests = tuple(
        QuestView(
            id,
            quest.name,
            quest.text,
            quest.game,
            quest.goal,
            quest.goal if id in earned else min(progress.get(id, 0), quest.goal),
            id in earned,
            earned[id].bundle if id in earned else quest.reward,
        )
        for id, quest in content.on_offer(period).items()
        if quest.game not in hidden
    )
    last = list(rewards.matches.items())[-_MATCHES_SHOWN:]
    return QuestsView(
        period.ends_at, quests, {match: tuple(each[name]) for match, each in last if name in each}
    )


def redact(event: Event) -> Event:
    """The player reads why an operator acted, but not who it was."""
    if isinstance(event, messages.RewardRevoked):
        return replace(event, by="operator")
    return _without_operator(event) if isinstance(event, messages.RewardEarned) else event


def _without_operator(earned: messages.RewardEarned) -> messages.RewardEarned:
    return replace(earned, by="operator") if earned.by else earned
