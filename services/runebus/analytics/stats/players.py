"""Active players and retention. A player is active on a day on which a command of theirs is accepted."""

from datetime import date

from runebus.analytics.stats.figures import Filters, PlayerDay, Players, Retention
from runebus.analytics.tables.engine import Connection
from runebus_domain.kernel.intervals import Rate

RETENTION_DAYS = (1, 7, 30)

# A player's first day is taken from all history, so that `since` makes nobody look new.
_VISITS = """
CREATE TEMP TABLE visits AS
SELECT player, day, min(day) OVER (PARTITION BY player) AS first_day, epoch_ms($since)::DATE AS since
FROM activity
WHERE ($game IS NULL OR game = $game)
  AND ($forks OR stream NOT IN (SELECT match FROM matches WHERE origin IS NOT NULL))
GROUP BY player, day
"""
_DAYS = """
SELECT day, count(*), count_if(day = first_day) FROM visits WHERE day >= since GROUP BY day ORDER BY day
"""
_RETURNED = """
SELECT count(*) FILTER (day = first_day + $days), count(*) FILTER (day = first_day)
FROM visits WHERE first_day >= since AND first_day + $days < $today
"""


def player_figures(connection: Connection, filters: Filters, today: date) -> Players:
    connection.execute(_VISITS, filters.named("since", "game", "forks"))
    [(active,)] = connection.execute(
        "SELECT count(DISTINCT player) FROM visits WHERE day >= since"
    ).fetchall()
    retention = []
    for days in RETENTION_DAYS:
        [counts] = connection.execute(_RETURNED, {"days": days, "today": today}).fetchall()
        retention.append(Retention(days, Rate.observed(*counts)))
    return Players(active, [PlayerDay(*row) for row in connection.execute(_DAYS).fetchall()], retention)
