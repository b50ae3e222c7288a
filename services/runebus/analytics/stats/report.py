import re
from collections.abc import Collection
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from runebus.analytics.catalog import Catalog
from runebus.analytics.stats.figures import CoreStats, Filters
from runebus.analytics.stats.funnel import funnel_figures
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
_AS_OF = (
    "SELECT epoch_ms(max(time)) FROM (SELECT time FROM records UNION ALL SELECT time FROM stored.arrivals)"
)
_MODES = "SELECT game, list_sort(list(DISTINCT mode)) FROM stored.starts GROUP BY game ORDER BY game"


def _as_spelled(typed: str | None, known: Collection[str]) -> str | None:
    """The known word that was meant, whatever its case and the spaces around it. A blank is no filter."""
    if typed is None or typed in known:
        return typed
    plain = typed.strip().lower()
    # A mode may have tickets before it has a match.
    return next((each for each in known if each.lower() == plain), plain or None)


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
        modes: dict[str, list[str]] = dict(connection.execute(_MODES).fetchall())
        mode = _as_spelled(filters.mode, [mode for each in modes.values() for mode in each])
        meant = replace(filters, game=_as_spelled(filters.game, modes), mode=mode)

        def query(sql: str) -> list[tuple[Any, ...]]:
            # DuckDB refuses a parameter that the query doesn't use.
            return connection.execute(sql, meant.named(*_FILTER.findall(sql))).fetchall()

        [(as_of,)] = connection.execute(_AS_OF).fetchall()
        games, left_out = match_figures(connection, meant)
        return stats_type(tables.catalog)(
            filters=meant,
            confidence=CONFIDENCE,
            as_of=as_of,
            games=games,
            left_out=left_out,
            players=player_figures(connection, meant, today or datetime.now(UTC).date()),
            funnel=funnel_figures(connection, meant),
            modes=modes,
            behind=list(tables.behind),
            **{section.name: section.figures(query) for section in tables.catalog.sections},
        )

    return await with_tables(tables, work, limits)
