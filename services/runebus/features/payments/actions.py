"""An operator's refund, in the console and on the command line."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from runebus.client import Refused
from runebus.extension import RunebusError, Store
from runebus.extension.actions import Action, ActionContext, Done, Fields
from runebus.features.payments.following import follow_up
from runebus.features.payments.reading import read_payment
from runebus.features.payments.words import product_of
from runebus_contracts import bundles
from runebus_contracts import payments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.errors import Refusal
from runebus_domain.payments import PAYMENT
from runebus_domain.payments.decider import refund_preview
from runebus_domain.payments.viewer import PaymentView, view

_HELP = "For a part: all that has been refunded so far, in the currency's smallest unit, such as cents."
_HIDDEN = Meta(extra={"input": "hidden"})


class Refund(Fields, frozen=True):
    amount: Annotated[messages.SomeMoney | None, Meta(title="Amount refunded", description=_HELP)] = None
    out_of: Annotated[messages.SomeMoney | None, _HIDDEN] = None
    # Only for a payment of which nothing is known yet.
    provider: Annotated[str, _HIDDEN] = ""
    transaction: Annotated[str, _HIDDEN] = ""


async def in_words(store: Store, bundle: Bundle) -> str:
    return bundles.in_words(bundle, await bundles.names_in_force(store))


def refund_action(*, has_packs: bool) -> Action[Refund]:
    async def preview(context: ActionContext, fields: Refund) -> str:
        payment = (await context.store.load(PAYMENT, context.subject)).state
        if isinstance(due := refund_preview(payment, await _report(context, fields)), Refusal):
            raise RunebusError(due.message)
        if not due or payment.purchase is None:
            return "The refund will be on record, and nothing is taken from a player. It moves no money."
        lost, product = await in_words(context.store, due), product_of(view("", payment))
        return (
            f"{payment.purchase.player} will lose what is left of {lost}, for {product}. "
            f"It moves no money: refund that at {payment.provider}."
        )

    async def perform(context: ActionContext, fields: Refund) -> Done:
        store, report = context.store, await _report(context, fields)
        try:
            version = (await context.send(context.subject, report)).version
        except Refused as refused:
            # The provider's own report came first.
            if refused.refusal.code != messages.PaymentCode.ALREADY_KNOWN:
                raise
        else:
            # The answer to a retry has no events.
            record = await anext(store.records(context.subject, version - 1, version))
            await context.wait_for(follow_up(store, record, has_packs=has_packs), "the refund is on record")
        payment = await read_payment(store, context.subject)
        assert payment is not None
        text = "The refund is on record."
        if payment.taken_back:
            refunded = await in_words(store, payment.taken_back)
            text = f"The refunds of {product_of(payment)} ask {refunded} back from {payment.player}."
        if payment.shortfall:
            text += f" Already gone: {await in_words(store, payment.shortfall)}."
        return Done(text, payment)

    return Action(
        "refund_payment",
        "Refund",
        # Not the kind, since a refund may come before its payment's stream exists.
        about="transaction",
        fields=Refund,
        preview=preview,
        perform=perform,
        private=["transaction"],
        support=True,
        concerns=_buyer,
        irreversible=True,
    )


async def _known(context: ActionContext) -> PaymentView | None:
    with suppress(ValueError):
        if context.subject.startswith(f"{messages.KIND}."):
            return await read_payment(context.store, context.subject)
    return None


async def _buyer(context: ActionContext) -> str | None:
    return known.player if (known := await _known(context)) else None


async def _report(context: ActionContext, fields: Refund) -> messages.RefundPayment:
    ids = fields.provider, fields.transaction
    if context.subject != messages.payment_stream(*ids):
        if (known := await _known(context)) is None:
            raise RunebusError(f"there is no payment {context.subject}")
        ids = known.provider, known.transaction
    return messages.RefundPayment(*ids, fields.amount, fields.out_of, reason=context.reason or None)
