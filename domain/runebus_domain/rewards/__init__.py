"""The rules of rewards: the daily streak, quests, achievements' rewards and operators' gifts."""

from runebus_domain.rewards.check import RewardsGiven
from runebus_domain.rewards.content import CONTENT, NAME, RewardsContent, current_content
from runebus_domain.rewards.decider import REWARDS
from runebus_domain.rewards.gifts import GIFT
from runebus_domain.rewards.state import Rewards
from runebus_domain.rewards.viewer import RewardsView, redact, view

__all__ = [
    "CONTENT",
    "GIFT",
    "NAME",
    "REWARDS",
    "Rewards",
    "RewardsContent",
    "RewardsGiven",
    "RewardsView",
    "current_content",
    "redact",
    "view",
]
