"""All that is known of one transaction. No fact is ever undone, so the order of reports doesn't matter."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import payments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import Event
from runebus_domain.payments.amounts import minus, plus, scaled

NOTHING = Bundle()


class Payment(Struct, frozen=True):
    provider: str = ""
    transaction: str = ""
    purchase: messages.PaymentReported | None = None
    has_failed: bool = False
    paid_at: int | None = None
    # The share that was refunded, as a fraction.
    refunded: tuple[int, int] = (0, 1)
    disputes: dict[str, messages.DisputeStatus] = {}
    delivered: Bundle = NOTHING
    taken_back: Bundle = NOTHING
    shortfall: Bundle = NOTHING

    @property
    def returned(self) -> tuple[int, int]:
        """The share of the money that has gone back, by refunds or by a dispute."""
        return (1, 1) if "lost" in self.disputes.values() else self.refunded

    @property
    def due(self) -> Bundle:
        """What the player has paid for. What a refund takes is rounded down."""
        if self.purchase is None or self.paid_at is None:
            return NOTHING
        return minus(self.purchase.bundle, scaled(self.purchase.bundle, *self.returned))


def evolve(payment: Payment, event: Event) -> Payment:
    match event:
        case messages.TransactionSeen():
            return replace(payment, provider=event.provider, transaction=event.transaction)
        case messages.PaymentReported():
            return replace(payment, purchase=event)
        case messages.PaymentFailed():
            return replace(payment, has_failed=True)
        case messages.PaymentPaid():
            return replace(payment, paid_at=event.at)
        case messages.PaymentRefunded():
            return replace(payment, refunded=(event.amount, event.out_of))
        case messages.DisputeReported():
            return replace(payment, disputes={**payment.disputes, event.dispute: event.status})
        case messages.PaymentDelivered():
            return replace(payment, delivered=plus(payment.delivered, event.bundle))
        case messages.PaymentTakenBack():
            return replace(payment, taken_back=plus(payment.taken_back, event.bundle))
    assert isinstance(event, messages.ShortfallRecorded)
    return replace(payment, shortfall=plus(payment.shortfall, event.shortfall))
