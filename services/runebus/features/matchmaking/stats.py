"""The section of `runebus stats` that says how long players wait for a match."""

from collections.abc import Iterator

from msgspec import Struct

from runebus.extension.tables import Query, Rate, Section, Spread, rate_text

_QUEUES = f"""
SELECT game, mode, seats, count(*), count(match), count_if(with_bots), {Spread.sql("to_match")},
       {Spread.sql("to_leave")}
FROM (SELECT *, if(match IS NOT NULL AND ($bots OR NOT with_bots), seconds, NULL) AS to_match,
             if(match IS NULL, seconds, NULL) AS to_leave
      FROM tickets)
WHERE mode IN ('casual', 'ladder') AND game = coalesce($game, game) AND mode = coalesce($mode, mode)
  AND epoch_ms(time) >= $since
GROUP BY game, mode, seats ORDER BY game, mode, seats
"""


class Queue(Struct, frozen=True):
    """`wait` is the seconds until a match, and `patience` those until a ticket ended with none."""

    game: str
    mode: str
    seats: int
    matched: Rate
    with_bots: int
    wait: Spread | None
    patience: Spread | None


def queue_figures(query: Query) -> list[Queue]:
    return [
        Queue(game, mode, seats, Rate.observed(matched, tickets), with_bots, _spread(wait), _spread(patience))
        for game, mode, seats, tickets, matched, with_bots, wait, patience in query(_QUEUES)
    ]


def _spread(figures: list[float]) -> Spread | None:
    return None if None in figures else Spread(*figures)


def queue_text(queues: list[Queue]) -> Iterator[str]:
    if not queues:
        yield "Nobody has queued."
    for queue in queues:
        yield f"{queue.game}, {queue.mode}, {queue.seats} seats"
        matched = f"{rate_text(queue.matched)} of {queue.matched.of:,}"
        yield f"  Matched:            {matched}; with bots {queue.with_bots:,}"
        for label, spread in (("Seconds to a match:", queue.wait), ("Seconds to leaving:", queue.patience)):
            if spread is not None:
                yield f"  {label} {spread}"


QUEUES = Section("queues", shape=list[Queue], figures=queue_figures, text=queue_text)
