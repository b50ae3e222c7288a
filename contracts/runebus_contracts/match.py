"""The commands and events that every match has, whatever its game."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeAlias, TypeVar

from msgspec import Meta, Struct

from runebus_contracts.clock import Moment, Wake
from runebus_contracts.ids import Actor, StreamName, Token, Version
from runebus_contracts.limits import MAX_ASIDE_CHARS, MAX_SEATS, MAX_TURN_SECONDS
from runebus_contracts.match_items import Brought as Brought
from runebus_contracts.match_items import BroughtItem as BroughtItem
from runebus_contracts.match_time import Banks as Banks
from runebus_contracts.match_time import TimeBank as TimeBank
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

KIND = "match"
# No game may start a type name with this: it is kept for the kernel's later messages.
RESERVED_PREFIX = "match_"
# The `reason` of a match that an operator ended.
ABORTED = "aborted"
# The `reason` of a match that a seat left before it had played `min_turns` turns.
NO_CONTEST = "no_contest"
# The `reason` of a match that its seats agreed to draw.
AGREEMENT = "agreement"
# The reasons with which nobody has won, lost or drawn.
NO_RESULT = (ABORTED, NO_CONTEST)
# The version of the rules that all games share, which a match keeps from its first event. Under 1, an undone
# move counts as a move and renews the deadline, and `match_finished` has the game's payouts, paid or not.
KERNEL_RULES = 2
MAX_MIN_TURNS = 100
# The code for a `create_match` that reached the bus after its `start_by`.
TOO_LATE = "too_late"

E = TypeVar("E")
Seats = Annotated[tuple[Actor, ...], Meta(max_length=MAX_SEATS)]
Seed = int | Annotated[str, Meta(min_length=1, max_length=128)]

MinTurns = Annotated[int, Meta(ge=0, le=MAX_MIN_TURNS)]
SeatOutcome: TypeAlias = Literal["win", "draw", "loss"]


class CreateMatch(Command, frozen=True, omit_defaults=True):
    """`rated`, `mode`, `pairing`, `bots`, `min_turns` and `brought` are for services and operators.

    `bots` names, by seat, the game's bot that the server is to play there, or null. `pairing` is the
    stream that holds the setup's `stake` and will pay the result. Without one, the match pays nothing.
    `brought` has, by seat, the item in each slot.
    """

    game: str
    seats: Seats
    setup: dict[str, Any] | None = None
    seed: Seed | None = None
    rated: bool = False
    undo: bool = True
    turn_seconds: Annotated[int, Meta(ge=1, le=MAX_TURN_SECONDS)] | None = None
    mode: Token | None = None
    pairing: StreamName | None = None
    bots: Annotated[tuple[str | None, ...], Meta(max_length=MAX_SEATS)] = ()
    start_by: Moment | None = None
    min_turns: MinTurns = 0
    bank: TimeBank | None = None
    brought: Annotated[tuple[Brought, ...], Meta(max_length=MAX_SEATS)] = ()


class ForkMatch(Command, frozen=True, omit_defaults=True):
    """Start an unrated match from the state that `origin` had at version `at`, with a new seed."""

    origin: StreamName
    at: Version
    seats: Seats | None = None


class AbortMatch(Command, frozen=True, omit_defaults=True):
    """End a live match with no result. A service that acts for an operator names them in `by`."""

    reason: Reason
    by: OperatorName | None = None


class Undo(PlayerCommand, frozen=True):
    pass


class Redo(PlayerCommand, frozen=True):
    pass


class Resign(PlayerCommand, frozen=True):
    pass


class MatchOfferDraw(PlayerCommand, frozen=True):
    """If another seat's offer is open, this accepts it."""


class MatchAcceptDraw(PlayerCommand, frozen=True):
    pass


class MatchDeclineDraw(PlayerCommand, frozen=True):
    pass


class MatchAside(PlayerCommand, frozen=True, omit_defaults=True):
    """One of the game's actions out of turn, such as an emote."""

    name: Annotated[str, Meta(max_length=MAX_ASIDE_CHARS)]
    target: Annotated[str, Meta(max_length=MAX_ASIDE_CHARS)] | None = None


class Origin(Struct, frozen=True, forbid_unknown_fields=True):
    stream: str
    version: int


class MatchCreated(Event, frozen=True, omit_defaults=True):
    """`seed` is null for everyone but operators: players learn it from `match_finished`.

    `stake` is what each seat's wallet has held for the match. `teams` has each seat's team, if the game has
    teams. `stand_in` is the bot that takes over a seat that leaves. `brought` has, by seat, the item in each
    slot, and is empty if no seat brought any.
    """

    game: str
    seats: tuple[str, ...]
    rules: int
    content: str | None
    seed: str | None
    seed_hash: str
    rated: bool
    undo: bool
    turn_seconds: int | None
    origin: Origin | None
    mode: str | None = None
    pairing: str | None = None
    bots: tuple[str | None, ...] = ()
    kernel_rules: int = 1
    stake: int = 0
    min_turns: int = 0
    teams: tuple[int, ...] = ()
    stand_in: str | None = None
    bank: TimeBank | None = None
    brought: tuple[Brought, ...] = ()


