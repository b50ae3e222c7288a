"""The section of `runebus stats` that says which rewards players earn."""

from collections.abc import Iterator

from msgspec import Struct

from runebus.extension.tables import Query, Section, TextTable
from runebus_domain.kernel import Text

# Each gift and each day of a streak has an id of its own, so those are counted together.
_REWARDS = """
SELECT source, arg_max(name, time) FILTER (source IN ('quest', 'achievement')) AS title,
       count_if(NOT revoked) AS earned, count(DISTINCT player) FILTER (NOT revoked),
       coalesce(sum(runes) FILTER (NOT revoked), 0), count_if(revoked)
FROM rewards WHERE epoch_ms(time) >= $since
GROUP BY source, if(source IN ('quest', 'achievement'), id, NULL) ORDER BY source, earned DESC, title
"""


class RewardTotal(Struct, frozen=True):
    """One quest or achievement, or with no `name` all streaks or all gifts.

    Those that a void has `revoked` are left out of the other figures.
    """

    source: str
    name: str | None
    earned: int
    players: int
    runes: int
    revoked: int


def reward_figures(query: Query) -> list[RewardTotal]:
    return [RewardTotal(*row) for row in query(_REWARDS)]


def reward_text(rewards: list[RewardTotal]) -> Iterator[Text | TextTable]:
    if not rewards:
        yield "No reward was earned."
        return
    rows = [
        (each.source, each.name or "all", each.earned, each.players, each.runes, each.revoked)
        for each in rewards
    ]
    yield TextTable(("Source", "Reward", "Earned", "Players", "Runes", "Taken back"), rows)


EARNED = Section("rewards", shape=list[RewardTotal], figures=reward_figures, text=reward_text)
