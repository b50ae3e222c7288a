"""The section of `runebus stats` that compares pulls with their odds."""

from collections.abc import Iterator

from msgspec import Struct

from runebus.extension.tables import Query, Rate, Section, TextTable, rate_text
from runebus_domain.kernel import Text

# A banner whose tiers were changed has all its rarities again for each set of odds, numbered from the oldest.
_PULLS = """
WITH recent AS (FROM pull_odds WHERE epoch_ms(time) >= $since),
published AS (
    SELECT banner, shop, list_sort(list(DISTINCT (tier, rarity, base_rate, long_run_rate)::VARCHAR)) AS odds
    FROM recent GROUP BY banner, shop
),
chosen AS (FROM recent JOIN published USING (banner, shop)),
sets AS (
    SELECT banner, odds, row_number() OVER (PARTITION BY banner ORDER BY min(time), odds) AS odds_set,
           epoch_ms(min(time)) AS first_at, epoch_ms(max(time)) AS last_at
    FROM chosen GROUP BY banner, odds
)
SELECT banner, rarity, sum(hits), sum(cards), base_rate, long_run_rate, sum(expected) / sum(cards),
       (sum(hits) - sum(expected)) / nullif(sqrt(sum(variance)), 0), odds_set, first_at, last_at
FROM chosen JOIN sets USING (banner, odds)
GROUP BY banner, odds_set, first_at, last_at, tier, rarity, base_rate, long_run_rate
ORDER BY banner, odds_set, tier
"""


class PullRate(Struct, frozen=True):
    """`expected_rate` allows for each player's pity. `deviation` from it is in standard deviations.

    `odds_set` counts the banner's sets of odds from 1. The set's first and last pulls are in ms since 1970.
    """

    banner: str
    rarity: str
    observed: Rate
    base_rate: float
    long_run_rate: float
    expected_rate: float
    deviation: float | None
    odds_set: int
    first_at: int
    last_at: int


def pull_figures(query: Query) -> list[PullRate]:
    return [
        PullRate(banner, rarity, Rate.observed(hits, cards), *odds)
        for banner, rarity, hits, cards, *odds in query(_PULLS)
    ]


def pull_text(pulls: list[PullRate]) -> Iterator[Text | TextTable]:
    if not pulls:
        yield "No cards were pulled."
        return
    changed = {pull.banner for pull in pulls if pull.odds_set > 1}
    yield TextTable(
        ("Banner", "Rarity", "Cards", "Hits", "Observed", "Base", "Long run", "Expected", "Deviation"),
        [
            (
                f"{pull.banner}, odds {pull.odds_set}" if pull.banner in changed else pull.banner,
                pull.rarity,
                pull.observed.of,
                pull.observed.count,
                rate_text(pull.observed, 2),
                *(f"{rate:.2%}" for rate in (pull.base_rate, pull.long_run_rate, pull.expected_rate)),
                "-" if pull.deviation is None else f"{pull.deviation:+.1f} sd",
            )
            for pull in pulls
        ],
    )
    yield "Base and long run are the published odds. Expected is what they give with each player's pity."
    if changed:
        yield "Where a banner's odds were changed, each set is counted apart, and odds 1 is the oldest."


PULLS = Section("pulls", shape=list[PullRate], figures=pull_figures, text=pull_text)
