"""A wallet's commands and events.

Every movement of runes is one `runes_credited` or `runes_debited`, and every movement of another currency is
one `currency_credited` or `currency_debited`.

What a saga must act on is an event, a declined debit included: only then is it kept for ever.
"""

from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from runebus_contracts.ids import STREAM, CommandId, Token, whole
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

KIND = "wallet"
# The name of the service, and of its content.
SERVICE = "ledger"

RUNES = "runes"
RUNES_NAME = "Runes"

MINT = "mint"
SHOP = "shop"
RAKE = "rake"
ESCROW = "escrow:"

MAX_AMOUNT = 10**12
# Only an operator's credit is refused for passing this. Runes that are owed are always paid.
MAX_BALANCE = 10**15
MAX_CURRENCIES = 32
MAX_OPEN_HOLDS = 32
CLOSED_HOLDS_KEPT = 256

_ESCROW = rf"{ESCROW}{STREAM}"

Amount = Annotated[int, Meta(ge=1, le=MAX_AMOUNT)]
Account = Annotated[
    str,
    Meta(pattern=whole(f"{MINT}|{SHOP}|{RAKE}|{_ESCROW}", f"{MINT}, {SHOP}, {RAKE} or an escrow account")),
]
EscrowAccount = Annotated[str, Meta(pattern=whole(_ESCROW, "an escrow account"))]
# What a movement belongs to, such as an order or a match.
Cause = CommandId
HoldId = CommandId
Currency = Token
Price = Annotated[dict[Currency, Amount], Meta(max_length=MAX_CURRENCIES)]


def escrow_of(stream: str) -> str:
    return ESCROW + stream


class LedgerCode(StrEnum):
    INSUFFICIENT_RUNES = "insufficient_runes"
    BALANCE_TOO_LARGE = "balance_too_large"
    HOLD_EXISTS = "hold_exists"
    HOLD_CLOSED = "hold_closed"
    UNKNOWN_HOLD = "unknown_hold"
    TOO_MANY_HOLDS = "too_many_holds"
    ALREADY_CLAIMED = "already_claimed"
    TOO_RICH_TO_CLAIM = "too_rich_to_claim"
    UNKNOWN_CURRENCY = "unknown_currency"


class Purpose(StrEnum):
    """The words that Runebus gives its own movements. A service may give others."""

    START = "start"
    CLAIM = "claim"
    GRANT = "grant"
    CORRECTION = "correction"
    STAKE = "stake"
    PAYOUT = "payout"
    ENTRY_FEE = "entry_fee"
    POT = "pot"
    RAKE = "rake"
    LOOT = "loot"
    PULL = "pull"
    MATERIALS = "materials"
    UPGRADE = "upgrade"
    SALE = "sale"


class CurrencyTerms(Struct, frozen=True, forbid_unknown_fields=True):
    """One table of the ledger's `currencies.toml`."""

    name: Annotated[str, Meta(min_length=1, max_length=40)]
    starting: Annotated[int, Meta(ge=0, le=MAX_AMOUNT)] = 0


class Currencies(Struct, frozen=True):
    """What other services read of the content `ledger`, as in `sources.content(digest, Currencies)`."""

    currencies: dict[str, CurrencyTerms] = {}


def currency_names(content: Any) -> dict[str, str]:
    """Each currency's name by its id, runes first. `content` is the ledger's, or `Currencies`."""
    return {RUNES: RUNES_NAME} | {currency: terms.name for currency, terms in content.currencies.items()}


class OpenWallet(PlayerCommand, frozen=True):
    """Any accepted command opens a wallet. This one does nothing else."""


class ClaimDaily(PlayerCommand, frozen=True):
    pass


class ReadBalance(Command, frozen=True, omit_defaults=True):
    cause: Cause
    currency: Currency = RUNES


class Credit(Command, frozen=True, omit_defaults=True):
    """A service that acts for an operator names them in `by`, with their `reason`.

    What is `owed` was promised earlier, and is credited even if the content no longer has its currency.
    """

    amount: Amount
    account: Account
    purpose: Token
    cause: Cause
    currency: Currency = RUNES
    by: OperatorName | None = None
    reason: Reason | None = None
    owed: bool = False


class Debit(Command, frozen=True, omit_defaults=True):
    amount: Amount
    account: Account
    purpose: Token
    cause: Cause
    currency: Currency = RUNES


class Pay(Command, frozen=True):
    """Debit all of `price` or none. The answer is `price_paid` or `debit_declined`, and never a refusal."""

    price: Price
    account: Account
    purpose: Token
    cause: Cause


class PayOut(Command, frozen=True, omit_defaults=True):
    """Credit `amount` and `rake` from an escrow, and in the same record debit `rake` to its own account."""

    amount: Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]
    account: EscrowAccount
    cause: Cause
    currency: Currency = RUNES
    rake: Annotated[int, Meta(ge=0, le=MAX_AMOUNT)] = 0
    purpose: Token = "payout"


