"""How long players wait for a match."""

from runebus.analytics.stats.figures import Filters, Queue, Spread
from runebus.analytics.stats.matches import spread_of
from runebus.analytics.tables.engine import Connection
from runebus_domain.kernel.intervals import Rate

_QUEUES = f"""
SELECT game, mode, seats, count(*), count(match), count_if(with_bots), {spread_of("to_match")},
       {spread_of("to_leave")}
FROM (SELECT *, if(match IS NOT NULL AND ($bots OR NOT with_bots), seconds, NULL) AS to_match,
             if(match IS NULL, seconds, NULL) AS to_leave
      FROM tickets)
WHERE mode IN ('casual', 'ladder') AND game = coalesce($game, game) AND mode = coalesce($mode, mode)
  AND epoch_ms(time) >= $since
GROUP BY game, mode, seats ORDER BY game, mode, seats
"""


def queue_figures(connection: Connection, filters: Filters) -> list[Queue]:
    rows = connection.execute(_QUEUES, filters.named("game", "mode", "since", "bots")).fetchall()
    return [
        Queue(game, mode, seats, Rate.observed(matched, tickets), with_bots, _spread(wait), _spread(patience))
        for game, mode, seats, tickets, matched, with_bots, wait, patience in rows
    ]


def _spread(figures: list[float]) -> Spread | None:
    return None if None in figures else Spread(*figures)
