"""How far visitors come on the way to their first finished match."""

from runebus.analytics.stats.figures import Filters, Funnel, FunnelDay, FunnelStep
from runebus.analytics.tables.engine import Connection
from runebus.host.core_views import first_visits
from runebus_domain.kernel.intervals import Rate

# The filters choose the matches that count. They never change when a player came or first acted.
_VISITORS = f"""
CREATE TEMP TABLE visitors AS
SELECT first_visit AS visited, first_action AS acted, first_match AS started, first_finish AS finished
FROM ({first_visits("game = coalesce($game, game) AND mode = coalesce($mode, mode)")})
WHERE first_visit::DATE >= epoch_ms($since)::DATE
"""
_STEP = "SELECT count({0}), count(*), median(epoch({0} - visited)) FROM visitors"
_DAYS = """
SELECT visited::DATE, count(*), count(acted), count(started), count(finished)
FROM visitors GROUP BY ALL ORDER BY ALL
"""


def funnel_figures(connection: Connection, filters: Filters) -> Funnel:
    connection.execute(_VISITORS, filters.named("game", "mode", "since"))
    steps: list[FunnelStep] = []
    for step in ("visited", "acted", "started", "finished"):
        [(reached, visitors, seconds)] = connection.execute(_STEP.format(step)).fetchall()
        kept = Rate.observed(reached, steps[-1].reached.count if steps else visitors)
        steps.append(FunnelStep(step, Rate.observed(reached, visitors), kept, seconds))
    return Funnel(steps, [FunnelDay(*row) for row in connection.execute(_DAYS).fetchall()])
