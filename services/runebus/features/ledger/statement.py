"""A wallet's entries, read from the newest back, so that a page costs the same however long the history."""

from msgspec import Struct
from redis.asyncio import Redis

from runebus.bus.streams.reading import fold_record, read_entries, read_record
from runebus_contracts.ledger import Movement
from runebus_domain.ledger import WALLET

PAGE = 200


class StatementEntry(Struct, frozen=True):
    version: int
    at: int
    entry: Movement


async def latest_lines(redis: Redis, wallet: str, until: int, limit: int) -> list[StatementEntry]:
    """The last `limit` entries up to version `until`, oldest first. A record's entries stay together."""
    lines: list[StatementEntry] = []
    while until > 0:
        after = max(until - PAGE, 0)
        entries = [entry async for entry in read_entries(redis, wallet, after, until)]
        for version, stored in reversed(list(enumerate(entries, after + 1))):
            # A wallet's events can be read without its state.
            change = fold_record(WALLET, WALLET.initial, read_record(wallet, version, stored)).change
            lines += [
                StatementEntry(version, change.at, e)
                for e in reversed(change.events)
                if isinstance(e, Movement)
            ]
            if len(lines) >= limit:
                return lines[::-1]
        until = after
    return lines[::-1]
