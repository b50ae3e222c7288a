"""The section of `runebus stats` that says what players have paid in real money."""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from runebus.extension.tables import Query, Section, TextTable
from runebus.features.payments.words import money
from runebus_domain.kernel import Text

_SUMS = """
SELECT currency, {0}, count(*), count(DISTINCT player), sum(amount), coalesce(sum(amount_refunded), 0)
FROM payments
WHERE paid::DATE >= epoch_ms($since)::DATE AND NOT test AND amount IS NOT NULL AND currency IS NOT NULL
GROUP BY ALL ORDER BY ALL
"""


class Takings(Struct, frozen=True):
    """`gross` and `refunded` are in the currency's smallest unit. A refund counts on its payment's day."""

    payments: int
    payers: int
    gross: int
    refunded: int


class Revenue(Struct, frozen=True):
    """What was paid in one currency, such as `USD`, without tests."""

    currency: str
    total: Takings
    products: dict[str, Takings]
    days: dict[date, Takings]


def revenue_figures(query: Query) -> list[Revenue]:
    found = {
        currency: Revenue(currency, Takings(*sums), {}, {})
        for currency, _, *sums in query(_SUMS.format("NULL"))
    }
    for currency, product, *sums in query(_SUMS.format("coalesce(product, 'unknown')")):
        found[currency].products[product] = Takings(*sums)
    for currency, day, *sums in query(_SUMS.format("paid::DATE")):
        found[currency].days[day] = Takings(*sums)
    return list(found.values())


def revenue_text(revenues: list[Revenue]) -> Iterator[Text | TextTable]:
    if not revenues:
        yield "Nothing was paid."
        return
    rows = [
        (
            product,
            each.payments,
            each.payers,
            *(
                money(amount, revenue.currency)
                for amount in (each.gross, each.refunded, each.gross - each.refunded)
            ),
        )
        for revenue in revenues
        for product, each in (*revenue.products.items(), (f"All in {revenue.currency}", revenue.total))
    ]
    yield TextTable(("Product", "Payments", "Payers", "Gross", "Refunded", "Net"), rows)


PAYMENTS = Section("payments", shape=list[Revenue], figures=revenue_figures, text=revenue_text)