class Reversed(Event, Generic[E], frozen=True):
    event: E


class SeatResigned(Event, frozen=True):
    seat: int


class MatchDeadlineSet(Event, frozen=True, omit_defaults=True):
    """The turn ends at `due`, plus any outage of the server after `since`. Both are ms since 1970.

    In a match with `banks`, `due` is when the first running bank ends, if that is sooner.
    """

    due: int
    since: int
    banks: Banks | None = None


class MatchDrawOffered(Event, frozen=True):
    """It is a draw once all the `awaited` seats have accepted."""

    seat: int
    awaited: tuple[int, ...]


class MatchDrawAccepted(Event, frozen=True):
    seat: int


class MatchDrawDeclined(Event, frozen=True):
    seat: int


class MatchAsideMade(Event, frozen=True, omit_defaults=True):
    """`text` is what the game's aside `name` said at the time."""

    seat: int
    name: str
    text: str
    target: str | None = None


class MatchTimedOut(Event, frozen=True):
    """The game's timeout move follows, unless the seat `forfeits`."""

    seat: int
    forfeits: bool


class MatchSeatTakenOver(Event, frozen=True):
    """The seat's player has left, and has lost. `bot` plays the seat from here on."""

    seat: int
    bot: str


class MatchAborted(Event, frozen=True):
    """A `match_finished` follows, in which all seats tie and nothing is paid."""

    by: str
    reason: str


class MatchAbandoned(Event, frozen=True):
    """`seats` left too early. A `match_finished` follows, in which all seats tie and nothing is paid."""

    seats: tuple[int, ...]


class MatchStakesReturned(Event, frozen=True):
    """The game's payouts don't share out the stakes, so `match_finished` pays each seat its own."""


class MatchFinished(Event, frozen=True, omit_defaults=True):
    """`ranks`, `payouts` and `loot` are by seat. Rank 1 is best, and seats that tie share a rank.

    `teams` is as in `match_created`. A team shares a rank, except for the seats that `left` a match
    with a `stand_in`, which rank last.
    """

    ranks: tuple[int, ...]
    reason: str
    payouts: tuple[int, ...]
    loot: tuple[int, ...]
    seed: str
    teams: tuple[int, ...] = ()
    left: tuple[int, ...] = ()


def outcome_of(ranks: Sequence[int], teams: Sequence[int], seat: int) -> SeatOutcome:
    """What a result means for a seat. It wins if no seat ranks better, and only its own team ranks as well.

    With no `teams`, each seat is its own. Where all play together, they win only with rank 1.
    A match whose reason is in `NO_RESULT` has no outcomes.
    """
    teams = teams or range(len(ranks))
    best = min(ranks) if len(set(teams)) > 1 else 1
    if ranks[seat] > best:
        return "loss"
    is_shared = any(rank == best and team != teams[seat] for rank, team in zip(ranks, teams, strict=True))
    return "draw" if is_shared else "win"


def outcomes_of(finished: MatchFinished) -> tuple[SeatOutcome, ...]:
    """Each seat's outcome, or nothing for a match without a result."""
    seats = () if finished.reason in NO_RESULT else range(len(finished.ranks))
    return tuple(outcome_of(finished.ranks, finished.teams, seat) for seat in seats)


class Update(Struct, frozen=True, omit_defaults=True):
    """What a player or a spectator is told of one step."""

    stream: str
    version: int
    events: tuple[Any, ...]
    view: Any = None


OPENING_COMMANDS: tuple[type[Command], ...] = (CreateMatch, ForkMatch)
SEAT_COMMANDS: tuple[type[Command], ...] = (Undo, Redo, Resign)
# A seat may send these at any time, and they aren't among its moves.
SIDE_COMMANDS: tuple[type[Command], ...] = (MatchOfferDraw, MatchAcceptDraw, MatchDeclineDraw, MatchAside)
COMMANDS: tuple[type[Command], ...] = (*SEAT_COMMANDS, *SIDE_COMMANDS, *OPENING_COMMANDS, AbortMatch, Wake)
EVENTS: tuple[type[Event], ...] = (
    MatchCreated,
    Reversed,
    SeatResigned,
    MatchDeadlineSet,
    MatchTimedOut,
    MatchSeatTakenOver,
    MatchDrawOffered,
    MatchDrawAccepted,
    MatchDrawDeclined,
    MatchAsideMade,
    MatchAborted,
    MatchAbandoned,
    MatchStakesReturned,
    MatchFinished,
)
