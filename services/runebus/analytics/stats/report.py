from datetime import UTC, date, datetime

from runebus.analytics.stats.economy import pull_figures, rune_figures
from runebus.analytics.stats.figures import Filters, Stats
from runebus.analytics.stats.matches import match_figures
from runebus.analytics.stats.players import player_figures
from runebus.analytics.stats.queues import queue_figures
from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.engine import DEFAULT_LIMITS, Connection, Limits, with_tables
from runebus.errors import RunebusError
from runebus_domain.kernel.intervals import CONFIDENCE

MAX_TOP = 10_000
# The last ms of the year 9999.
MAX_SINCE = 253_402_300_799_999
EVERYTHING = Filters()


async def read_stats(
    tables: Tables,
    filters: Filters = EVERYTHING,
    limits: Limits = DEFAULT_LIMITS,
    today: date | None = None,
) -> Stats:
    """All the figures, from one state of the tables. It needs no Redis, and never blocks the loop."""
    if not 1 <= filters.top <= MAX_TOP:
        raise RunebusError(f"top must be from 1 to {MAX_TOP:,}, not {filters.top}")
    if not 0 <= filters.since <= MAX_SINCE:
        raise RunebusError("since must lie between the years 1970 and 9999")

    def work(connection: Connection) -> Stats:
        [(as_of,)] = connection.execute("SELECT epoch_ms(max(time)) FROM records").fetchall()
        games, left_out = match_figures(connection, filters)
        return Stats(
            filters=filters,
            confidence=CONFIDENCE,
            as_of=as_of,
            games=games,
            left_out=left_out,
            queues=queue_figures(connection, filters),
            runes=rune_figures(connection, filters),
            pulls=pull_figures(connection, filters),
            players=player_figures(connection, filters, today or datetime.now(UTC).date()),
            behind=list(tables.behind),
        )

    return await with_tables(tables, work, limits)
