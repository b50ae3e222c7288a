"""The section of `runebus stats` that says how the offers sell."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from runebus.extension.tables import Query, Section, TextTable
from runebus_domain.kernel import Text

_RECENT = "(FROM offer_orders WHERE epoch_ms(time) >= $since)"
_OFFERS = f"""
SELECT offer, count_if(status = 'delivered') AS sold, count(DISTINCT player) FILTER (status = 'delivered'),
       count_if(status = 'refunded'), count_if(status = 'cancelled')
FROM {_RECENT} GROUP BY offer ORDER BY sold DESC, offer
"""
_TAKINGS = f"""
SELECT offer, part.key, sum(part.value)
FROM (SELECT offer, unnest(map_entries(price)) AS part FROM {_RECENT} WHERE status = 'delivered')
GROUP BY ALL ORDER BY ALL
"""


class OfferSales(Struct, frozen=True):
    """`sold`, `buyers` and `takings` (by currency) leave out the orders that were refunded or cancelled."""

    offer: str
    sold: int
    buyers: int
    refunded: int
    cancelled: int
    takings: dict[str, int]


def offer_figures(query: Query) -> list[OfferSales]:
    takings: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for offer, currency, amount in query(_TAKINGS):
        takings[offer][currency] = amount
    return [
        OfferSales(offer, sold, buyers, refunded, cancelled, takings[offer])
        for offer, sold, buyers, refunded, cancelled in query(_OFFERS)
    ]


def offer_text(offers: list[OfferSales]) -> Iterator[Text | TextTable]:
    if not offers:
        yield "No offer was ordered."
        return
    rows = [
        (each.offer, each.sold, each.buyers, each.refunded, each.cancelled, _amounts(each.takings))
        for each in offers
    ]
    yield TextTable(("Offer", "Sold", "Buyers", "Refunded", "Cancelled", "Takings"), rows)


def _amounts(by_currency: dict[str, int]) -> str:
    return ", ".join(f"{amount:,} {currency}" for currency, amount in by_currency.items()) or "-"


OFFERS = Section("offers", shape=list[OfferSales], figures=offer_figures, text=offer_text)
