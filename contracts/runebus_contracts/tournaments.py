"""A tournament's commands and events. One stream holds a whole tournament.

A player is entered from `entrant_joined` until `entrant_left`. Scores are in half points, so a win is 2.
"""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from runebus_contracts.bundles import Bundle
from runebus_contracts.clock import Moment, Wake
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import DeckName
from runebus_contracts.ids import Actor, StreamName, Token
from runebus_contracts.ledger import RUNES, Currency
from runebus_contracts.limits import MAX_TURN_SECONDS
from runebus_contracts.match import TimeBank
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason
from runebus_contracts.pots import MAX_FEE, MAX_PLACES, Rake, Shares

SERVICE = "tournaments"
KIND = "tournament"

MAX_ENTRANTS = 2_048
MAX_ROUND_ROBIN_ENTRANTS = 32
MAX_SWISS_ROUNDS = 20
MAX_NAME_CHARS = 60
# The id of each of its matches holds the tournament's token.
MAX_TOKEN_CHARS = 32
MAX_WAIT_SECONDS = 366 * 24 * 60 * 60
# A knockout's pair plays until one wins, and any pair plays an aborted match again, up to so many matches.
MAX_MATCHES_PER_BOARD = 3
TIMEOUTS_TO_WITHDRAW = 2

WIN, DRAW = 2, 1

# The purposes of its entries in wallets.
FEE, REFUND, PRIZE = "entry_fee", "entry_refund", "prize"

Format = Literal["swiss", "knockout", "round-robin"]
Status = Literal["registering", "checking_in", "running", "finished", "cancelled"]
Outcome = Literal["played", "bye", "forfeit", "no_result", "voided"]
WhyReplayed = Literal["drawn", "aborted", "voided"]
WhyLeft = Literal["withdrew", "removed", "not_checked_in", "no_show", "suspended"]

Seconds = Annotated[int, Meta(ge=0, le=MAX_WAIT_SECONDS)]
EntrantCount = Annotated[int, Meta(ge=2, le=MAX_ENTRANTS)]
Index = Annotated[int, Meta(ge=0, le=MAX_ENTRANTS)]


class TournamentCode(StrEnum):
    UNKNOWN_TOURNAMENT = "unknown_tournament"
    TOURNAMENT_EXISTS = "tournament_exists"
    BAD_TERMS = "bad_terms"
    ALREADY_STARTED = "already_started"
    TOURNAMENT_OVER = "tournament_over"
    TOURNAMENT_FULL = "tournament_full"
    TOO_FEW_ENTRANTS = "too_few_entrants"
    ALREADY_ENTERED = "already_entered"
    NOT_ENTERED = "not_entered"
    NO_CHECK_IN = "no_check_in"
    ACCOUNT_NEEDED = "account_needed"
    NO_DECKS = "no_decks"
    BAD_PAIRS = "bad_pairs"
    STALE_REPORT = "stale_report"


