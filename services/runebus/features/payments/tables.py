"""What analysts get of payments. A transaction's id leads to a person at the provider, so they get none."""

from collections.abc import AsyncIterator

from msgspec import Struct

from runebus.extension import Record, Store, events_in
from runebus.extension.tables import Columns, Shown, StoredTable, Time, View
from runebus_contracts.payments import KIND, ShortfallRecorded
from runebus_domain.payments import PAYMENT, view
from runebus_domain.payments.amounts import amounts_in

_FIELDS = "amount at bundle by currency out_of player product provider quantity shortfall status test"
SHOWN = Shown(_FIELDS.split())


class StateRow(Struct, frozen=True):
    payment: str
    version: int
    time: Time
    provider: str
    player: str | None
    product: str | None
    quantity: int | None
    status: str
    paid: Time | None
    amount: int | None
    amount_refunded: int | None
    currency: str | None
    test: bool
    has_shortfall: bool


class ShortfallRow(Struct, frozen=True):
    payment: str
    time: Time
    player: str | None
    sort: str
    id: str
    amount: int


async def state_rows(record: Record, store: Store) -> AsyncIterator[StateRow]:
    steps = [step async for step in store.replay(PAYMENT, record.stream, record.version)]
    payment = view(record.stream, steps[-1].state)
    yield StateRow(
        payment=record.stream,
        version=record.version,
        time=Time(record.at),
        provider=payment.provider,
        player=payment.player,
        product=payment.product,
        quantity=payment.quantity,
        status=payment.status,
        paid=None if payment.paid_at is None else Time(payment.paid_at),
        amount=payment.amount,
        amount_refunded=payment.amount_refunded,
        currency=payment.currency,
        test=payment.test,
        has_shortfall=bool(payment.shortfall),
    )


async def shortfall_rows(record: Record, store: Store) -> AsyncIterator[ShortfallRow]:
    player = (await anext(state_rows(record, store))).player
    for event in events_in(record, ShortfallRecorded):
        for (sort, id), amount in amounts_in(event.shortfall).items():
            yield ShortfallRow(record.stream, Time(record.at), player, sort, id, amount)


TABLES: list[StoredTable | View | Columns] = [
    StoredTable(
        "payment_states",
        "a payment after each report",
        row=StateRow,
        kind=KIND,
        rows=state_rows,
        listed=False,
    ),
    View(
        "payments",
        "each payment in real money, as it stands",
        """SELECT * EXCLUDE (version) RENAME (time AS changed) FROM stored.payment_states
           QUALIFY version = max(version) OVER (PARTITION BY payment)""",
    ),
    StoredTable(
        "payment_shortfalls",
        "each currency, item or pack that a refund couldn't take back",
        row=ShortfallRow,
        kind=KIND,
        rows=shortfall_rows,
        events=[ShortfallRecorded],
    ),
    View(
        "revenue",
        "each day, provider, product and currency that was paid for, without tests",
        """SELECT paid::DATE AS day, provider, product, currency, count(*) AS payments,
                  count(DISTINCT player) AS payers, sum(amount)::BIGINT AS gross,
                  sum(amount_refunded)::BIGINT AS refunded, gross - refunded AS net
           FROM payments WHERE paid IS NOT NULL AND NOT test GROUP BY ALL""",
    ),
]
