"""What analysts get of leaderboards."""

from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Columns, Json, Shown, StoredTable, Time, View
from runebus_contracts import leaderboards as messages
from runebus_contracts.leaderboards import KIND
from runebus_contracts.ledger import RUNES

SHOWN = Shown(["barred", "ends", "player", "players", "prizes", "scores", "source", "terms", "winners"])

_WITH_TERMS = (messages.PeriodOpened, messages.PeriodChanged, messages.PeriodClosed)


class TermsRow(Struct, frozen=True):
    period: str
    version: int
    board: str
    number: int
    starts: Time
    ends: Time | None
    scoring: str
    lowest_first: bool
    closed: Time | None


class ScoreRow(Struct, frozen=True):
    """One with no player removes those of its cause."""

    period: str
    version: int
    time: Time
    cause: str
    player: str | None
    score: int | None


class BarringRow(Struct, frozen=True):
    version: int
    time: Time
    player: str
    barred: bool


class PrizeRow(Struct, frozen=True):
    period: str
    time: Time
    player: str
    rank: int
    score: int
    bundle: Json
    runes: int


async def terms_rows(record: Record, store: Store) -> AsyncIterator[TermsRow]:
    for each in events_in(record, *_WITH_TERMS):
        assert isinstance(each, _WITH_TERMS)
        terms = each.terms
        yield TermsRow(
            period=record.stream,
            version=record.version,
            board=terms.board,
            number=terms.number,
            starts=Time(terms.starts),
            ends=None if terms.ends is None else Time(terms.ends),
            scoring=terms.score,
            lowest_first=terms.order == "lowest",
            closed=Time(record.at) if isinstance(each, messages.PeriodClosed) else None,
        )


async def score_rows(record: Record, store: Store) -> AsyncIterator[ScoreRow]:
    for added in events_in(record, messages.ScoresAdded):
        for player, score in added.scores.items():
            yield ScoreRow(record.stream, record.version, Time(added.at), added.cause, player, score)
    for removed in events_in(record, messages.ScoresRemoved):
        yield ScoreRow(record.stream, record.version, Time(record.at), removed.cause, None, None)


async def barring_rows(record: Record, store: Store) -> AsyncIterator[BarringRow]:
    for each in events_in(record, messages.BarredSet):
        yield BarringRow(record.version, Time(record.at), each.player, each.barred)


async def prize_rows(record: Record, store: Store) -> AsyncIterator[PrizeRow]:
    for awarded in events_in(record, messages.PlacesAwarded):
        for each in awarded.prizes:
            bundle, runes = (
                Json(msgspec.json.encode(each.bundle).decode()),
                each.bundle.currencies.get(RUNES, 0),
            )
            yield PrizeRow(record.stream, Time(record.at), each.player, each.rank, each.score, bundle, runes)


TABLES: list[StoredTable | View | Columns] = [
    StoredTable(
        "board_terms",
        "each change to a period's terms",
        row=TermsRow,
        kind=KIND,
        rows=terms_rows,
        events=_WITH_TERMS,
        listed=False,
    ),
    StoredTable(
        "board_entries",
        "each score that was added, and each removal",
        row=ScoreRow,
        kind=KIND,
        rows=score_rows,
        events=[messages.ScoresAdded, messages.ScoresRemoved],
        listed=False,
    ),
    StoredTable(
        "board_barrings",
        "each suspension, erasure and reinstatement",
        row=BarringRow,
        kind=KIND,
        rows=barring_rows,
        events=[messages.BarredSet],
        listed=False,
    ),
    StoredTable(
        "board_prizes",
        "each prize of a season or another leaderboard's period",
        row=PrizeRow,
        kind=KIND,
        rows=prize_rows,
        events=[messages.PlacesAwarded],
    ),
    View(
        "board_periods",
        "each season, and each period of another leaderboard, that has had a score",
        """SELECT * EXCLUDE (version) FROM stored.board_terms
           QUALIFY row_number() OVER (PARTITION BY period ORDER BY version DESC) = 1""",
    ),
    View(
        "board_ranks",
        "each player's score and rank in each of those periods",
        """WITH totals AS (
               SELECT period, board, number, lowest_first, closed, player, count(*) AS entries,
                      CASE WHEN scoring = 'sum' THEN sum(score)
                           WHEN scoring = 'latest' THEN last(score ORDER BY time, version)
                           WHEN lowest_first THEN min(score) ELSE max(score) END::BIGINT AS score
               FROM (SELECT * FROM stored.board_entries
                     QUALIFY bool_and(player IS NOT NULL) OVER (PARTITION BY period, cause))
               JOIN board_periods USING (period)
               GROUP BY period, board, number, scoring, lowest_first, closed, player)
           SELECT period, board, number, player, score, entries, closed IS NOT NULL AS final,
                  rank() OVER (PARTITION BY period ORDER BY if(lowest_first, score, -score)) AS rank
           FROM totals
           WHERE NOT coalesce((SELECT arg_max(barred, version) FROM stored.board_barrings AS barrings
                               WHERE barrings.player = totals.player
                                 AND (closed IS NULL OR barrings.time < closed)), false)""",
    ),
]
