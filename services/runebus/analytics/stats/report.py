import re
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import msgspec

from runebus.analytics.catalog import Catalog
from runebus.analytics.stats.figures import CoreStats, Filters
from runebus.analytics.stats.matches import match_figures
from runebus.analytics.stats.players import player_figures
from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.engine import DEFAULT_LIMITS, Connection, Limits, with_tables
from runebus.errors import RunebusError
from runebus_domain.kernel.intervals import CONFIDENCE

MAX_TOP = 10_000
# The last ms of the year 9999.
MAX_SINCE = 253_402_300_799_999
EVERYTHING = Filters()

_FILTER = re.compile(rf"\$({'|'.join(Filters.__struct_fields__)})\b")


@lru_cache(8)
def stats_type(catalog: Catalog) -> type[CoreStats]:
    """The core's figures, and a field for each service's section."""
    fields = [(section.name, section.shape) for section in catalog.sections]
    namespace = {"__doc__": CoreStats.__doc__}
    made: Any = msgspec.defstruct(
        "Stats", fields, bases=(CoreStats,), module=__name__, namespace=namespace, frozen=True
    )
    return made  # type: ignore[no-any-return]


async def read_stats(
    tables: Tables,
    filters: Filters = EVERYTHING,
    limits: Limits = DEFAULT_LIMITS,
    today: date | None = None,
) -> CoreStats:
    """All the figures, from one state of the tables. It needs no Redis, and never blocks the loop."""
    if not 1 <= filters.top <= MAX_TOP:
        raise RunebusError(f"top must be from 1 to {MAX_TOP:,}, not {filters.top}")
    if not 0 <= filters.since <= MAX_SINCE:
        raise RunebusError("since must lie between the years 1970 and 9999")

    def work(connection: Connection) -> CoreStats:
        def query(sql: str) -> list[tuple[Any, ...]]:
            # DuckDB refuses a parameter that the query doesn't use.
            return connection.execute(sql, filters.named(*_FILTER.findall(sql))).fetchall()

        [(as_of,)] = connection.execute("SELECT epoch_ms(max(time)) FROM records").fetchall()
        games, left_out = match_figures(connection, filters)
        return stats_type(tables.catalog)(
            filters=filters,
            confidence=CONFIDENCE,
            as_of=as_of,
            games=games,
            left_out=left_out,
            players=player_figures(connection, filters, today or datetime.now(UTC).date()),
            behind=list(tables.behind),
            **{section.name: section.figures(query) for section in tables.catalog.sections},
        )

    return await with_tables(tables, work, limits)
