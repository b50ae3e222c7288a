"""Payments in real money: what a provider reports of one, and what follows from that."""

import hashlib
from enum import StrEnum
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from runebus_contracts.bundles import Bundle
from runebus_contracts.ids import STREAM, StreamName, Token, whole
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import OperatorName, Reason

SERVICE = "payments"
KIND = "payment"
# A player's own stream, which lists their payments.
PAYER = "payer"

# The purposes of the bundles that are given and taken back. Their cause is the payment's stream.
PURCHASE = "purchase"
REFUND = "refund"

MAX_TRANSACTION_CHARS = 1_000
MAX_QUANTITY = 100
MAX_MONEY = 10**12
MAX_DISPUTES = 16

Transaction = Annotated[
    str,
    Meta(
        pattern=whole(
            rf"[!-~]{{1,{MAX_TRANSACTION_CHARS}}}",
            f"1 to {MAX_TRANSACTION_CHARS:,} visible ASCII characters, with no space",
        )
    ),
]
Buyer = Annotated[str, Meta(pattern=whole(rf"(?=player\.){STREAM}", "a player such as player.0.x7"))]
Money = Annotated[
    int, Meta(ge=0, le=MAX_MONEY, description="In the currency's smallest unit, such as cents.")
]
SomeMoney = Annotated[int, Meta(ge=1, le=MAX_MONEY, description="In the currency's smallest unit.")]
Currency = Annotated[str, Meta(pattern=whole("[A-Za-z]{3}", "a currency's three letters, such as USD"))]
Progress: TypeAlias = Literal["pending", "failed", "paid"]
DisputeStatus: TypeAlias = Literal["open", "won", "lost"]


class PaymentCode(StrEnum):
    # It tells nothing new. To whoever reports, that is success.
    ALREADY_KNOWN = "already_known"
    OTHER_PURCHASE = "other_purchase"
    UNKNOWN_PRODUCT = "unknown_product"
    BUNDLE_TOO_LARGE = "bundle_too_large"
    BAD_REFUND = "bad_refund"
    TOO_MANY_DISPUTES = "too_many_disputes"
    WRONG_STREAM = "wrong_stream"
    BAD_SIGNATURE = "bad_signature"


def payment_stream(provider: str, transaction: str) -> str:
    """Every store has partition 0, so neither the player nor more partitions can lead to a second stream."""
    digest = hashlib.blake2b(f"{provider} {transaction}".encode(errors="replace"), digest_size=16)
    return f"{KIND}.0.{digest.hexdigest()}"


class Report(Command, frozen=True, omit_defaults=True):
    """Something that a provider says of a transaction. Send it to `payment_stream(provider, transaction)`."""

    provider: Token
    transaction: Transaction


class ReportPayment(Report, frozen=True):
    """It is delivered when it is `paid`. `test` marks one from a provider's sandbox."""

    player: Buyer
    product: Token
    quantity: Annotated[int, Meta(ge=1, le=MAX_QUANTITY)] = 1
    amount: Money | None = None
    currency: Currency | None = None
    status: Progress = "paid"
    test: bool = False


class RefundPayment(Report, frozen=True):
    """Without `amount`, all of it. `amount` is the total refunded so far, and `out_of` what was paid."""

    amount: SomeMoney | None = None
    out_of: SomeMoney | None = None
    by: OperatorName | None = None
    reason: Reason | None = None


class ReportDispute(Report, frozen=True):
    """`dispute` is the provider's id for it. One that is `lost` counts as a whole refund."""

    dispute: Annotated[str, Meta(min_length=1, max_length=200)]
    status: DisputeStatus


class RecordShortfall(Command, frozen=True):
    shortfall: Bundle


class ListPayment(Command, frozen=True):
    payment: StreamName


class TransactionSeen(Event, frozen=True):
    """A payment's first event, whichever report comes first."""

    provider: str
    transaction: str


class PaymentReported(Event, frozen=True, omit_defaults=True):
    """`bundle` is the product's at this moment, times the quantity."""

    player: str
    product: str
    name: str
    quantity: int
    bundle: Bundle
    amount: int | None = None
    currency: str | None = None
    test: bool = False


class PaymentFailed(Event, frozen=True):
    pass


class PaymentPaid(Event, frozen=True):
    at: int


class PaymentDelivered(Event, frozen=True):
    """`bundle` lacks whatever was refunded first."""

    player: str
    bundle: Bundle


class PaymentRefunded(Event, frozen=True, omit_defaults=True):
    """The share that is refunded by now is `amount / out_of`."""

    amount: int = 1
    out_of: int = 1
    by: str | None = None
    reason: str | None = None


class DisputeReported(Event, frozen=True):
    dispute: str
    status: DisputeStatus


class PaymentTakenBack(Event, frozen=True, omit_defaults=True):
    """The player loses what is left of `bundle`. A `shortfall_recorded` follows for what is gone."""

    player: str
    bundle: Bundle
    by: str | None = None
    reason: str | None = None


class ShortfallRecorded(Event, frozen=True):
    shortfall: Bundle


class PaymentListed(Event, frozen=True):
    payment: str


COMMANDS: tuple[type[Command], ...] = (ReportPayment, RefundPayment, ReportDispute, RecordShortfall)
EVENTS: tuple[type[Event], ...] = (
    TransactionSeen,
    PaymentReported,
    PaymentFailed,
    PaymentPaid,
    PaymentDelivered,
    PaymentRefunded,
    DisputeReported,
    PaymentTakenBack,
    ShortfallRecorded,
)