class TournamentTerms(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Without `starts_at`, it starts when it is full or when an operator says so.

    The fees make the pool. `rake` is a percentage of it, and `shares` are each place's percentage of the
    rest. `prizes` are each place's bundle. With `every_seconds` it recurs, `editions` times or for ever.
    """

    game: Token
    format: Format
    name: Annotated[str, Meta(max_length=MAX_NAME_CHARS)] = ""
    rounds: Annotated[int, Meta(ge=1, le=MAX_SWISS_ROUNDS)] | None = None
    starts_at: Moment | None = None
    check_in_seconds: Seconds = 0
    break_seconds: Seconds = 0
    every_seconds: Annotated[int, Meta(ge=60, le=MAX_WAIT_SECONDS)] | None = None
    editions: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    min_entrants: EntrantCount = 2
    max_entrants: EntrantCount | None = None
    bots: Index = 0
    bot: Annotated[str, Meta(max_length=48)] | None = None
    fee: Annotated[int, Meta(ge=0, le=MAX_FEE // 10)] = 0
    currency: Currency = RUNES
    shares: Shares = (100,)
    rake: Rake = 0
    prizes: Annotated[tuple[Bundle, ...], Meta(max_length=MAX_PLACES)] = ()
    rated: bool = False
    setup: dict[str, Any] | None = None
    turn_seconds: Annotated[int, Meta(ge=1, le=MAX_TURN_SECONDS)] | None = None
    bank: TimeBank | None = None


class CreateTournament(Command, frozen=True, omit_defaults=True):
    """A service that acts for an operator names them in `by`. `edition` counts a recurring tournament's.

    `follows` is the edition that ordered this one.
    """

    terms: TournamentTerms
    by: OperatorName | None = None
    edition: Annotated[int, Meta(ge=1)] = 1
    follows: StreamName | None = None


class JoinTournament(PlayerCommand, frozen=True, omit_defaults=True):
    """A guest must say `as_guest`, and can then enter only where there is no fee and no prize.

    `deck` names one in the player's album. An operator or a service names the `player`.
    """

    deck: DeckName | None = None
    as_guest: bool = False
    player: Actor | None = None


class CheckIn(PlayerCommand, frozen=True, omit_defaults=True):
    player: Actor | None = None


class WithdrawEntry(PlayerCommand, frozen=True, omit_defaults=True):
    player: Actor | None = None


class StartTournament(Command, frozen=True):
    """Start at once, with all who have entered, checked in or not."""


class CancelTournament(Command, frozen=True, omit_defaults=True):
    """Before its start, this ends a recurring tournament's series too, unless `keep_series`."""

    reason: Reason
    by: OperatorName | None = None
    keep_series: bool = False


class ReportFee(Command, frozen=True, omit_defaults=True):
    """The wallet's answer to the `fee_requested` of this `entry`."""

    player: Actor
    entry: int
    fault: Refusal | None = None


class ReportEdition(Command, frozen=True):
    """The `tournament` that `next_edition_ordered` named was refused."""

    tournament: StreamName
    fault: Refusal


class PairRound(Command, frozen=True):
    """A Swiss round, by seeds. A group of one is the bye. No groups at all say that it can't be paired."""

    round: int
    groups: tuple[Annotated[tuple[Index, ...], Meta(min_length=1, max_length=2)], ...]


class ReportMatch(Command, frozen=True, omit_defaults=True):
    """What became of one of its matches. `ranks` are by seat, and `left` has the seats that a bot took."""

    match: StreamName
    news: Literal["began", "failed", "finished", "aborted", "voided"]
    ranks: tuple[int, ...] = ()
    reason: str = ""
    left: tuple[int, ...] = ()
    fault: Refusal | None = None
    at_fault: Actor | None = None


class TableSeating(Struct, frozen=True, forbid_unknown_fields=True):
    """Each match has `seats`. Its two entrants take `places`, and `bot` plays in any others."""

    seats: int
    places: tuple[int, int]
    bot: str


class TournamentCreated(Event, frozen=True):
    """`terms` have their name and their most entrants filled in. `bots` are entered from the first."""

    terms: TournamentTerms
    seating: TableSeating
    bots: tuple[str, ...]
    by: str
    edition: int


class FeeRequested(Event, frozen=True):
    """A place is kept for the player until their wallet answers. `entry` tells their attempts apart."""

    player: str
    entry: int
    amount: int
    currency: str
    deck: str | None


class FeeDeclined(Event, frozen=True):
    player: str
    fault: Refusal


class FeeRefunded(Event, frozen=True):
    player: str
    entry: int
    amount: int
    currency: str


class EntrantJoined(Event, frozen=True):
    player: str
    entry: int
    deck: str | None


class CheckInOpened(Event, frozen=True):
    """`players` must check in by `starts_at`. It comes again if an outage has taken some of their time."""

    name: str
    players: tuple[str, ...]
    starts_at: int
    at: int


class EntrantCheckedIn(Event, frozen=True):
    player: str


class EntrantLeft(Event, frozen=True):
    """After the start they keep their results, but play no further round and win no prize."""

    player: str
    why: WhyLeft


class TournamentStarted(Event, frozen=True):
    """`seeds` has every entrant, in an order that was drawn by lot."""

    seeds: tuple[str, ...]
    rounds: int
    at: int


class NextEditionOrdered(Event, frozen=True):
    tournament: str
    create: CreateTournament


class NextEditionRefused(Event, frozen=True):
    """The series ends with this edition."""

    tournament: str
    fault: Refusal


class BreakBegan(Event, frozen=True):
    until: int


class PairsRequested(Event, frozen=True):
    """A Swiss round waits for `pair_round`, among those who haven't left by this event."""

    round: int


class RoundPaired(Event, frozen=True):
    """Each board has its players in seat order, or one for a bye. Rounds and boards count from 1."""

    name: str
    round: int
    boards: tuple[tuple[str, ...], ...]


class MatchOrder(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    board: int
    match: str
    players: tuple[str, ...]
    decks: dict[str, str] = {}


class MatchesOrdered(Event, frozen=True):
    """It repeats what `start_match` needs of the terms, so that a reaction needs only this record."""

    round: int
    orders: tuple[MatchOrder, ...]
    game: str
    seating: TableSeating
    rated: bool
    setup: dict[str, Any] | None
    turn_seconds: int | None
    bank: TimeBank | None


class BoardBegan(Event, frozen=True):
    """The board's match exists."""

    round: int
    board: int
    match: str
    players: tuple[str, ...]


class BoardReplayed(Event, frozen=True):
    """The board's match didn't settle it, and another is ordered."""

    round: int
    board: int
    match: str
    why: WhyReplayed


class BoardDecided(Event, frozen=True, omit_defaults=True):
    """`halves` are the half points of `players`. In a knockout, `winner` goes on.

    `timed_out` lost on time. A void decides a board of an earlier round a second time.
    """

    round: int
    board: int
    players: tuple[str, ...]
    halves: tuple[int, ...]
    outcome: Outcome
    match: str | None = None
    winner: str | None = None
    timed_out: str | None = None


class RoundEnded(Event, frozen=True):
    round: int


class EntrantStanding(Struct, frozen=True, forbid_unknown_fields=True):
    """In whole points. Those who are equal in all that the format counts share a rank."""

    rank: int
    player: str
    points: int | float
    buchholz: int | float
    sonneborn_berger: int | float
    wins: int


class PrizeAwarded(Event, frozen=True):
    """`amount` is the player's share of the pool, and `rake` their part of the rake, which is taken off."""

    name: str
    player: str
    rank: int
    amount: int
    rake: int
    currency: str
    bundle: Bundle


class TournamentFinished(Event, frozen=True):
    name: str
    standings: tuple[EntrantStanding, ...]
    at: int


class TournamentCancelled(Event, frozen=True):
    """`by` is null if its own rules called it off. Otherwise its `unfinished` matches are aborted."""

    name: str
    reason: str
    by: str | None
    players: tuple[str, ...]
    unfinished: tuple[str, ...]
    at: int


class StrayMatchFound(Event, frozen=True):
    """A match began after the tournament was cancelled, and is aborted."""

    match: str
    by: str
    reason: str


class MatchPlace(NamedTuple):
    """`attempt` counts all that were ordered for the board, from 1."""

    tournament: str
    round: int
    board: int
    attempt: int

    def match(self, partition: int) -> str:
        _, number, token = self.tournament.split(".")
        return f"match.{partition}.mm-t{number}-{token}-{self.round}-{self.board}-{self.attempt}"


_PLACE = re.compile(r"(?:match|pairing)\.\d+\.mm-t(0|[1-9]\d{0,3})-(.+)-(\d+)-(\d+)-(\d+)")


def place_of(stream: str) -> MatchPlace | None:
    """Where a match or its pairing belongs, or None if it is no tournament's."""
    if (found := _PLACE.fullmatch(stream)) is None:
        return None
    return MatchPlace(f"{KIND}.{found[1]}.{found[2]}", int(found[3]), int(found[4]), int(found[5]))


COMMANDS: tuple[type[Command], ...] = (
    CreateTournament,
    JoinTournament,
    CheckIn,
    WithdrawEntry,
    StartTournament,
    CancelTournament,
    ReportFee,
    ReportEdition,
    PairRound,
    ReportMatch,
    Wake,
)
EVENTS: tuple[type[Event], ...] = (
    TournamentCreated,
    FeeRequested,
    FeeDeclined,
    FeeRefunded,
    EntrantJoined,
    CheckInOpened,
    EntrantCheckedIn,
    EntrantLeft,
    TournamentStarted,
    NextEditionOrdered,
    NextEditionRefused,
    BreakBegan,
    PairsRequested,
    RoundPaired,
    MatchesOrdered,
    BoardBegan,
    BoardReplayed,
    BoardDecided,
    RoundEnded,
    PrizeAwarded,
    TournamentFinished,
    TournamentCancelled,
    StrayMatchFound,
)
