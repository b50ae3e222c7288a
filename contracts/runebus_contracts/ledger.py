"""A wallet's commands and events. Every movement is one `runes_credited` or `runes_debited`.

What a saga must act on is an event, a declined debit included: only then is it kept for ever.
"""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta

from runebus_contracts.ids import STREAM, CommandId, Token, whole
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

KIND = "wallet"

MINT = "mint"
SHOP = "shop"
ESCROW = "escrow:"

MAX_AMOUNT = 10**12
# Only an operator's credit is refused for passing this. Runes that are owed are always paid.
MAX_BALANCE = 10**15
MAX_OPEN_HOLDS = 32
CLOSED_HOLDS_KEPT = 256

_ESCROW = rf"{ESCROW}(?=match\.){STREAM}"

Amount = Annotated[int, Meta(ge=1, le=MAX_AMOUNT)]
Account = Annotated[
    str, Meta(pattern=whole(f"{MINT}|{SHOP}|{_ESCROW}", f"{MINT}, {SHOP} or an escrow account"))
]
EscrowAccount = Annotated[str, Meta(pattern=whole(_ESCROW, "an escrow account"))]
# What a movement belongs to, such as an order or a match.
Cause = CommandId
HoldId = CommandId


def escrow_of(match: str) -> str:
    return ESCROW + match


class LedgerCode(StrEnum):
    INSUFFICIENT_RUNES = "insufficient_runes"
    BALANCE_TOO_LARGE = "balance_too_large"
    HOLD_EXISTS = "hold_exists"
    HOLD_CLOSED = "hold_closed"
    UNKNOWN_HOLD = "unknown_hold"
    TOO_MANY_HOLDS = "too_many_holds"
    ALREADY_CLAIMED = "already_claimed"
    TOO_RICH_TO_CLAIM = "too_rich_to_claim"


class Purpose(StrEnum):
    """The words that Runebus gives its own movements. A service may give others."""

    START = "start"
    CLAIM = "claim"
    GRANT = "grant"
    CORRECTION = "correction"
    STAKE = "stake"
    PAYOUT = "payout"
    LOOT = "loot"
    PULL = "pull"
    MATERIALS = "materials"
    UPGRADE = "upgrade"
    SALE = "sale"


class OpenWallet(PlayerCommand, frozen=True):
    """Any accepted command opens a wallet. This one does nothing else."""


class ClaimDaily(PlayerCommand, frozen=True):
    pass


class ReadBalance(Command, frozen=True):
    cause: Cause


class Credit(Command, frozen=True):
    amount: Amount
    account: Account
    purpose: Token
    cause: Cause


class Debit(Command, frozen=True):
    amount: Amount
    account: Account
    purpose: Token
    cause: Cause


class CreditLoot(Command, frozen=True):
    """Mint `amount`, or as much of it as the day's limit leaves."""

    amount: Amount
    cause: Cause


class Hold(Command, frozen=True):
    """Set runes aside for a match's escrow. They stay in the balance, but can't be spent."""

    hold: HoldId
    amount: Amount
    account: EscrowAccount
    cause: Cause


class Capture(Command, frozen=True, omit_defaults=True):
    """Move a hold's runes to its account. With `amount`, only that many, and the rest are freed."""

    hold: HoldId
    amount: Amount | None = None


class Release(Command, frozen=True):
    """Free a hold's runes. If the hold hasn't arrived, it will be declined when it does."""

    hold: HoldId


class GrantRunes(Command, frozen=True, omit_defaults=True):
    """A service that acts for an operator names them in `by`."""

    amount: Amount
    reason: Reason
    by: OperatorName | None = None


class CorrectRunes(Command, frozen=True, omit_defaults=True):
    """Make up for `cause`, against the mint. A `partial` debit takes what there is, and isn't refused."""

    direction: Literal["credit", "debit"]
    amount: Amount
    reason: Reason
    by: OperatorName | None = None
    cause: Cause | None = None
    partial: bool = False


class WalletOpened(Event, frozen=True):
    pass


class Movement(Event, frozen=True, omit_defaults=True):
    """One double entry: the wallet on one side, `account` on the other. `balance` is the new one."""

    amount: int
    account: str
    purpose: str
    cause: str
    balance: int
    by: str | None = None
    reason: str | None = None


class RunesCredited(Movement, frozen=True):
    pass


class RunesDebited(Movement, frozen=True):
    pass


class DebitDeclined(Event, frozen=True):
    amount: int
    account: str
    purpose: str
    cause: str
    available: int


class BalanceRead(Event, frozen=True):
    balance: int
    available: int
    cause: str


class HoldPlaced(Event, frozen=True):
    hold: str
    amount: int
    account: str
    cause: str


class HoldDeclined(Event, frozen=True):
    """`code` is `insufficient_runes`, `hold_closed` or `too_many_holds`. The id is closed."""

    hold: str
    amount: int
    cause: str
    code: str
    available: int


class HoldCaptured(Event, frozen=True):
    """A `runes_debited` for `amount` follows."""

    hold: str
    amount: int
    cause: str


class HoldReleased(Event, frozen=True):
    """`amount` is 0 and `cause` is null if no such hold was open."""

    hold: str
    amount: int
    cause: str | None


class LootCounted(Event, frozen=True):
    """A `runes_credited` follows unless `amount` is 0. `day` counts UTC days since 1970."""

    day: int
    amount: int
    withheld: int
    cause: str


class DailyClaimed(Event, frozen=True):
    day: int


class CorrectionFellShort(Event, frozen=True):
    """A partial correction couldn't take `amount` of what it asked for."""

    amount: int
    cause: str
    by: str
    reason: str


COMMANDS: tuple[type[Command], ...] = (
    OpenWallet,
    ClaimDaily,
    ReadBalance,
    Credit,
    Debit,
    CreditLoot,
    Hold,
    Capture,
    Release,
    GrantRunes,
    CorrectRunes,
)
EVENTS: tuple[type[Event], ...] = (
    WalletOpened,
    RunesCredited,
    RunesDebited,
    DebitDeclined,
    BalanceRead,
    HoldPlaced,
    HoldDeclined,
    HoldCaptured,
    HoldReleased,
    LootCounted,
    DailyClaimed,
    CorrectionFellShort,
)
