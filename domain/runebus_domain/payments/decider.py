"""A report adds facts. Then the player is given, or loses, whatever makes their share what the facts say."""

from functools import reduce

import msgspec

from runebus_contracts import payments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.messages import Command, Event, type_name
from runebus_contracts.payments import PaymentCode
from runebus_domain.kernel import AggregateDecider, Context, acting_operator
from runebus_domain.payments.amounts import minus, scaled
from runebus_domain.payments.products import current_products
from runebus_domain.payments.reactions import ACTOR
from runebus_domain.payments.state import Payment, evolve

# A late report of an earlier stage tells nothing. A loss is final, since the goods were taken for it.
_DISPUTE_STAGES = (None, "open", "won", "lost")


def decide(payment: Payment, command: Command, context: Context) -> list[Event] | Refusal:
    if isinstance(command, messages.RecordShortfall):
        if minus(command.shortfall, minus(payment.taken_back, payment.shortfall)):
            return Refusal(PaymentCode.BAD_REFUND, "that is more than was taken back for this payment")
        return _unless_ours(command, context) or [messages.ShortfallRecorded(command.shortfall)]
    assert isinstance(command, messages.Report)
    if not (is_service(context.actor) or is_operator(context.actor)):
        return Refusal(Code.FORBIDDEN, f"only a service or an operator may send {type_name(command)}")
    if context.stream != (stream := messages.payment_stream(command.provider, command.transaction)):
        return Refusal(PaymentCode.WRONG_STREAM, f"this transaction's stream is {stream}")
    if isinstance(facts := _new_facts(payment, command, context), Refusal):
        return facts
    if not facts:
        return Refusal(PaymentCode.ALREADY_KNOWN, "this has been reported before, and nothing changes")
    if not payment.provider:
        facts.insert(0, messages.TransactionSeen(command.provider, command.transaction))
    return [*facts, *_settle(reduce(evolve, facts, payment), facts[-1])]


def _new_facts(payment: Payment, report: messages.Report, context: Context) -> list[Event] | Refusal:
    if isinstance(report, messages.ReportPayment):
        return _payment(payment, report, context)
    if isinstance(report, messages.RefundPayment):
        by = acting_operator(report.by, context) if report.by or is_operator(context.actor) else None
        return by if isinstance(by, Refusal) else _refund(payment, report, by)
    assert isinstance(report, messages.ReportDispute)
    known = payment.disputes.get(report.dispute)
    if known is None and len(payment.disputes) >= messages.MAX_DISPUTES:
        return Refusal(PaymentCode.TOO_MANY_DISPUTES, f"a payment may have {messages.MAX_DISPUTES} disputes")
    is_new = _DISPUTE_STAGES.index(report.status) > _DISPUTE_STAGES.index(known)
    return [messages.DisputeReported(report.dispute, report.status)] if is_new else []


def _payment(payment: Payment, report: messages.ReportPayment, context: Context) -> list[Event] | Refusal:
    facts: list[Event] = []
    if (first := payment.purchase) is None:
        if isinstance(purchase := _purchase(report, context), Refusal):
            return purchase
        facts.append(purchase)
    elif (first.player, first.product, first.quantity) != (report.player, report.product, report.quantity):
        cause = f"this transaction was reported for {first.player}, as {first.quantity} of {first.product}"
        return Refusal(PaymentCode.OTHER_PURCHASE, cause)
    if payment.paid_at is None and report.status == "paid":
        facts.append(messages.PaymentPaid(context.at))
    elif payment.paid_at is None and report.status == "failed" and not payment.has_failed:
        facts.append(messages.PaymentFailed())
    return facts


def _purchase(report: messages.ReportPayment, context: Context) -> messages.PaymentReported | Refusal:
    if (report.amount is None) != (report.currency is None):
        return Refusal(Code.BAD_COMMAND, "give both `amount` and `currency`, or neither")
    products = current_products(context.sources)
    if (product := products.get(report.product)) is None:
        known = ", ".join(products) or "none"
        return Refusal(
            PaymentCode.UNKNOWN_PRODUCT, f"no product has the id {report.product}; there are {known}"
        )
    try:
        bundle = msgspec.convert(msgspec.to_builtins(scaled(product.bundle, report.quantity)), Bundle)
    except msgspec.ValidationError:
        cause = f"{report.quantity} of {report.product} are more than one bundle may hold"
        return Refusal(PaymentCode.BUNDLE_TOO_LARGE, cause)
    currency = report.currency and report.currency.upper()
    return messages.PaymentReported(
        report.player,
        report.product,
        product.name,
        report.quantity,
        bundle,
        report.amount,
        currency,
        report.test,
    )


def refund_preview(payment: Payment, report: messages.RefundPayment) -> Bundle | Refusal:
    """What the refund would ask back."""
    if isinstance(facts := _refund(payment, report, None), Refusal):
        return facts
    if not facts:
        return Refusal(PaymentCode.ALREADY_KNOWN, "that much has been refunded already")
    return _excess(evolve(payment, facts[0]))


def _refund(payment: Payment, report: messages.RefundPayment, by: str | None) -> list[Event] | Refusal:
    amount, out_of = report.amount, report.out_of or (payment.purchase and payment.purchase.amount)
    if amount is None:
        amount = out_of = 1
    elif not out_of:
        return Refusal(PaymentCode.BAD_REFUND, "what was paid isn't known here; give that too, as `out_of`")
    elif amount > out_of:
        return Refusal(
            PaymentCode.BAD_REFUND, f"a refund of {amount:,} is more than the {out_of:,} that was paid"
        )
    is_more = amount * payment.refunded[1] > payment.refunded[0] * out_of
    return [messages.PaymentRefunded(amount, out_of, by, report.reason)] if is_more else []


def _settle(payment: Payment, fact: Event) -> list[Event]:
    if payment.purchase is None:
        return []
    player = payment.purchase.player
    if isinstance(fact, messages.PaymentPaid):
        return [messages.PaymentDelivered(player, payment.due)] if payment.due else []
    excess = _excess(payment)
    by, reason = (fact.by, fact.reason) if isinstance(fact, messages.PaymentRefunded) else (None, None)
    return [messages.PaymentTakenBack(player, excess, by, reason)] if excess else []


def _excess(payment: Payment) -> Bundle:
    return minus(minus(payment.delivered, payment.taken_back), payment.due)


def _unless_ours(command: Command, context: Context) -> Refusal | None:
    if context.actor != ACTOR:
        return Refusal(Code.FORBIDDEN, f"only {ACTOR} may send {type_name(command)}")
    return None


def _list(count: int, command: messages.ListPayment, context: Context) -> list[Event] | Refusal:
    return _unless_ours(command, context) or [messages.PaymentListed(command.payment)]


# A refund can come months later, so a payment never ends. It rests in the archive until a report comes.
PAYMENT = AggregateDecider(
    kind=messages.KIND,
    initial=Payment(),
    commands=messages.COMMANDS,
    events=messages.EVENTS,
    decide=decide,
    evolve=evolve,
    may_rest=lambda payment: True,
)
# Each record names one payment, so a page of the list is a range of versions.
PAYER: AggregateDecider[int] = AggregateDecider(
    kind=messages.PAYER,
    initial=0,
    commands=[messages.ListPayment],
    events=[messages.PaymentListed],
    decide=_list,
    evolve=lambda count, event: count + 1,
    may_rest=lambda count: True,
)
