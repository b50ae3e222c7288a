"""A pairing takes tickets through to a match, and the match through to its settlement.

`pairing.P.mm-T` makes `match.P.mm-T`. The match's id is also its holds' id and its entries' `cause`.
"""

import re
from typing import Literal

from msgspec import Struct, field

from runebus_contracts import match
from runebus_contracts.clock import Wake
from runebus_contracts.decks import Deck
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import STREAM, Actor
from runebus_contracts.ledger import RUNES
from runebus_contracts.matchmaking import RecordResult, ReturnTicket, VoidResult
from runebus_contracts.matchmaking_starts import MatchArranged, StartMatch
from runebus_contracts.matchmaking_tickets import MatchTerms, Skill, Ticket
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import OperatorName, Reason

KIND = "pairing"
TOKEN_PREFIX = "mm-"

_PAIRED_MATCH = re.compile(rf"(?={match.KIND}\.\d+\.{TOKEN_PREFIX}){STREAM}")

# The steps that wait for an answer about each player.
SeatStep = Literal["claiming", "copying", "reading", "holding", "capturing", "paying", "recording"]
Step = Literal[SeatStep, "creating", "playing", "settled", "failed"]


def match_of(pairing: str) -> str:
    return match.KIND + pairing.removeprefix(KIND)


def pairing_of(stream: str) -> str | None:
    """None unless `stream` has the form of a match that a pairing makes."""
    return KIND + stream.removeprefix(match.KIND) if _PAIRED_MATCH.fullmatch(stream) else None


class StartPairing(Command, frozen=True):
    terms: MatchTerms
    tickets: tuple[Ticket, ...]


class ReportStep(Command, frozen=True, omit_defaults=True):
    """`amount` is the step's figure: the runes available, captured or looted, or the change in trophies."""

    step: SeatStep
    player: Actor
    amount: int = 0
    deck: Deck | None = None
    fault: Refusal | None = None
    skill: Skill | None = None
    brought: match.Brought = field(default_factory=dict)
    resets: int = 0


class ReportCreation(Command, frozen=True, omit_defaults=True):
    fault: Refusal | None = None


class ReportFinish(Command, frozen=True, omit_defaults=True):
    """`left_early` has the seats that made the match no contest, and `left` those that a bot took over."""

    ranks: tuple[int, ...]
    reason: str
    payouts: tuple[int, ...]
    loot: tuple[int, ...]
    aborted: bool
    left_early: tuple[int, ...] = ()
    teams: tuple[int, ...] = ()
    left: tuple[int, ...] = ()

    @property
    def has_result(self) -> bool:
        return not (self.aborted or self.left_early)


class VoidMatch(Command, frozen=True, omit_defaults=True):
    """Take back a settled match's runes and trophies. A service that acts for an operator names them."""

    reason: Reason
    by: OperatorName | None = None


class PairingStarted(Event, frozen=True):
    """Each ticket is claimed. The match must be asked for by `deadline`."""

    terms: MatchTerms
    tickets: tuple[Ticket, ...]
    deadline: int


class StepReported(Event, frozen=True, omit_defaults=True):
    step: SeatStep
    player: str
    amount: int = 0
    deck: Deck | None = None
    skill: Skill | None = None
    brought: match.Brought = field(default_factory=dict)
    resets: int = 0


class DecksRequested(Event, frozen=True):
    game: str
    decks: dict[str, str]


class BalancesRequested(Event, frozen=True):
    players: tuple[str, ...]


class StakeSet(Event, frozen=True):
    """It is held in each player's wallet."""

    players: tuple[str, ...]
    stake: int


class EntryFeeSet(Event, frozen=True):
    """It is held in each player's wallet, and from then on is called or refunded as a stake is."""

    players: tuple[str, ...]
    fee: int
    currency: str


class MatchRequested(Event, frozen=True):
    create: match.CreateMatch
    deadline: int | None


class PlayersSeated(Event, frozen=True, omit_defaults=True):
    """The match exists. It is `arranged` if a server started it."""

    terms: MatchTerms
    seats: tuple[str, ...]
    players: tuple[str, ...]
    stake: int
    arranged: bool = False


class PairingFailed(Event, frozen=True, omit_defaults=True):
    """`step` is the one that failed, and `held` has the players whose holds are released.

    A match that a server started has no tickets to return. It has the `fault`, and any `player` at fault.
    """

    step: Step
    returns: dict[str, ReturnTicket]
    held: tuple[str, ...]
    fault: Refusal | None = None
    player: str | None = None


class FinishReported(Event, frozen=True):
    finish: ReportFinish


class StakesCalled(Event, frozen=True):
    players: tuple[str, ...]


class StakesRefunded(Event, frozen=True):
    """The holds are released: the match had no result, or its payouts don't add up to the stakes.

    Entry fees are released after a draw too.
    """

    players: tuple[str, ...]


class PayoutsOrdered(Event, frozen=True):
    payouts: dict[str, int]
    loot: dict[str, int]


class PotShared(Event, frozen=True):
    """What each player keeps, and their part of the rake. If one fee is missing, all are `returned`."""

    currency: str
    winnings: dict[str, int]
    rakes: dict[str, int]
    returned: bool


class ResultsOrdered(Event, frozen=True):
    results: dict[str, RecordResult]


class PairingSettled(Event, frozen=True):
    pass


class Reversal(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`runes` is what the player gained by the match, loot included. It is negative for a loss.

    `currencies` has the same for a pot in another currency.
    """

    runes: int
    result: VoidResult
    currencies: dict[str, int] = {}

    @property
    def gains(self) -> dict[str, int]:
        """By currency, where anything moved."""
        return {currency: gain for currency, gain in {RUNES: self.runes, **self.currencies}.items() if gain}


class MatchVoided(Event, frozen=True):
    by: str
    reason: str
    reversals: dict[str, Reversal]


COMMANDS: tuple[type[Command], ...] = (
    StartPairing,
    StartMatch,
    ReportStep,
    ReportCreation,
    ReportFinish,
    VoidMatch,
    Wake,
)
EVENTS: tuple[type[Event], ...] = (
    PairingStarted,
    MatchArranged,
    StepReported,
    DecksRequested,
    BalancesRequested,
    StakeSet,
    MatchRequested,
    PlayersSeated,
    PairingFailed,
    FinishReported,
    StakesCalled,
    StakesRefunded,
    PayoutsOrdered,
    ResultsOrdered,
    PairingSettled,
    MatchVoided,
    EntryFeeSet,
    PotShared,
)
