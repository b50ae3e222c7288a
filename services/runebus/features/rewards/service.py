from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from runebus.extension import (
    GAMES,
    OWNER,
    Aggregate,
    Reactor,
    RunebusError,
    SeenBy,
    Service,
    ViewContext,
    Watch,
    is_in_use,
)
from runebus.features.rewards import gifts, quests, stats, tables
from runebus_contracts import inventory, matchmaking, matchmaking_pairing, rewards
from runebus_contracts.matchmaking_tickets import SERVICE as MATCHMAKING
from runebus_domain.rewards import (
    GIFT,
    NAME,
    REWARDS,
    Rewards,
    RewardsGiven,
    RewardsView,
    current_content,
    reactions,
    redact,
    view,
)
from runebus_domain.rewards.content import checked_content, reward_fault


def _view(state: Rewards, context: ViewContext) -> RewardsView:
    return view(state, current_content(context.sources), context.now, context.hidden)


def _check_content(content: Mapping[str, Any]) -> None:
    if fault := reward_fault(content):
        raise RunebusError(f"{NAME}: {fault}")


def _adapted(names: Collection[str]) -> Service:
    return replace(SERVICE, checks=[partial(RewardsGiven, has_matches=MATCHMAKING in names)])


SERVICE: Service = Service(
    NAME,
    requires=[inventory.SERVICE],
    moves_money=partial(is_in_use, NAME),
    aggregates=[
        Aggregate(REWARDS, players=SeenBy(OWNER, _view, redact), analysts=tables.REWARDS_SHOWN),
        Aggregate(GIFT, analysts=tables.GIFT_SHOWN),
    ],
    reactors=[
        Reactor(rewards.KIND, reactions.from_rewards, events=[rewards.RewardEarned, rewards.RewardRevoked]),
        Reactor(
            matchmaking.KIND, reactions.from_profile, events=[matchmaking.AchievementEarned], optional=True
        ),
    ],
    watches=[Watch(matchmaking_pairing.KIND, quests.Quests, events=quests.EVENTS, optional=True)],
    content={NAME: checked_content(GAMES)},
    check_content=_check_content,
    actions=[gifts.GIVE_GIFT],
    checks=[RewardsGiven],
    tables=tables.TABLES,
    stats=[stats.EARNED],
    scenes=f"{__package__}.scenes:SCENES",
    web=Path(__file__).parent / "web",
    has_pages=lambda offered, services: is_in_use(NAME, offered),
    commands=f"{__package__}.commands.rewards:rewards",
    adapt=_adapted,
)
