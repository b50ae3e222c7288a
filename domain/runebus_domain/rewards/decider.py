"""A player's rewards. Each ends in one `reward_earned`, which the inventory then gives."""

from runebus_contracts import rewards as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command, Event
from runebus_contracts.rewards import SERVICE, RewardEarned, RewardsCode
from runebus_domain.kernel import Context, OwnedDecider
from runebus_domain.rewards import quests
from runebus_domain.rewards.content import current_content
from runebus_domain.rewards.gifts import cause_of
from runebus_domain.rewards.periods import DAY_MS
from runebus_domain.rewards.state import Rewards, evolve


def decide(rewards: Rewards, command: Command, context: Context) -> list[Event] | Refusal:
    match command:
        case messages.CountMatch():
            return quests.count(rewards, command, context)
        case messages.DiscountMatch():
            return quests.discount(rewards, command, context)
        case messages.RewardAchievement(id, name, match, bundle):
            cause = f"{SERVICE}:achievement:{id}"
            return [RewardEarned("achievement", id, name, bundle, cause, context.at, match=match)]
        case messages.ReceiveGift(id, bundle, by, reason):
            return [RewardEarned("gift", id, reason, bundle, cause_of(id), context.at, by=by)]
    return _claim(rewards, context)


def _claim(rewards: Rewards, context: Context) -> list[Event] | Refusal:
    day, cycle = context.at // DAY_MS, current_content(context.sources).streak.rewards
    if not cycle:
        return Refusal(RewardsCode.NO_STREAK, "this server has no daily reward")
    if rewards.has_claimed(day):
        return Refusal(
            RewardsCode.ALREADY_CLAIMED, "today's reward is claimed; the next day starts at 00:00 UTC"
        )
    before = rewards.streak_length(day)
    length, bundle = before + 1, cycle[before % len(cycle)]
    return [
        messages.StreakClaimed(day, length),
        RewardEarned("streak", str(length), f"Day {length:,}", bundle, f"{SERVICE}:streak:{day}", context.at),
    ]


REWARDS = OwnedDecider(
    kind=messages.KIND,
    initial=Rewards(),
    commands=messages.COMMANDS,
    events=messages.EVENTS,
    decide=decide,
    evolve=evolve,
    may_rest=lambda rewards: True,
)
