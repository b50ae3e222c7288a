"""Turns Stripe's signed events into reports. It never calls Stripe, and so needs no API key.

A transaction is a PaymentIntent, since sessions, charges and disputes all name theirs. Only the fields below
are read, so a customer's name, address and card reach neither the store nor the log.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from runebus.extension import RunebusError
from runebus.extension.http import Denied, GatewayCode
from runebus_contracts import payments as messages
from runebus_contracts.mismatch import Mismatch, read_as

T = TypeVar("T")

PROVIDER = "stripe"
SECRET_VARIABLE = "RUNEBUS_STRIPE_WEBHOOK_SECRET"
MAX_EVENT_BYTES = 256 * 1024

# Any other status is a stage of a dispute that is still open.
_DISPUTE_ENDS: dict[str, messages.DisputeStatus] = {
    "lost": "lost",
    "won": "won",
    "warning_closed": "won",
    "prevented": "won",
}


class _Data(Struct):
    object: Raw


class _Event(Struct):
    type: str
    data: _Data
    livemode: bool
    # A connected account, whose sessions somebody else writes.
    account: str | None = None


class _Session(Struct):
    id: str
    mode: str
    payment_status: str
    payment_intent: str | None = None
    client_reference_id: str | None = None
    amount_total: int | None = None
    currency: str | None = None
    metadata: dict[str, str] | None = None


class _Charge(Struct):
    amount_captured: int
    amount_refunded: int
    refunded: bool
    payment_intent: str | None = None


class _Dispute(Struct):
    id: str
    status: str
    payment_intent: str | None = None


def read_event(body: bytes, signature: str) -> messages.Report | None:
    """None for an event that says nothing of a payment of ours. Raises `Denied`."""
    _check_signature(body, signature)
    event = _decode(body, _Event)
    if event.account is not None or event.type not in _READERS:
        return None
    return _READERS[event.type](event)


def _secrets() -> list[str]:
    """There may be several, as while one replaces another."""
    return os.environ.get(SECRET_VARIABLE, "").replace(",", " ").split()


def _library() -> Any:
    try:
        import stripe
    except ImportError:
        raise RunebusError(f"{SECRET_VARIABLE} needs Stripe's library: install runebus[stripe]") from None
    return stripe


def _check_signature(body: bytes, signature: str) -> None:
    if not (secrets := _secrets()):
        raise Denied(GatewayCode.NOT_FOUND, f"this server takes no events from Stripe; see {SECRET_VARIABLE}")
    stripe = _library()
    for secret in secrets:
        # The library's own message can quote a part of the secret.
        with suppress(stripe.SignatureVerificationError, UnicodeError, TypeError):
            stripe.WebhookSignature.verify_header(body, signature, secret, stripe.Webhook.DEFAULT_TOLERANCE)
            return
    raise Denied(messages.PaymentCode.BAD_SIGNATURE, "the signature is missing, wrong or over 5 minutes old")


def _decode(raw: bytes | Raw, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(raw, type=shape)
    except msgspec.DecodeError as error:
        raise Denied(
            GatewayCode.BAD_REQUEST, f"this isn't one of Stripe's snapshot events: {error}"
        ) from None


def _session(event: _Event) -> messages.Report | None:
    session = _decode(event.data.object, _Session)
    metadata = {name.strip().lower(): value.strip() for name, value in (session.metadata or {}).items()}
    if session.mode != "payment" or "runebus_product" not in metadata:
        return None
    status = "paid" if session.payment_status in ("paid", "no_payment_required") else "pending"
    quantity = metadata.get("runebus_quantity", "1")
    fields = {
        "provider": PROVIDER,
        # A session that a coupon has made free has no PaymentIntent.
        "transaction": session.payment_intent or session.id,
        # A Payment Link's `client_reference_id` can hold no dot.
        "player": (session.client_reference_id or "").strip().replace("_", ".", 2 * _lacks_dots(session)),
        "product": metadata["runebus_product"],
        "quantity": int(quantity) if quantity.isdecimal() else quantity,
        "amount": session.amount_total,
        "currency": session.currency,
        "status": "failed" if event.type.endswith("_failed") else status,
        "test": not event.livemode,
    }
    try:
        return read_as(fields, messages.ReportPayment)
    except Mismatch as error:
        raise Denied(GatewayCode.BAD_REQUEST, f"{fields['transaction']}: {error}") from None


def _lacks_dots(session: _Session) -> bool:
    return "." not in (session.client_reference_id or "")


def _refund(event: _Event) -> messages.Report | None:
    charge = _decode(event.data.object, _Charge)
    if charge.payment_intent is None or not charge.amount_refunded:
        return None
    if charge.refunded or charge.amount_refunded >= charge.amount_captured:
        return messages.RefundPayment(PROVIDER, charge.payment_intent)
    return messages.RefundPayment(
        PROVIDER, charge.payment_intent, charge.amount_refunded, charge.amount_captured
    )


def _dispute(event: _Event) -> messages.Report | None:
    dispute = _decode(event.data.object, _Dispute)
    if dispute.payment_intent is None:
        return None
    status = _DISPUTE_ENDS.get(dispute.status, "open")
    return messages.ReportDispute(PROVIDER, dispute.payment_intent, dispute.id, status)


_READERS: dict[str, Callable[[_Event], messages.Report | None]] = {
    "checkout.session.completed": _session,
    "checkout.session.async_payment_succeeded": _session,
    "checkout.session.async_payment_failed": _session,
    "charge.refunded": _refund,
    "charge.dispute.created": _dispute,
    "charge.dispute.closed": _dispute,
}

if _secrets():
    # A gateway that lacks the library refuses to start, and its slow import holds up no move.
    _library()
