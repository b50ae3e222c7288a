from typing import Literal, TypeAlias

from msgspec import Struct

from runebus_contracts.bundles import Bundle
from runebus_domain.payments.state import Payment

Status: TypeAlias = Literal[
    "unreported", "pending", "failed", "delivered", "disputed", "partly_refunded", "refunded", "charged_back"
]


class PaymentView(Struct, frozen=True, kw_only=True):
    """`id` is its stream. `player` is null if only a refund or a dispute has come. `paid_at` is in ms.

    `taken_back` is what refunds asked for, and `shortfall` is the part of it that the player no longer had.
    """

    id: str
    provider: str
    transaction: str
    status: Status
    player: str | None = None
    product: str | None = None
    name: str | None = None
    quantity: int | None = None
    amount: int | None = None
    currency: str | None = None
    amount_refunded: int | None = None
    test: bool = False
    paid_at: int | None
    bundle: Bundle | None = None
    delivered: Bundle
    taken_back: Bundle
    shortfall: Bundle


def view(stream: str, payment: Payment) -> PaymentView:
    bought = {}
    if (purchase := payment.purchase) is not None:
        part, whole = payment.returned
        bought = {name: getattr(purchase, name) for name in purchase.__struct_fields__}
        bought["amount_refunded"] = purchase.amount and purchase.amount * part // whole
    return PaymentView(
        id=stream,
        provider=payment.provider,
        transaction=payment.transaction,
        status=_status(payment),
        paid_at=payment.paid_at,
        delivered=payment.delivered,
        taken_back=payment.taken_back,
        shortfall=payment.shortfall,
        **bought,
    )


def _status(payment: Payment) -> Status:
    part, whole = payment.refunded
    if "lost" in payment.disputes.values():
        return "charged_back"
    if part == whole:
        return "refunded"
    if payment.purchase is None:
        return "unreported"
    if payment.paid_at is None:
        return "failed" if payment.has_failed else "pending"
    if "open" in payment.disputes.values():
        return "disputed"
    return "partly_refunded" if part else "delivered"
