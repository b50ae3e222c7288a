import math
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runebus_domain.gacha import Album, card_odds, tier_odds
from runebus_domain.gacha.shop.files import read_banner
from runebus_domain.gacha.shop.odds import long_run_rates
from runebus_domain.gacha.shop.rates import SCALE, Rates, Tier
from runebus_domain.gacha.shop.table import PullInputs, Table, draw
from runebus_domain.kernel.content import ContentError
from tests.gacha.trinkets import CROWN, RAT, SHOP, SWORD, shop_for, stock_of

GENSHIN = (Tier("five_star", 0.006, 74, 0.06, 90), Tier("rest"))
OURS = SHOP.banners["standard"].tiers


def test_the_genshin_model_takes_62_297332_pulls():
    assert f"{tier_odds(GENSHIN)[0].mean_pulls:.6f}" == "62.297332"


def test_our_banner_gives_the_published_long_run_rates():
    assert [f"{tier.long_run_rate:.6%}" for tier in tier_odds(OURS)[:2]] == ["1.608229%", "9.240301%"]
    assert sum(long_run_rates(OURS)) == 1


@pytest.mark.parametrize(
    ("tiers", "rates"),
    [
        ((Tier("a", 0.1), Tier("b")), ("1/10", "9/10")),
        ((Tier("only"),), ("1",)),
        ((Tier("a", 0, hard_pity=4), Tier("b")), ("1/4", "3/4")),
        ((Tier("a", 0.5, hard_pity=1), Tier("b")), ("1", "0")),
        ((Tier("a", 0, 1, 0.5), Tier("b")), ("2/3", "1/3")),
        # Both are due on every fourth pull, and the rarer takes it.
        ((Tier("a", 0, hard_pity=4), Tier("b", 0, hard_pity=2), Tier("c")), ("1/4", "1/4", "1/2")),
    ],
)
def test_small_tables_give_what_arithmetic_gives(tiers, rates):
    assert long_run_rates(tiers) == tuple(map(Fraction, rates))


@st.composite
def small_tables(draw):
    tiers = []
    for name in "abc"[: draw(st.integers(1, 3))]:
        soft = draw(st.none() | st.tuples(st.integers(1, 4), st.sampled_from([0.25, 0.4]))) or (None, None)
        tiers.append(
            Tier(name, draw(st.sampled_from([0.05, 0.2, 0.3])), *soft, draw(st.none() | st.integers(2, 6)))
        )
    return (*tiers, Tier("rest"))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(small_tables())
def test_the_odds_are_where_the_chain_of_counts_settles(tiers):
    rates = Rates(tiers)
    spread = {rates.start: 1.0}
    for _ in range(300):
        # Staying put half the time keeps a periodic chain from swinging, and doesn't move where it settles.
        onward, hits = Counter({counts: share / 2 for counts, share in spread.items()}), [0.0] * len(tiers)
        for counts, share in spread.items():
            for tier, chance in enumerate(rates.chances(counts)):
                if chance:
                    hits[tier] += share * chance / SCALE
                    onward[rates.after(counts, tier)] += share * chance / SCALE / 2
        spread = onward
    assert hits == pytest.approx(list(map(float, long_run_rates(tiers))), abs=1e-6)


@pytest.mark.parametrize(("tiers", "draws"), [(OURS, 1_000_000), (GENSHIN, 200_000)], ids=["ours", "genshin"])
@pytest.mark.long
def test_seeded_draws_agree_with_the_odds_and_never_pass_hard_pity(tiers, draws):
    table = Table(tiers, tuple((2 * n, 2 * n + 1) for n in range(len(tiers))), (), 20)
    seen, pity, waits, longest = Counter(), {}, [0, 0], [0, 0]
    for nonce in range(draws // 200):
        cards, pity = draw(table, PullInputs("secret", "mine", nonce, 10, pity))
        for drawn in cards:
            seen[drawn.card] += 1
            for tier in (0, 1):
                waits[tier] += 1
                if drawn.card // 2 <= tier:
                    longest[tier], waits[tier] = max(longest[tier], waits[tier]), 0
    for card, count in seen.items():
        rate = long_run_rates(tiers)[card // 2] / 2
        # Pity only narrows the spread, so four binomial deviations is a safe bound.
        assert abs(count - draws * rate) < 4 * math.sqrt(draws * rate * (1 - rate))
    assert len(seen) == 2 * len(tiers)
    assert longest == [81, 21] if tiers is OURS else 74 < longest[0] <= 90


def test_a_pull_is_pinned_by_a_test_vector():
    cards, pity = draw(stock_of().table("standard"), PullInputs("secret", "mine", 0, 1, {"epic": 19}))
    assert ([drawn.card for drawn in cards], pity) == ([3, 5, 1, 3, 3], {"legendary": 5, "epic": 3})


def test_cards_share_their_tier_evenly_and_an_owned_single_leaves_the_pool():
    stock = stock_of()
    table = stock.table("standard")
    assert {each.card: each.base_rate for each in card_odds(stock, table)}[CROWN] == pytest.approx(0.513 / 3)
    left = card_odds(stock, table, [CROWN, RAT])
    assert {each.card: each.base_rate for each in left if each.rarity == "common"} == {
        RAT: 0.2565,
        SWORD: 0.2565,
    }
    assert sum(each.long_run_rate for each in left) == pytest.approx(1)


def test_the_shop_shows_a_player_how_near_pity_is():
    standard, _ = shop_for(Album(pity={"legendary": 30, "epic": 20})).banners
    assert [(each.count, each.due_in, each.next_rate) for each in standard.pity] == [(30, 51, 0), (20, 1, 1)]


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        ({}, "needs a `rate`"),
        ({"rate": 7}, r"tiers\[0\].rate: expected a number .* 1, not 7"),
        ({"rate": float("nan")}, r"tiers\[0\].rate"),
        ({"rate": 0.9}, "add up to 1.2"),
        ({"rate": 0.1, "hard_pitty": 9}, "unknown field `hard_pitty`"),
        ({"rate": 0.1, "hard_pity": 0}, "hard_pity"),
        ({"rate": 0.1, "soft_pity_from": 9}, "or neither"),
        ({"rate": 0.1, "soft_pity_from": 9, "soft_pity_step": 1e-9}, "add a `hard_pity`"),
        ({"rate": 0.1, "hard_pity": 2_000}, "combinations"),
        ({"rate": 0.1, "name": "B"}, "two tiers"),
    ],
)
def test_tiers_that_make_no_table_are_refused_with_the_cause(first, cause):
    tiers = [{"name": "a", **first}, {"name": "b", "rate": 0.3, "hard_pity": 200}, {"name": "c"}]
    with pytest.raises(ContentError, match=cause):
        read_banner({"tiers": tiers}, "x.toml")


def test_the_last_tier_may_state_what_is_left_but_nothing_else():
    read_banner({"tiers": [{"name": "a", "rate": 0.487}, {"name": "b", "rate": 0.513}]}, "")
    with pytest.raises(ContentError, match=r"the others leave 0\.513"):
        read_banner({"tiers": [{"name": "a", "rate": 0.487}, {"name": "b", "rate": 0.5}]}, "")