class TakeBack(Command, frozen=True, omit_defaults=True):
    """Debit what is available of each amount, as for a refund. The answer is always `taken_back`."""

    amounts: Price
    account: Account
    purpose: Token
    cause: Cause
    by: OperatorName | None = None
    reason: Reason | None = None


class CreditLoot(Command, frozen=True):
    """Mint `amount` runes, or as much of it as the day's limit leaves."""

    amount: Amount
    cause: Cause


class Hold(Command, frozen=True, omit_defaults=True):
    """Set an amount aside for an escrow. It stays in the balance, but can't be spent.

    `purpose` is that of the debit, if it is captured.
    """

    hold: HoldId
    amount: Amount
    account: EscrowAccount
    cause: Cause
    currency: Currency = RUNES
    purpose: Token = "stake"


class Capture(Command, frozen=True, omit_defaults=True):
    """Move what a hold has to its account. With `amount`, only that much, and the rest is freed."""

    hold: HoldId
    amount: Amount | None = None


class Release(Command, frozen=True):
    """Free what a hold has. If the hold hasn't arrived, it will be declined when it does."""

    hold: HoldId


class GrantRunes(Command, frozen=True, omit_defaults=True):
    """A service that acts for an operator names them in `by`."""

    amount: Amount
    reason: Reason
    by: OperatorName | None = None
    currency: Currency = RUNES


class CorrectRunes(Command, frozen=True, omit_defaults=True):
    """Make up for `cause`, against the mint. A `partial` debit takes what there is, and isn't refused."""

    direction: Literal["credit", "debit"]
    amount: Amount
    reason: Reason
    by: OperatorName | None = None
    cause: Cause | None = None
    partial: bool = False
    currency: Currency = RUNES


class WalletOpened(Event, frozen=True):
    pass


class CurrencyOpened(Event, frozen=True):
    """The wallet has this currency from here on. The credit of its starting amount follows, if it has one."""

    currency: str
    name: str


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


class CurrencyCredited(Movement, frozen=True, kw_only=True):
    """`amount` and `balance` are in `currency`, which is never runes."""

    currency: str


class CurrencyDebited(Movement, frozen=True, kw_only=True):
    """`amount` and `balance` are in `currency`, which is never runes."""

    currency: str


CREDITS = (RunesCredited, CurrencyCredited)
DEBITS = (RunesDebited, CurrencyDebited)
MOVEMENTS: tuple[type[Movement], ...] = (*CREDITS, *DEBITS)


def currency_of(entry: Movement) -> str:
    return entry.currency if isinstance(entry, CurrencyCredited | CurrencyDebited) else RUNES


def gain_of(entry: Movement) -> int:
    """What the wallet gained, which is negative for a debit."""
    return entry.amount if isinstance(entry, CREDITS) else -entry.amount


class PricePaid(Event, frozen=True):
    """A debit follows for each currency of `price`."""

    price: dict[str, int]
    account: str
    purpose: str
    cause: str


class TakenBack(Event, frozen=True):
    """A debit follows for each currency in `taken`. `shortfall` is what the wallet no longer had."""

    taken: dict[str, int]
    shortfall: dict[str, int]
    account: str
    purpose: str
    cause: str


class DebitDeclined(Event, frozen=True, omit_defaults=True):
    """Of a price, it tells of the first currency that falls short, in the order of their ids."""

    amount: int
    account: str
    purpose: str
    cause: str
    available: int
    currency: str = RUNES


class BalanceRead(Event, frozen=True, omit_defaults=True):
    balance: int
    available: int
    cause: str
    currency: str = RUNES


class HoldPlaced(Event, frozen=True, omit_defaults=True):
    hold: str
    amount: int
    account: str
    cause: str
    currency: str = RUNES
    purpose: str = "stake"


class HoldDeclined(Event, frozen=True, omit_defaults=True):
    """`code` is `insufficient_runes`, `hold_closed` or `too_many_holds`. The id is closed."""

    hold: str
    amount: int
    cause: str
    code: str
    available: int
    currency: str = RUNES


class HoldCaptured(Event, frozen=True, omit_defaults=True):
    """A debit of `amount` follows."""

    hold: str
    amount: int
    cause: str
    currency: str = RUNES


class HoldReleased(Event, frozen=True, omit_defaults=True):
    """`amount` is 0 and `cause` is null if no such hold was open."""

    hold: str
    amount: int
    cause: str | None
    currency: str = RUNES


class LootCounted(Event, frozen=True):
    """A `runes_credited` follows unless `amount` is 0. `day` counts UTC days since 1970."""

    day: int
    amount: int
    withheld: int
    cause: str


class DailyClaimed(Event, frozen=True):
    day: int


class CorrectionFellShort(Event, frozen=True, omit_defaults=True):
    """A partial correction couldn't take `amount` of what it asked for."""

    amount: int
    cause: str
    by: str
    reason: str
    currency: str = RUNES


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
    Pay,
    PayOut,
    TakeBack,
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
    CurrencyOpened,
    CurrencyCredited,
    CurrencyDebited,
    PricePaid,
    TakenBack,
)
