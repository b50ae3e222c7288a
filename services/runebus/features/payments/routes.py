"""Routes for a studio's server, for Stripe, and for a player's own payments."""

import secrets
from typing import Annotated

import msgspec
import structlog
from litestar import get, post
from litestar.params import JSONBody, QueryParameter

from runebus.extension.http import (
    DEFAULT_LIMIT,
    Before,
    Denied,
    GatewayCode,
    GatewayRequest,
    Limit,
    PlayerInPath,
)
from runebus.features.payments import stripe_webhooks
from runebus.features.payments.reading import PaymentPage, payments_of, read_payment
from runebus_contracts import payments as messages
from runebus_contracts.gateway import Outcome
from runebus_contracts.payments import PaymentCode, payment_stream
from runebus_domain.payments import PaymentView, Product, current_products

SCOPE = "payments"
# Loading a payment takes about as long as reading this many records.
RECORDS_PER_PAYMENT = 10

log = structlog.get_logger()


class Reported(msgspec.Struct, frozen=True):
    """`repeat` is true if the report told nothing new."""

    payment: PaymentView
    repeat: bool


@post("/v1/operator/payments", scope=SCOPE, status_code=200)
async def report_payment(request: GatewayRequest, data: JSONBody[messages.ReportPayment]) -> Reported:
    """Report a payment that its provider has confirmed. It is delivered once, however often you do."""
    await request.require_player(data.player)
    return await _report(request, data)


@post("/v1/operator/payments/refunds", scope=SCOPE, status_code=200)
async def report_refund(request: GatewayRequest, data: JSONBody[messages.RefundPayment]) -> Reported:
    """Report a refund, which takes back what is left of its share. It may come before its payment."""
    return await _report(request, data)


@post("/v1/operator/payments/disputes", scope=SCOPE, status_code=200)
async def report_dispute(request: GatewayRequest, data: JSONBody[messages.ReportDispute]) -> Reported:
    """Report a dispute or its end. One that is lost counts as a whole refund."""
    return await _report(request, data)


@get("/v1/operator/payments", access="support", scope=SCOPE)
async def find_payment(
    request: GatewayRequest,
    provider: Annotated[str, QueryParameter(max_length=64)],
    transaction: Annotated[str, QueryParameter(max_length=messages.MAX_TRANSACTION_CHARS)],
) -> PaymentView:
    """A payment, by its provider's transaction id."""
    return await _payment(request, payment_stream(provider.strip().lower(), transaction.strip()))


@get("/v1/operator/players/{player:str}/payments", access="support", scope=SCOPE)
async def list_players_payments(
    request: GatewayRequest, player: PlayerInPath, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> PaymentPage:
    """A player's payments, newest first."""
    await request.require_player(player)
    return await _page(request, player, before, limit)


@get("/v1/payments", access="player")
async def list_own_payments(
    request: GatewayRequest, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> PaymentPage:
    """Your payments, newest first."""
    return await _page(request, request.user.actor, before, limit)


@get("/v1/products", access="player", scope=SCOPE)
async def list_products(request: GatewayRequest) -> dict[str, Product]:
    """What can be bought for real money, by id. The prices are the provider's."""
    return await request.with_content(current_products)


@post(
    "/v1/payments/stripe",
    access="anyone",
    status_code=204,
    raw_body=True,
    request_max_body_size=stripe_webhooks.MAX_EVENT_BYTES,
)
async def receive_stripe_event(request: GatewayRequest) -> None:
    """Stripe's webhook. Stripe sends an event again, for days, until it gets a success."""
    try:
        report = stripe_webhooks.read_event(await request.body(), request.headers.get("stripe-signature", ""))
        if report is not None:
            await _report_for_stripe(request, report)
    except Denied as denial:
        if denial.refusal.code not in (GatewayCode.NOT_FOUND, PaymentCode.BAD_SIGNATURE):
            log.warning("an event of Stripe's is refused", cause=denial.refusal.message)
        raise


async def _report_for_stripe(request: GatewayRequest, report: messages.Report) -> None:
    stream = payment_stream(report.provider, report.transaction)
    if isinstance(report, messages.ReportPayment):
        known = await read_payment(request.store, stream)
        # An operator may have put a mistaken session right by reporting it for the right player.
        if known is not None and known.paid_at is not None:
            return
        if not await request.player_exists(report.player):
            raise Denied(GatewayCode.BAD_REQUEST, f"{report.transaction}: there is no player {report.player}")
    _is_repeat(await request.send_as_service(stripe_webhooks.PROVIDER, stream, report, id=_new_id()))


async def _report(request: GatewayRequest, report: messages.Report) -> Reported:
    stream = payment_stream(report.provider, report.transaction)
    repeat = _is_repeat(await request.send_as_operator(stream, report, id=_new_id()))
    return Reported(await _payment(request, stream), repeat)


def _new_id() -> str:
    """The payment itself knows a repeat. Under a fixed id, a refusal would outlast its cause."""
    return secrets.token_hex(12)


def _is_repeat(outcome: Outcome) -> bool:
    if outcome.error is not None and outcome.error.code != PaymentCode.ALREADY_KNOWN:
        raise Denied(outcome.error.code, outcome.error.message)
    return outcome.error is not None


async def _payment(request: GatewayRequest, stream: str) -> PaymentView:
    if (payment := await read_payment(request.store, stream)) is None:
        raise Denied(GatewayCode.NOT_FOUND, "nothing has been reported of that transaction")
    return payment


async def _page(request: GatewayRequest, player: str, before: int | None, limit: int) -> PaymentPage:
    page = await payments_of(request.store, player, before, limit)
    request.charge_for_reading(RECORDS_PER_PAYMENT * len(page.payments))
    return page


ROUTES = [
    report_payment,
    report_refund,
    report_dispute,
    find_payment,
    list_players_payments,
    list_own_payments,
    list_products,
    receive_stripe_event,
]
