"""The section of `runebus stats` that says where runes come from and go."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from runebus.extension.tables import Query, Section, TextTable, day_table
from runebus_domain.kernel import Text

# A null day has the whole period's figures.
_FLOWS = """
SELECT day, purpose, sum(sources), sum(sinks) FROM flows WHERE day >= epoch_ms($since)::DATE
GROUP BY GROUPING SETS ((day, purpose), (purpose)) ORDER BY sum(sources) - sum(sinks) DESC, purpose
"""
_DAYS = """
SELECT day, sources, sinks, supply, in_wallets, in_escrow, day >= epoch_ms($since)::DATE
FROM supply ORDER BY day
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
    """`supply` is what wallets and escrows hold now."""

    supply: int
    flows: list[Flow]
    days: list[RuneDay]


def rune_figures(query: Query) -> Runes:
    flows: defaultdict[date | None, list[Flow]] = defaultdict(list)
    for day, *flow in query(_FLOWS):
        flows[day].append(Flow(*flow))
    days, supply = [], 0
    for day, sources, sinks, supply, in_wallets, in_escrow, is_wanted in query(_DAYS):
        if is_wanted:
            days.append(RuneDay(day, sources, sinks, supply, in_wallets, in_escrow, flows[day]))
    return Runes(supply, flows[None], days)


def rune_text(runes: Runes) -> Iterator[Text | TextTable]:
    yield f"Supply: {runes.supply:,}" + ("" if runes.days else ". No runes moved.")
    if runes.days:
        yield ""
        yield TextTable(
            ("Purpose", "Sources", "Sinks"),
            [(flow.purpose, flow.sources, flow.sinks) for flow in runes.flows],
        )
        yield from day_table(
            ("Day", "Sources", "Sinks", "Supply", "In escrow"),
            [(day.day, day.sources, day.sinks, day.supply, day.in_escrow) for day in runes.days],
        )


RUNES = Section("runes", shape=Runes, figures=rune_figures, text=rune_text)
