"""What analysts get of rewards."""

from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Columns, Json, Shown, StoredTable, Time, View
from runebus_contracts.ledger import RUNES
from runebus_contracts.players import owner_of
from runebus_contracts.rewards import KIND, MatchCounted, MatchDiscounted, RewardEarned, RewardRevoked
from runebus_domain.rewards.periods import DAY_MS, period_named

_FIELDS = "at bundle by cause counts day goal id length match name period progress reason source"
REWARDS_SHOWN = Shown(_FIELDS.split())
GIFT_SHOWN = Shown(["bundle", "by", "reason"])


class RewardRow(Struct, frozen=True):
    player: str
    time: Time
    source: str
    id: str
    name: str
    period: str | None
    starts: Time | None
    bundle: Json
    runes: int
    cause: str
    match: str | None
    operator: str | None


class RevocationRow(Struct, frozen=True):
    player: str
    cause: str


class QuestStepRow(Struct, frozen=True):
    player: str
    version: int
    period: str
    starts: Time
    quest: str
    progress: int


def _period(name: str) -> tuple[str, Time]:
    period = period_named(name)
    return period.every, Time(period.first_day * DAY_MS)


async def reward_rows(record: Record, store: Store) -> AsyncIterator[RewardRow]:
    for each in events_in(record, RewardEarned):
        period, starts = _period(each.period) if each.period else (None, None)
        yield RewardRow(
            player=owner_of(record.stream),
            time=Time(record.at),
            source=each.source,
            id=each.id,
            name=each.name,
            period=period,
            starts=starts,
            bundle=Json(msgspec.json.encode(each.bundle).decode()),
            runes=each.bundle.currencies.get(RUNES, 0),
            cause=each.cause,
            match=each.match,
            operator=each.by,
        )


async def revocation_rows(record: Record, store: Store) -> AsyncIterator[RevocationRow]:
    for each in events_in(record, RewardRevoked):
        yield RevocationRow(owner_of(record.stream), each.cause)


async def quest_step_rows(record: Record, store: Store) -> AsyncIterator[QuestStepRow]:
    for each in events_in(record, MatchCounted, MatchDiscounted):
        assert isinstance(each, MatchCounted | MatchDiscounted)
        for period, figures in each.progress.items():
            for quest, progress in figures.items():
                yield QuestStepRow(owner_of(record.stream), record.version, *_period(period), quest, progress)


TABLES: list[StoredTable | View | Columns] = [
    StoredTable(
        "rewards_earned",
        "each reward that was earned",
        row=RewardRow,
        kind=KIND,
        rows=reward_rows,
        events=[RewardEarned],
        listed=False,
    ),
    StoredTable(
        "rewards_revoked",
        "each reward that a void took back",
        row=RevocationRow,
        kind=KIND,
        rows=revocation_rows,
        events=[RewardRevoked],
        listed=False,
    ),
    StoredTable(
        "quest_steps",
        "each change to a quest's progress",
        row=QuestStepRow,
        kind=KIND,
        rows=quest_step_rows,
        events=[MatchCounted, MatchDiscounted],
        listed=False,
    ),
    View(
        "rewards",
        "each reward of a streak, a quest or an achievement, and each player's share of a gift",
        """SELECT earned.*, taken.cause IS NOT NULL AS revoked
           FROM stored.rewards_earned AS earned
           LEFT JOIN stored.rewards_revoked AS taken USING (player, cause)""",
    ),
    View(
        "quests",
        "each player's progress in a quest, for each day or week in which they made some",
        """SELECT player, period, starts::DATE AS day, quest, progress, paid.cause IS NOT NULL AS earned
           FROM (SELECT player, period, starts, quest, arg_max(progress, version) AS progress
                 FROM stored.quest_steps GROUP BY ALL)
           LEFT JOIN (SELECT player, period, starts, id AS quest, cause
                      FROM rewards WHERE NOT revoked) AS paid
           USING (player, period, starts, quest)""",
    ),
]
