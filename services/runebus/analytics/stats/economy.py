"""Where runes come from and go, and how pulls compare with their odds."""

from collections import defaultdict
from datetime import date

from runebus.analytics.stats.figures import Filters, Flow, PullRate, RuneDay, Runes
from runebus.analytics.tables.engine import Connection
from runebus_domain.kernel.intervals import Rate

# A null day has the whole period's figures.
_FLOWS = """
SELECT day, purpose, sum(sources), sum(sinks) FROM flows WHERE day >= epoch_ms($since)::DATE
GROUP BY GROUPING SETS ((day, purpose), (purpose)) ORDER BY sum(sources) - sum(sinks) DESC, purpose
"""
_DAYS = """
SELECT day, sources, sinks, supply, in_wallets, in_escrow, day >= epoch_ms($since)::DATE
FROM supply ORDER BY day
"""
# A banner whose odds were changed has a row for each set of them.
_PULLS = """
SELECT banner, rarity, sum(hits), sum(cards), base_rate, long_run_rate, sum(expected) / sum(cards),
       (sum(hits) - sum(expected)) / nullif(sqrt(sum(variance)), 0)
FROM pull_odds WHERE epoch_ms(time) >= $since
GROUP BY banner, rarity, base_rate, long_run_rate ORDER BY banner, min(tier), min(time)
"""


def rune_figures(connection: Connection, filters: Filters) -> Runes:
    since = filters.named("since")
    flows: defaultdict[date | None, list[Flow]] = defaultdict(list)
    for day, *flow in connection.execute(_FLOWS, since).fetchall():
        flows[day].append(Flow(*flow))
    days, supply = [], 0
    for day, sources, sinks, supply, in_wallets, in_escrow, is_wanted in connection.execute(
        _DAYS, since
    ).fetchall():
        if is_wanted:
            days.append(RuneDay(day, sources, sinks, supply, in_wallets, in_escrow, flows[day]))
    return Runes(supply, flows[None], days)


def pull_figures(connection: Connection, filters: Filters) -> list[PullRate]:
    return [
        PullRate(banner, rarity, Rate.observed(hits, cards), *odds)
        for banner, rarity, hits, cards, *odds in connection.execute(
            _PULLS, filters.named("since")
        ).fetchall()
    ]
