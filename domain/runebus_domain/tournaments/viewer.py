"""What readers see of a tournament: a summary that costs the same in any field, and the whole report."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.match import TimeBank
from runebus_contracts.messages import Event
from runebus_contracts.tournaments import EntrantStanding
from runebus_domain.tournaments.creation import most_entrants
from runebus_domain.tournaments.entries import check_in_opens
from runebus_domain.tournaments.standings import in_points, standings
from runebus_domain.tournaments.state import Board, EarlierMatch, Tournament

_SHOWN = (
    messages.FeeDeclined,
    messages.EntrantCheckedIn,
    messages.EntrantLeft,
    messages.BoardBegan,
    messages.BoardReplayed,
    messages.BoardDecided,
    messages.RoundEnded,
    messages.PrizeAwarded,
)


class TournamentSummary(Struct, frozen=True):
    """`round` is the latest that was paired. `round_count` is 0 until it is known."""

    id: str
    name: str
    game: str
    format: messages.Format
    status: messages.Status
    edition: int
    starts_at: int | None
    check_in_at: int | None
    resumes_at: int | None
    ended_at: int | None
    every_seconds: int | None
    next_edition: str | None
    entrants: int
    min_entrants: int
    max_entrants: int
    seats: int
    round: int
    round_count: int
    open_boards: int
    fee: int
    currency: str
    pool: int
    shares: tuple[int, ...]
    rake: int
    prizes: tuple[Bundle, ...]
    rated: bool
    turn_seconds: int | None
    bank: TimeBank | None
    why_cancelled: str | None


class BoardReport(Struct, frozen=True):
    """`points` are null until it is decided. `earlier` has the matches that didn't settle it."""

    board: int
    players: tuple[str, ...]
    match: str | None
    points: tuple[int | float, ...] | None
    outcome: messages.Outcome | Literal["starting", "playing"]
    winner: str | None
    earlier: tuple[EarlierMatch, ...]


class EntrantPlacing(EntrantStanding, frozen=True):
    checked_in: bool
    left: messages.WhyLeft | None
    knocked_out: bool
    prize: messages.PrizeAwarded | None


class TournamentReport(TournamentSummary, frozen=True):
    rounds: list[list[BoardReport]]
    standings: list[EntrantPlacing]


def summary(stream: str, state: Tournament) -> TournamentSummary:
    terms, progress = state.terms, state.progress
    return TournamentSummary(
        id=stream,
        name=terms.name,
        game=terms.game,
        format=terms.format,
        status=progress.status,
        edition=progress.created.edition,
        starts_at=progress.starts_at,
        check_in_at=check_in_opens(state),
        resumes_at=progress.resumes_at,
        ended_at=progress.ended_at,
        every_seconds=terms.every_seconds,
        next_edition=progress.next_edition,
        entrants=len(state.entrants),
        min_entrants=terms.min_entrants,
        max_entrants=most_entrants(terms),
        seats=progress.created.seating.seats,
        round=len(state.rounds),
        round_count=progress.round_count or terms.rounds or 0,
        open_boards=progress.open_boards,
        fee=terms.fee,
        currency=terms.currency,
        pool=progress.pool,
        shares=terms.shares,
        rake=terms.rake,
        prizes=terms.prizes,
        rated=terms.rated,
        turn_seconds=terms.turn_seconds,
        bank=terms.bank,
        why_cancelled=progress.cancelled.reason if progress.cancelled else None,
    )


def board_report(number: int, board: Board) -> BoardReport:
    points = tuple(map(in_points, board.halves)) or None
    outcome = board.outcome or ("playing" if board.begun else "starting")
    return BoardReport(number, board.players, board.match, points, outcome, board.winner, board.earlier)


def round_report(state: Tournament, round: int) -> list[BoardReport]:
    return [board_report(*each) for each in enumerate(state.boards(round), 1)]


def placings(state: Tournament) -> list[EntrantPlacing]:
    prizes = {each.player: each for each in state.progress.prizes}
    return [
        EntrantPlacing(
            **asdict(each),
            checked_in=(entrant := state.entrants[each.player]).checked_in,
            left=entrant.left,
            knocked_out=entrant.knocked_out,
            prize=prizes.get(each.player),
        )
        for each in standings(state)
    ]


def report(stream: str, state: Tournament) -> TournamentReport:
    rounds = [round_report(state, round) for round in range(1, len(state.rounds) + 1)]
    return TournamentReport(**asdict(summary(stream, state)), rounds=rounds, standings=placings(state))


def redact(event: Event) -> Event | None:
    """It hides decks' names, a balance, and the events that grow with the field."""
    if isinstance(event, messages.EntrantJoined):
        return replace(event, deck=None)
    if isinstance(event, messages.FeeDeclined):
        return replace(event, fault=replace(event.fault, message="the entry fee couldn't be paid"))
    return event if isinstance(event, _SHOWN) else None
