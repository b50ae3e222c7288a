"""Waits for what follows from a payment's record, so that a command can tell the whole result."""

from collections.abc import AsyncIterator, Awaitable, Callable

from runebus.extension import Record, Store, events_in
from runebus_contracts import gacha, inventory, ledger
from runebus_contracts import payments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.players import stream_of
from runebus_domain.payments.amounts import minus, plus
from runebus_domain.payments.reactions import SHORTFALLS, shortfall_in

# Nothing that the command waits for lies further back in a player's stream.
RECENT_RECORDS = 200


def follow_up(store: Store, record: Record, *, has_packs: bool) -> Callable[[], Awaitable[bool | None]]:
    """For `wait_for`: True once the player's streams have all that the record leads to."""

    async def look() -> bool | None:
        shortfall = Bundle()
        for stream, count in _expected(record, has_packs).items():
            found = [each async for each in _consequences(store, stream, record)]
            if len(found) < count:
                return None
            for event in (event for each in found for event in events_in(each, *SHORTFALLS.values())):
                shortfall = plus(shortfall, shortfall_in(event))
        noted = Bundle()
        async for each in _consequences(store, record.stream, record):
            for recorded in events_in(each, messages.ShortfallRecorded):
                noted = plus(noted, recorded.shortfall)
        return None if minus(shortfall, noted) else True

    return look


def _expected(record: Record, has_packs: bool) -> dict[str, int]:
    """How many records each of the player's streams gets."""
    counts = {
        stream_of(each.player, messages.PAYER): 1 for each in events_in(record, messages.PaymentReported)
    }
    changes: list[messages.PaymentDelivered | messages.PaymentTakenBack] = [
        *events_in(record, messages.PaymentDelivered),
        *events_in(record, messages.PaymentTakenBack),
    ]
    for change in changes:
        currencies = len(change.bundle.currencies)
        is_given = isinstance(change, messages.PaymentDelivered)
        counts[stream_of(change.player, inventory.KIND)] = 1
        counts[stream_of(change.player, ledger.KIND)] = currencies if is_given else min(currencies, 1)
        counts[stream_of(change.player, gacha.KIND)] = len(change.bundle.packs) * has_packs
    return {stream: count for stream, count in counts.items() if count}


async def _consequences(store: Store, stream: str, cause: Record) -> AsyncIterator[Record]:
    async for record in store.records(stream, max(await store.version(stream) - RECENT_RECORDS, 0)):
        if record.correlation == cause.correlation:
            yield record
