"""A wallet's entries, read from the newest back, so that a page costs the same however long the history."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus_contracts.ledger import MOVEMENTS, RUNES, CorrectionFellShort, Movement, TakenBack, currency_of

PAGE = 200


class StatementEntry(Struct, frozen=True):
    version: int
    at: int
    entry: Movement


class Shortfall(Struct, frozen=True):
    """What a void, a refund or a correction couldn't take, because the wallet no longer had it."""

    version: int
    at: int
    amount: int
    cause: str
    by: str | None = None
    reason: str | None = None


class Statement(NamedTuple):
    """Each list has the oldest first."""

    lines: list[StatementEntry]
    shortfalls: list[Shortfall]


async def latest_entries(
    store: Store, wallet: str, until: int, limit: int, currency: str = RUNES
) -> Statement:
    """The last `limit` entries up to version `until`, and the shortfalls since the first of them.

    A record's entries stay together.
    """
    lines: list[StatementEntry] = []
    shortfalls: list[Shortfall] = []
    while until > 0 and len(lines) < limit:
        after = max(until - PAGE, 0)
        for record in reversed([record async for record in store.records(wallet, after, until)]):
            entries = [each for each in events_in(record, *MOVEMENTS) if currency_of(each) == currency]
            lines += [StatementEntry(record.version, record.at, entry) for entry in reversed(entries)]
            shortfalls += _shortfalls(record, currency)
            if len(lines) >= limit:
                break
        until = after
    return Statement(lines[::-1], shortfalls[::-1])


def _shortfalls(record: Record, currency: str) -> Iterator[Shortfall]:
    for short in events_in(record, CorrectionFellShort):
        if short.currency == currency:
            yield Shortfall(record.version, record.at, short.amount, short.cause, short.by, short.reason)
    for taken in events_in(record, TakenBack):
        if amount := taken.shortfall.get(currency):
            yield Shortfall(record.version, record.at, amount, taken.cause)
