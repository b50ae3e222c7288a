"""What analysts get of tournaments."""

from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Columns, Json, Shown, StoredTable, Time, View
from runebus_contracts import tournaments as messages
from runebus_contracts.tournaments import KIND, WIN

# `terms` and `orders` stay hidden: they hold setups and decks' names.
_FIELDS = (
    "amount board bundle by currency edition halves match outcome player rake rank round rounds why winner"
)
SHOWN = Shown(_FIELDS.split())


class TermsRow(Struct, frozen=True):
    tournament: str
    time: Time
    name: str
    game: str
    format: str
    edition: int
    bots: int
    fee: int
    currency: str


class StageRow(Struct, frozen=True):
    tournament: str
    time: Time
    status: str
    entrants: int | None


class EntryRow(Struct, frozen=True):
    tournament: str
    time: Time
    player: str
    step: str


class BoardRow(Struct, frozen=True):
    tournament: str
    version: int
    time: Time
    round: int
    board: int
    players: list[str]
    points: list[float]
    outcome: str
    match: str | None


class StandingRow(Struct, frozen=True):
    tournament: str
    time: Time
    player: str
    rank: int
    points: float
    buchholz: float
    sonneborn_berger: float
    prize: int
    rake: int
    bundle: Json | None


class MatchRow(Struct, frozen=True):
    match: str
    tournament: str


async def terms_rows(record: Record, store: Store) -> AsyncIterator[TermsRow]:
    for event in events_in(record, messages.TournamentCreated):
        terms = event.terms
        about = (terms.name, terms.game, terms.format, event.edition, terms.bots, terms.fee, terms.currency)
        yield TermsRow(record.stream, Time(record.at), *about)


_STAGES = (messages.TournamentStarted, messages.TournamentFinished, messages.TournamentCancelled)


async def stage_rows(record: Record, store: Store) -> AsyncIterator[StageRow]:
    for event in events_in(record, *_STAGES):
        if isinstance(event, messages.TournamentStarted):
            yield StageRow(record.stream, Time(record.at), "running", len(event.seeds))
        else:
            status = "finished" if isinstance(event, messages.TournamentFinished) else "cancelled"
            yield StageRow(record.stream, Time(record.at), status, None)


_ENTRIES = (messages.EntrantJoined, messages.EntrantCheckedIn, messages.EntrantLeft)


async def entry_rows(record: Record, store: Store) -> AsyncIterator[EntryRow]:
    for event in events_in(record, *_ENTRIES):
        match event:
            case messages.EntrantJoined(player):
                yield EntryRow(record.stream, Time(record.at), player, "joined")
            case messages.EntrantCheckedIn(player):
                yield EntryRow(record.stream, Time(record.at), player, "checked_in")
            case messages.EntrantLeft(player, why):
                yield EntryRow(record.stream, Time(record.at), player, why)


async def board_rows(record: Record, store: Store) -> AsyncIterator[BoardRow]:
    for event in events_in(record, messages.BoardDecided):
        result = (list(event.players), [each / WIN for each in event.halves], event.outcome, event.match)
        yield BoardRow(record.stream, record.version, Time(record.at), event.round, event.board, *result)


async def standing_rows(record: Record, store: Store) -> AsyncIterator[StandingRow]:
    prizes = {each.player: each for each in events_in(record, messages.PrizeAwarded)}
    for each in next(events_in(record, messages.TournamentFinished)).standings:
        won = prizes.get(each.player)
        yield StandingRow(
            tournament=record.stream,
            time=Time(record.at),
            player=each.player,
            rank=each.rank,
            points=float(each.points),
            buchholz=float(each.buchholz),
            sonneborn_berger=float(each.sonneborn_berger),
            prize=won.amount if won else 0,
            rake=won.rake if won else 0,
            bundle=Json(msgspec.json.encode(won.bundle).decode()) if won and won.bundle else None,
        )


async def match_rows(record: Record, store: Store) -> AsyncIterator[MatchRow]:
    for event in events_in(record, messages.BoardBegan):
        yield MatchRow(event.match, record.stream)


_TOURNAMENTS = """
SELECT terms.*, coalesce(ended.status, started.status, 'registering') AS status, started.entrants,
    started.time AS started, ended.time AS ended
FROM stored.tournament_terms terms
LEFT JOIN (FROM stored.tournament_stages WHERE status = 'running') started USING (tournament)
LEFT JOIN (FROM stored.tournament_stages WHERE status <> 'running') ended USING (tournament)
"""
# A void decides a board a second time.
_BOARDS = """
SELECT * EXCLUDE version FROM stored.tournament_results
QUALIFY row_number() OVER (PARTITION BY tournament, round, board ORDER BY version DESC) = 1
"""

TABLES: list[StoredTable | View | Columns] = [
    StoredTable(
        "tournament_terms",
        "each tournament's terms",
        row=TermsRow,
        kind=KIND,
        rows=terms_rows,
        events=[messages.TournamentCreated],
        listed=False,
    ),
    StoredTable(
        "tournament_stages",
        "each tournament's start and end",
        row=StageRow,
        kind=KIND,
        rows=stage_rows,
        events=_STAGES,
        listed=False,
    ),
    StoredTable(
        "tournament_results",
        "each decision of a board",
        row=BoardRow,
        kind=KIND,
        rows=board_rows,
        events=[messages.BoardDecided],
        listed=False,
    ),
    StoredTable(
        "tournament_matches",
        "each match of a tournament",
        row=MatchRow,
        kind=KIND,
        rows=match_rows,
        events=[messages.BoardBegan],
        listed=False,
    ),
    View("tournaments", "each tournament", _TOURNAMENTS),
    StoredTable(
        "tournament_entries",
        "each time that a player joined, checked in to or left a tournament",
        row=EntryRow,
        kind=KIND,
        rows=entry_rows,
        events=_ENTRIES,
    ),
    View("tournament_boards", "each pair or bye of a tournament's round, with its result", _BOARDS),
    StoredTable(
        "tournament_standings",
        "each entrant's final place and prize",
        row=StandingRow,
        kind=KIND,
        rows=standing_rows,
        events=[messages.TournamentFinished],
    ),
    Columns(
        "matches",
        {"tournament": "held.id"},
        join="LEFT JOIN (SELECT match, tournament AS id FROM stored.tournament_matches) held USING (match)",
    ),
]
