"""The content `rewards`: the streak's rewards and the quests, and the checks of both."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from runebus_contracts import bundles
from runebus_contracts.bundles import Bundle
from runebus_contracts.ids import Token
from runebus_contracts.rewards import SERVICE
from runebus_domain.kernel import AnyGame, ContentError, ContentFolder, Goal, Sources, goal_fault
from runebus_domain.rewards.periods import Every, Period

NAME = SERVICE
MAX_QUESTS = 100
MAX_STREAK_DAYS = 31

_NO_REWARD = "expected at least one of currencies, items and packs"


class Quest(Goal, frozen=True, kw_only=True):
    """The quests of one `pool` take turns. One with no pool is always on offer."""

    reward: Bundle
    pool: Token | None = None


class Streak(Struct, frozen=True, forbid_unknown_fields=True):
    rewards: Annotated[tuple[Bundle, ...], Meta(max_length=MAX_STREAK_DAYS)]


class RewardsTerms(Struct, frozen=True, forbid_unknown_fields=True):
    min_moves: Annotated[int, Meta(ge=1, le=1_000)] = 5


class RewardsContent(Struct, frozen=True, forbid_unknown_fields=True):
    terms: RewardsTerms = RewardsTerms()
    streak: Streak = Streak(())
    daily: Annotated[dict[Token, Quest], Meta(max_length=MAX_QUESTS)] = {}
    weekly: Annotated[dict[Token, Quest], Meta(max_length=MAX_QUESTS)] = {}

    def quests(self, every: Every) -> dict[str, Quest]:
        return self.daily if every == "daily" else self.weekly

    def on_offer(self, period: Period) -> dict[str, Quest]:
        quests = self.quests(period.every)
        pools: defaultdict[str | None, list[str]] = defaultdict(list)
        for id, quest in quests.items():
            pools[quest.pool].append(id)
        in_turn = {ids[period.number % len(ids)] for ids in pools.values()}
        return {id: quest for id, quest in quests.items() if quest.pool is None or id in in_turn}


CONTENT = ContentFolder(RewardsContent, Path(__file__).parent / "content")


def current_content(sources: Sources) -> RewardsContent:
    return sources.content(sources.current_content(NAME), RewardsContent)


def checked_content(games: Mapping[str, AnyGame]) -> ContentFolder[RewardsContent]:
    """As it is read to be checked or published: every quest can be done, and everything pays."""

    def assemble(files: Mapping[str, Any]) -> RewardsContent:
        content = CONTENT.build(files)
        faults = [(part, f"{key}: {_NO_REWARD}") for part, key, bundle in _rewards(content) if not bundle]
        faults += [
            (part, f"{id}.{fault}")
            for part, id, quest in _quests(content)
            if (fault := goal_fault(quest, games))
        ]
        for part, fault in faults:
            raise ContentError(next(file for file in files if file.startswith(f"{part}.")), fault)
        return content

    return replace(CONTENT, assemble=assemble)


def reward_fault(content: Mapping[str, Any]) -> str | None:
    """A reward that names a currency, an item or a banner that the other content doesn't have."""
    for part, key, bundle in _rewards(content[NAME]):
        if fault := bundles.fault(bundle, content, f"{part}.toml", key):
            return fault
    return None


def _quests(content: RewardsContent) -> Iterator[tuple[str, str, Quest]]:
    for part, quests in (("daily", content.daily), ("weekly", content.weekly)):
        yield from ((part, id, quest) for id, quest in quests.items())


def _rewards(content: RewardsContent) -> Iterator[tuple[str, str, Bundle]]:
    """Each with its file's stem and its key."""
    yield from (("streak", f"rewards[{day}]", bundle) for day, bundle in enumerate(content.streak.rewards))
    yield from ((part, f"{id}.reward", quest.reward) for part, id, quest in _quests(content))
