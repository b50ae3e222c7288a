"""The section of `runebus stats` that says how long players wait for a match."""

from collections.abc import Iterator

from msgspec import Struct

from runebus.extension.tables import Query, Rate, Section, Spread, rate_text

_QUEUES = f"""
SELECT game, mode, seats, currency, fee, count(*), count(match), count_if(with_bots),
       {Spread.sql("to_match")}, {Spread.sql("to_leave")}
FROM (SELECT *, if(match IS NOT NULL AND ($bots OR NOT with_bots), seconds, NULL) AS to_match,
             if(match IS NULL, seconds, NULL) AS to_leave
      FROM queue_tickets)
WHERE game = coalesce($game, game) AND mode = coalesce($mode, mode)
  AND epoch_ms(time) >= $since
GROUP BY game, mode, seats, currency, fee ORDER BY game, mode, seats, currency NULLS FIRST, fee
"""


class Queue(Struct, frozen=True):
    """`wait` is the seconds until a match, and `patience` those until a ticket ended with none.

    Each entry `fee`, in its `currency`, has a queue of its own.
    """

    game: str
    mode: str
    seats: int
    currency: str | None
    fee: int
    matched: Rate
    with_bots: int
    wait: Spread | None
    patience: Spread | None


def queue_figures(query: Query) -> list[Queue]:
    return [
        Queue(game, mode, seats, currency, fee, Rate.observed(matched, tickets), bots, *map(_spread, spreads))
        for game, mode, seats, currency, fee, tickets, matched, bots, *spreads in query(_QUEUES)
    ]


def _spread(figures: list[float]) -> Spread | None:
    return None if None in figures else Spread(*figures)


def queue_text(queues: list[Queue]) -> Iterator[str]:
    if not queues:
        yield "Nobody has queued."
    for queue in queues:
        fee = f", entry fee {queue.fee:,} {queue.currency}" if queue.fee else ""
        yield f"{queue.game}, {queue.mode}, {queue.seats} seats{fee}"
        matched = f"{rate_text(queue.matched)} of {queue.matched.of:,}"
        yield f"  Matched:            {matched}; with bots {queue.with_bots:,}"
        for label, spread in (("Seconds to a match:", queue.wait), ("Seconds to leaving:", queue.patience)):
            if spread is not None:
                yield f"  {label} {spread}"


QUEUES = Section("queues", shape=list[Queue], figures=queue_figures, text=queue_text)
