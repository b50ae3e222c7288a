"""Active players and retention. A player is active on a day on which a command of theirs is accepted."""

from datetime import date

from runebus.analytics.stats.figures import Cohort, Filters, PlayerDay, Players, Retention
from runebus.analytics.tables.engine import Connection
from runebus_domain.kernel.intervals import Rate

RETENTION_DAYS = (1, 7, 30)
COHORT_DAYS = (1, 3, 7, 14, 30)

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
_COHORTS = """
SELECT first_day, histogram(day - first_day) FROM visits WHERE first_day >= since GROUP BY ALL ORDER BY ALL
"""


def player_figures(connection: Connection, filters: Filters, today: date) -> Players:
    connection.execute(_VISITS, filters.named("since", "game", "forks"))
    [(active,)] = connection.execute(
        "SELECT count(DISTINCT player) FROM visits WHERE day >= since"
    ).fetchall()
    cohorts = [_cohort(day, back, today) for day, back in connection.execute(_COHORTS).fetchall()]
    days = [PlayerDay(*row) for row in connection.execute(_DAYS).fetchall()]
    return Players(active, days, [_overall(cohorts, each) for each in RETENTION_DAYS], cohorts)


def _cohort(day: date, back: dict[int, int], today: date) -> Cohort:
    """`back` has how many were active, by the days since their first."""
    over = [each for each in COHORT_DAYS if each < (today - day).days]
    return Cohort(day, back[0], [Retention(each, Rate.observed(back.get(each, 0), back[0])) for each in over])


def _overall(cohorts: list[Cohort], day: int) -> Retention:
    rates = [each.returned for cohort in cohorts for each in cohort.retention if each.day == day]
    return Retention(day, Rate.observed(sum(rate.count for rate in rates), sum(rate.of for rate in rates)))
