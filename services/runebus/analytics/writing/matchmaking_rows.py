"""The rows of profiles and pairings."""

from collections.abc import AsyncIterator, Sequence

from runebus.analytics.tables.rows import Row, TicketRow, Time, VoidRow
from runebus.analytics.writing.events import numbered
from runebus_contracts.matchmaking import TicketClosed, TicketMatched
from runebus_contracts.matchmaking_pairing import MatchVoided, match_of
from runebus_contracts.matchmaking_tickets import MatchTerms
from runebus_contracts.players import owner_of
from runebus_contracts.record import StoredRecord

MATCHED = "matched"


async def profile_rows(record: StoredRecord, types: Sequence[str]) -> AsyncIterator[Row]:
    for _, event in numbered(record, TicketMatched, TicketClosed):
        if isinstance(event, TicketMatched):
            yield _ticket(record, event.terms, event.waited_ms, MATCHED, event.match)
        elif isinstance(event, TicketClosed):
            yield _ticket(record, event.ticket.terms, record.at - event.ticket.since, event.code, None)


def _ticket(
    record: StoredRecord, terms: MatchTerms | None, waited_ms: int, outcome: str, match: str | None
) -> TicketRow:
    """An invitation's guest has no terms until the match is made."""
    return TicketRow(
        player=owner_of(record.stream),
        time=Time(record.at),
        game=terms.game if terms else None,
        mode=terms.mode if terms else "private",
        seats=terms.seats if terms else None,
        seconds=max(waited_ms, 0) / 1000,
        outcome=outcome,
        match=match,
        with_bots=bool(match and terms and terms.bots),
    )


async def pairing_rows(record: StoredRecord, types: Sequence[str]) -> AsyncIterator[Row]:
    for _ in numbered(record, MatchVoided):
        yield VoidRow(match_of(record.stream))
