"""The sections of `runebus stats` that say where runes and the other currencies come from and go."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from runebus.extension.tables import Query, Section, TextTable, day_table
from runebus_contracts import ledger
from runebus_domain.kernel import Text

# A null day has the whole period's figures.
_FLOWS = """
SELECT currency, day, purpose, sum(sources), sum(sinks) FROM {} WHERE day >= epoch_ms($since)::DATE
GROUP BY GROUPING SETS ((currency, day, purpose), (currency, purpose))
ORDER BY sum(sources) - sum(sinks) DESC, purpose
"""
_DAYS = """
SELECT currency, day, sources, sinks, supply, in_wallets, in_escrow, day >= epoch_ms($since)::DATE
FROM {} ORDER BY currency, day
"""


class Flow(Struct, frozen=True):
    purpose: str
    sources: int
    sinks: int


class RuneDay(Struct, frozen=True):
    day: date
    sources: int
    sinks: int
    supply: int
    in_wallets: int
    in_escrow: int
    flows: list[Flow]


class Runes(Struct, frozen=True):
    """The figures of runes, or of another currency. `supply` is what wallets and escrows hold now."""

    supply: int
    flows: list[Flow]
    days: list[RuneDay]


class OtherCurrencies(Struct, frozen=True):
    """Each currency besides runes that has ever moved."""

    by_id: dict[str, Runes]


def _figures(query: Query, source: str) -> dict[str, Runes]:
    """`source` is a query in which `{}` stands for `flows` or `supply`."""
    flows: defaultdict[tuple[str, date | None], list[Flow]] = defaultdict(list)
    for currency, day, *flow in query(_FLOWS.format(source.format("flows"))):
        flows[currency, day].append(Flow(*flow))
    days: defaultdict[str, list[RuneDay]] = defaultdict(list)
    supplies = {}
    for row in query(_DAYS.format(source.format("supply"))):
        currency, day, sources, sinks, supply, in_wallets, in_escrow, is_wanted = row
        supplies[currency] = supply
        if is_wanted:
            days[currency].append(
                RuneDay(day, sources, sinks, supply, in_wallets, in_escrow, flows[currency, day])
            )
    return {each: Runes(supply, flows[each, None], days[each]) for each, supply in supplies.items()}


def rune_figures(query: Query) -> Runes:
    figures = _figures(query, f"(SELECT '{ledger.RUNES}' AS currency, * FROM {{}})")
    return figures.get(ledger.RUNES, Runes(0, [], []))


def currency_figures(query: Query) -> OtherCurrencies:
    return OtherCurrencies(_figures(query, f"(FROM currency_{{}} WHERE currency <> '{ledger.RUNES}')"))


def _text(figures: Runes, heading: str, currency: str) -> Iterator[Text | TextTable]:
    yield f"{heading}: {figures.supply:,}" + ("" if figures.days else f". No {currency} moved.")
    if figures.days:
        yield ""
        yield TextTable(
            ("Purpose", "Sources", "Sinks"),
            [(flow.purpose, flow.sources, flow.sinks) for flow in figures.flows],
        )
        yield from day_table(
            ("Day", "Sources", "Sinks", "Supply", "In escrow"),
            [(day.day, day.sources, day.sinks, day.supply, day.in_escrow) for day in figures.days],
        )


def rune_text(runes: Runes) -> Iterator[Text | TextTable]:
    return _text(runes, "Supply", ledger.RUNES)


def currency_text(currencies: OtherCurrencies) -> Iterator[Text | TextTable]:
    if not currencies.by_id:
        yield "No currency besides runes has moved."
    for number, (currency, figures) in enumerate(currencies.by_id.items()):
        yield from [""] if number else []
        yield from _text(figures, f"Supply of {currency}", currency)


RUNES = Section("runes", shape=Runes, figures=rune_figures, text=rune_text)
CURRENCIES = Section("currencies", shape=OtherCurrencies, figures=currency_figures, text=currency_text)
