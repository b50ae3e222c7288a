"""Reads one payment, or a page of a player's."""

from msgspec import Struct

from runebus.extension import Store, events_in
from runebus_contracts.payments import PAYER, PaymentListed
from runebus_contracts.players import stream_of
from runebus_domain.payments import PAYMENT, PaymentView, view


class ListedPayment(Struct, frozen=True):
    """`at` is when it was first reported for the player, in ms since 1970."""

    at: int
    payment: PaymentView


class PaymentPage(Struct, frozen=True):
    """`next` is the `before` of the next page, or null on the last."""

    payments: list[ListedPayment]
    next: int | None


async def read_payment(store: Store, stream: str) -> PaymentView | None:
    loaded = await store.load(PAYMENT, stream)
    return view(stream, loaded.state) if loaded.version else None


async def payments_of(store: Store, player: str, before: int | None, limit: int) -> PaymentPage:
    """The newest first."""
    stream = stream_of(player, PAYER)
    until = await store.version(stream)
    if before is not None:
        until = min(until, before - 1)
    if not until:
        return PaymentPage([], None)
    after = max(until - limit, 0)
    found = [
        ListedPayment(record.at, payment)
        async for record in store.records(stream, after, until)
        for listed in events_in(record, PaymentListed)
        if (payment := await read_payment(store, listed.payment))
    ]
    return PaymentPage(found[::-1], after + 1 if after else None)


async def all_payments_of(store: Store, player: str) -> list[ListedPayment]:
    return (await payments_of(store, player, None, await store.version(stream_of(player, PAYER)))).payments
