import sys
from typing import Annotated

from cyclopts import App, Parameter, validators

from runebus.client import Refused
from runebus.extension import RunebusError, Store
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    Player,
    StoreFlags,
    Why,
    moment,
    operator,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.payments.actions import Refund, refund_action
from runebus.features.payments.following import follow_up
from runebus.features.payments.reading import payments_of, read_payment
from runebus.features.payments.words import price_of, product_of
from runebus_contracts import bundles, gacha
from runebus_contracts import payments as messages
from runebus_contracts.errors import Refusal
from runebus_domain.payments import PAYMENT, PaymentView, current_products
from runebus_domain.payments.decider import refund_preview

GROUP = "Economy"

payment = App(help="Report, refund and look up payments in real money.")

Provider = Annotated[str, Parameter(help="Who took the money, such as stripe or apple.")]
Transaction = Annotated[str, Parameter(help="The provider's id for the payment.")]


@payment.command
def report(
    provider: Provider,
    transaction: Transaction,
    player: Player,
    product: str,
    /,
    *,
    quantity: int = 1,
    amount: int | None = None,
    currency: str | None = None,
    test: bool = False,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Deliver a payment that its provider has confirmed. Reporting it again changes nothing.

    Parameters
    ----------
    product
        Its id in the content `payments`.
    quantity
        How many of the product were bought.
    amount
        What was paid, in the currency's smallest unit: 499 for $4.99.
    currency
        Such as USD.
    test
        It is from the provider's sandbox, and no revenue.
    """
    actor, ids = operator(by), _tidy(provider, transaction)

    async def work(context: CliContext) -> None:
        buyer = await context.find_player(player)
        paid = messages.ReportPayment(*ids, buyer, product.strip(), quantity, amount, currency, test=test)
        await _send(context, paid, actor, json)

    run(store, work)


@payment.command
def refund(
    provider: Provider,
    transaction: Transaction,
    /,
    *,
    why: Why,
    amount: int | None = None,
    out_of: int | None = None,
    early: bool = False,
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Take back what is left of a payment. It moves no money: refund that at the provider.

    Parameters
    ----------
    amount
        For a partial refund, the total that has been refunded so far, in the currency's smallest unit.
    out_of
        What was paid, if the payment's report didn't say.
    early
        Accept a transaction that hasn't been reported yet. The refund holds when it is.
    """
    ids = _tidy(provider, transaction)

    async def work(context: CliContext) -> None:
        if not early:
            await _find(context.store, *ids, advice="; check the id, or add --early")
        action, stream = (
            refund_action(has_packs=gacha.SERVICE in context.services),
            messages.payment_stream(*ids),
        )
        is_repeat = await _is_refunded(context.store, stream, messages.RefundPayment(*ids, amount, out_of))
        if not is_repeat:
            await context.act(action, stream, Refund(amount, out_of, *ids), by=by, why=why)
        await _conclude(context, await _find(context.store, *ids), is_repeat, json)

    run(store, work)


@payment.command
def show(
    provider: Provider, transaction: Transaction, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Show a payment: what it delivered, what was taken back, and what couldn't be."""

    async def work(context: CliContext) -> None:
        found = await _find(context.store, *_tidy(provider, transaction))
        if json:
            say_json(found)
        else:
            await _tell(context, found)

    run(store, work)


@payment.command(name="list")
def list_payments(
    player: Player,
    /,
    *,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10_000))] = 50,
    before: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """List a player's payments, newest first.

    Parameters
    ----------
    limit
        How many.
    before
        The page before's `next`.
    """

    async def work(context: CliContext) -> None:
        page = await payments_of(context.store, await context.find_player(player), before, limit)
        if json:
            say_json(page)
            return
        rows = [[moment(each.at), *_row(each.payment)] for each in page.payments]
        if rows:
            say_table(["When", "Provider", "Transaction", "Product", "Price", "Status"], rows)
        else:
            say("There are no payments.")
        if page.next is not None:
            print(f"For earlier payments, add --before {page.next}.", file=sys.stderr)

    run(store, work)


@payment.command
def products(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """List what can be bought for real money."""

    async def work(context: CliContext) -> None:
        found, names = (
            await context.store.with_content(current_products),
            await bundles.names_in_force(context.store),
        )
        if json:
            say_json(found)
        else:
            rows = [[id, each.name, bundles.in_words(each.bundle, names)] for id, each in found.items()]
            say_table(["Id", "Name", "Gives"], rows)

    run(store, work)


def _tidy(provider: str, transaction: str) -> tuple[str, str]:
    """Another spelling would be another payment."""
    return provider.strip().lower(), transaction.strip()


async def _find(store: Store, provider: str, transaction: str, advice: str = "") -> PaymentView:
    if (found := await read_payment(store, messages.payment_stream(provider, transaction))) is None:
        raise RunebusError(f"nothing has been reported of {transaction!r} at {provider}{advice}")
    return found


async def _send(context: CliContext, report: messages.Report, actor: str, json: bool) -> None:
    stream = messages.payment_stream(report.provider, report.transaction)
    try:
        record = await context.send(stream, report, actor=actor)
    except Refused as refused:
        if refused.refusal.code != messages.PaymentCode.ALREADY_KNOWN:
            raise
        record = None
    if record is not None:
        look = follow_up(context.store, record, has_packs=gacha.SERVICE in context.services)
        await context.wait_for(look, "it is on record")
    await _conclude(
        context, await _find(context.store, report.provider, report.transaction), not record, json
    )


async def _is_refunded(store: Store, stream: str, report: messages.RefundPayment) -> bool:
    due = refund_preview((await store.load(PAYMENT, stream)).state, report)
    return isinstance(due, Refusal) and due.code == messages.PaymentCode.ALREADY_KNOWN


async def _conclude(context: CliContext, found: PaymentView, is_repeat: bool, json: bool) -> None:
    if json:
        say_json({"payment": found, "repeat": is_repeat})
        return
    if is_repeat:
        say("Nothing changed: this was reported before.")
    await _tell(context, found)


async def _tell(context: CliContext, found: PaymentView) -> None:
    names = await bundles.names_in_force(context.store)
    player = found.player or "(not reported yet)"
    say_table(["Provider", "Transaction", "Product", "Price", "Status", "Player"], [[*_row(found), player]])
    for label, bundle in (
        ("Delivered", found.delivered),
        ("Refunded", found.taken_back),
        ("Already gone, and so not taken back", found.shortfall),
    ):
        if bundle:
            say(f"{label}: {bundles.in_words(bundle, names)}")


def _row(found: PaymentView) -> list[str]:
    status = found.status.replace("_", " ") + " (a test)" * found.test
    return [found.provider, found.transaction, product_of(found), price_of(found), status]
