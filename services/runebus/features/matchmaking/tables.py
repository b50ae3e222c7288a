"""What analysts get of profiles, queues, invitations, parties and pairings."""

from collections.abc import AsyncIterator

from msgspec import Struct
from msgspec.structs import asdict

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Columns, Shown, StoredTable, Time
from runebus_contracts import matchmaking, matchmaking_pairing, matchmaking_parties
from runebus_contracts.matchmaking import TicketClosed, TicketMatched
from runebus_contracts.matchmaking_pairing import MatchVoided, match_of
from runebus_contracts.matchmaking_parties import PartyMatched
from runebus_contracts.matchmaking_tickets import MatchTerms
from runebus_contracts.players import owner_of

MATCHED = "matched"

# Tickets, terms and `code` stay hidden: they hold bids, decks, setups and invitations' and parties' codes.
_PROFILE_FIELDS = (
    "achievement by checkpoint expires game loot match mode name named outcome pairing player ranks "
    "reason runes seat seats skill stake trophies trophies_change waited_ms wanted"
)
_PAIRING_FIELDS = "by deadline game held loot payouts player players reason seats stake step"
PROFILE_SHOWN = Shown(_PROFILE_FIELDS.split(), added=["seasons"])
PAIRING_SHOWN = Shown(_PAIRING_FIELDS.split(), added=["currency", "fee", "rakes", "returned", "winnings"])
QUEUE_SHOWN = Shown(["due", "pairing", "player"])
# An invitation's stream is named by the code that lets anyone in.
INVITATION_SHOWN = Shown(["host", "pairing", "player"], secret_ids=True)
PARTY_SHOWN = Shown(["expires", "match", "player", "players", "queue"], secret_ids=True)


class TicketRow(Struct, frozen=True):
    player: str
    time: Time
    game: str | None
    mode: str
    seats: int | None
    seconds: float
    outcome: str
    match: str | None
    with_bots: bool


class QueueTicketRow(TicketRow, frozen=True):
    """New columns in `tickets` itself would have every store's tables of profiles built again."""

    currency: str | None
    fee: int


class PotSeatRow(Struct, frozen=True):
    match: str
    player: str
    time: Time
    game: str
    mode: str
    currency: str
    fee: int
    won: int
    returned: bool


class VoidRow(Struct, frozen=True):
    match: str


class PartySeatRow(Struct, frozen=True):
    match: str
    player: str


async def ticket_rows(record: Record, store: Store) -> AsyncIterator[TicketRow]:
    for event in events_in(record, TicketMatched, TicketClosed):
        if isinstance(event, TicketMatched):
            yield _ticket(record, event.terms, event.waited_ms, MATCHED, event.match)
        elif isinstance(event, TicketClosed):
            yield _ticket(record, event.ticket.terms, record.at - event.ticket.since, event.code, None)


async def queue_ticket_rows(record: Record, store: Store) -> AsyncIterator[QueueTicketRow]:
    events = events_in(record, TicketMatched, TicketClosed)
    for event, row in zip(events, [row async for row in ticket_rows(record, store)], strict=True):
        assert isinstance(event, TicketMatched | TicketClosed)
        terms = event.terms if isinstance(event, TicketMatched) else event.ticket.terms
        if terms and terms.mode in ("casual", "ladder"):
            pot = terms.pot
            yield QueueTicketRow(
                **asdict(row), currency=pot.currency if pot else None, fee=pot.fee if pot else 0
            )


def _ticket(
    record: Record, terms: MatchTerms | None, waited_ms: int, outcome: str, match: str | None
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


async def party_seat_rows(record: Record, store: Store) -> AsyncIterator[PartySeatRow]:
    for event in events_in(record, PartyMatched):
        for player in event.players:
            yield PartySeatRow(event.match, player)


async def pot_seat_rows(record: Record, store: Store) -> AsyncIterator[PotSeatRow]:
    for result in events_in(record, matchmaking.ResultRecorded):
        if (pot := result.pot) is not None:
            seat = (result.match, owner_of(record.stream), Time(record.at), result.game, result.mode)
            yield PotSeatRow(*seat, pot.currency, pot.fee, pot.won, pot.returned)


async def void_rows(record: Record, store: Store) -> AsyncIterator[VoidRow]:
    yield VoidRow(match_of(record.stream))


TABLES: list[StoredTable | Columns] = [
    StoredTable(
        "tickets",
        "each wait for a match that has ended",
        row=TicketRow,
        kind=matchmaking.KIND,
        rows=ticket_rows,
        events=[TicketMatched, TicketClosed],
    ),
    StoredTable(
        "queue_tickets",
        "each such wait in a queue, with the queue's entry fee",
        row=QueueTicketRow,
        kind=matchmaking.KIND,
        rows=queue_ticket_rows,
        events=[TicketMatched, TicketClosed],
        apart=True,
    ),
    StoredTable(
        "pot_seats",
        "each seat of a finished match that had an entry fee",
        row=PotSeatRow,
        kind=matchmaking.KIND,
        rows=pot_seat_rows,
        events=[matchmaking.ResultRecorded],
        apart=True,
    ),
    StoredTable(
        "voids",
        "each match that was voided",
        row=VoidRow,
        kind=matchmaking_pairing.KIND,
        rows=void_rows,
        events=[MatchVoided],
        listed=False,
    ),
    StoredTable(
        "party_seats",
        "each seat whose player came with a party",
        row=PartySeatRow,
        kind=matchmaking_parties.KIND,
        rows=party_seat_rows,
        events=[PartyMatched],
        listed=False,
    ),
    Columns("seats", {"with_party": "(match, actor) IN (SELECT (match, player) FROM stored.party_seats)"}),
    Columns("matches", {"voided": "match IN (FROM stored.voids)"}),
]
