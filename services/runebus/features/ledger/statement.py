"""A wallet's entries, read from the newest back, so that a page costs the same however long the history."""

from msgspec import Struct

from runebus.extension import Store, events_in
from runebus_contracts.ledger import MOVEMENTS, RUNES, Movement, currency_of

PAGE = 200


class StatementEntry(Struct, frozen=True):
    version: int
    at: int
    entry: Movement


async def latest_lines(
    store: Store, wallet: str, until: int, limit: int, currency: str = RUNES
) -> list[StatementEntry]:
    """The last `limit` entries up to version `until`, oldest first. A record's entries stay together."""
    lines: list[StatementEntry] = []
    while until > 0:
        after = max(until - PAGE, 0)
        for record in reversed([record async for record in store.records(wallet, after, until)]):
            entries = [each for each in events_in(record, *MOVEMENTS) if currency_of(each) == currency]
            lines += [StatementEntry(record.version, record.at, entry) for entry in reversed(entries)]
            if len(lines) >= limit:
                return lines[::-1]
        until = after
    return lines[::-1]
