"""The tables that analysts query, as SQL over the stored rows.

docs/analysts/analytics.md explains each column.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from runebus.analytics.tables.file_names import FileSlice, TableFile
from runebus.analytics.tables.rows import ROWS, select_list, struct_type
from runebus_contracts.ids import Partition
from runebus_contracts.ledger import ESCROW, Purpose
from runebus_contracts.match import KIND, NO_CONTEST


class View(NamedTuple):
    holds: str
    query: str = ""


# A view with no query is the stored table of its name.
VIEWS = {
    "records": View("each command that reached the bus, accepted or not"),
    "events": View("each event, as a spectator could see it at the time"),
    "matches": View(
        "each match, running or finished",
        """SELECT starts.*, ends.match IS NOT NULL AS finished, ends.* EXCLUDE (match),
                  epoch(finished_at - started_at) AS seconds, match IN (FROM stored.voids) AS voided
           FROM stored.starts LEFT JOIN stored.ends USING (match)""",
    ),
    "seats": View(
        "each seat of a finished match",
        # The runes are the wallets' own entries, so that no row shows what a match only announced.
        f"""WITH paid AS (
                SELECT cause AS match, player AS actor,
                       sum(amount) FILTER (purpose = '{Purpose.PAYOUT}') AS payout,
                       sum(amount) FILTER (purpose = '{Purpose.LOOT}') AS loot,
                       -sum(amount) FILTER (purpose = '{Purpose.STAKE}') AS stake,
                       sum(amount) FILTER (purpose = '{Purpose.CORRECTION}') AS correction
                FROM stored.movements WHERE starts_with(cause, '{KIND}.') GROUP BY ALL)
            SELECT seats.* REPLACE (
                       drew AND match NOT IN (SELECT match FROM stored.ends WHERE reason = '{NO_CONTEST}')
                           AS drew,
                       coalesce(paid.payout, 0)::BIGINT AS payout, coalesce(paid.loot, 0)::BIGINT AS loot),
                   coalesce(stake, 0)::BIGINT AS stake, coalesce(correction, 0)::BIGINT AS correction
            FROM stored.seats LEFT JOIN paid USING (match, actor)""",
    ),
    "traits": View("each faction, unit, card, deck or other trait of such a seat"),
    "moves": View(
        "each move that stands in a finished match",
        "SELECT * EXCLUDE (undone) FROM stored.moves WHERE NOT undone",
    ),
    "undone_moves": View(
        "each move of a finished match that was taken back for good",
        "SELECT * EXCLUDE (undone) FROM stored.moves WHERE undone",
    ),
    "played_events": View("each event that stands in a finished match, in full"),
    "movements": View("each credit and debit of a wallet"),
    "flows": View(
        "each day and purpose for which runes entered or left the players' hands",
        f"""SELECT time::DATE AS day, purpose, sum(greatest(amount, 0))::BIGINT AS sources,
                   sum(greatest(-amount, 0))::BIGINT AS sinks
            FROM movements WHERE NOT starts_with(account, '{ESCROW}') GROUP BY ALL""",
    ),
    "supply": View(
        "each day on which runes moved",
        """SELECT day, coalesce(sources, 0)::BIGINT AS sources, coalesce(sinks, 0)::BIGINT AS sinks,
                  coalesce(sum(sources - sinks) OVER (ORDER BY day), 0)::BIGINT AS supply,
                  (sum(gain) OVER (ORDER BY day))::BIGINT AS in_wallets, supply - in_wallets AS in_escrow
           FROM (SELECT time::DATE AS day, sum(amount) AS gain FROM movements GROUP BY ALL)
           LEFT JOIN (SELECT day, sum(sources) AS sources, sum(sinks) AS sinks FROM flows GROUP BY ALL)
           USING (day)""",
    ),
    "pulls": View("each card drawn from a banner"),
    "pull_odds": View("each rarity of each delivered pull, with the odds that were in force"),
    "tickets": View("each wait for a match that has ended"),
    "activity": View(
        "each player, day and stream with an accepted command",
        """SELECT actor AS player, time::DATE AS day, kind, game, stream, count(*) AS commands
           FROM stored.records
           WHERE error IS NULL AND NOT retry AND NOT regexp_matches(actor, '^(bot|operator|service)\\.')
           GROUP BY ALL""",
    ),
}


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def rows_in(pieces: Sequence[FileSlice], path: Callable[[TableFile], str]) -> list[str]:
    """Queries for the files' rows. A file's part that an earlier file holds too is left out."""

    def scan(parts: Sequence[TableFile]) -> str:
        files = ", ".join(quoted(path(part)) for part in parts)
        return f"SELECT * FROM read_parquet([{files}], hive_partitioning = false)"

    whole = [part for part, after in pieces if after == part.after]
    return ([scan(whole)] if whole else []) + [
        f"{scan([part])} WHERE (entry_ms, entry_number) > ({after.ms}::UBIGINT, {after.sequence}::UBIGINT)"
        for part, after in pieces
        if after != part.after
    ]


def statements(
    covers: Mapping[Partition, Sequence[FileSlice]], path: Callable[[TableFile], str]
) -> Iterator[str]:
    yield "CREATE SCHEMA stored"
    for row in ROWS:
        sources = [
            f'SELECT "{row.table}" FROM ({query}) WHERE row_of = {quoted(row.table)}'
            for kind in row.kinds
            for query in rows_in([piece for log in covers if log.kind == kind for piece in covers[log]], path)
        ] or [f'SELECT NULL::{struct_type(row)} AS "{row.table}" WHERE false']
        union = " UNION ALL ".join(sources)
        yield f"CREATE VIEW stored.{row.table} AS SELECT {select_list(row)} FROM ({union})"
    for name, view in VIEWS.items():
        yield f"CREATE VIEW {name} AS {view.query or f'FROM stored.{name}'}"
