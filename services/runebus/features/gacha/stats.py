"""The section of `runebus stats` that compares pulls with their odds."""

from collections.abc import Iterator

from msgspec import Struct

from runebus.extension.tables import Query, Rate, Section, TextTable, rate_text
from runebus_domain.kernel import Text

# A banner whose odds were changed has a row for each set of them.
_PULLS = """
SELECT banner, rarity, sum(hits), sum(cards), base_rate, long_run_rate, sum(expected) / sum(cards),
       (sum(hits) - sum(expected)) / nullif(sqrt(sum(variance)), 0)
FROM pull_odds WHERE epoch_ms(time) >= $since
GROUP BY banner, rarity, base_rate, long_run_rate ORDER BY banner, min(tier), min(time)
"""


class PullRate(Struct, frozen=True):
    """`expected_rate` allows for each player's pity. `deviation` from it is in standard deviations."""

    banner: str
    rarity: str
    observed: Rate
    base_rate: float
    long_run_rate: float
    expected_rate: float
    deviation: float | None


def pull_figures(query: Query) -> list[PullRate]:
    return [
        PullRate(banner, rarity, Rate.observed(hits, cards), *odds)
        for banner, rarity, hits, cards, *odds in query(_PULLS)
    ]


def pull_text(pulls: list[PullRate]) -> Iterator[Text | TextTable]:
    if not pulls:
        yield "No cards were pulled."
        return
    yield TextTable(
        ("Banner", "Rarity", "Cards", "Hits", "Observed", "Base", "Long run", "Expected", "Deviation"),
        [
            (
                pull.banner,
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


PULLS = Section("pulls", shape=list[PullRate], figures=pull_figures, text=pull_text)
