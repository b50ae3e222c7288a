import pytest
from msgspec.structs import replace

from runebus.host.content.loading import load_content
from runebus.testing import given
from runebus_contracts import rewards as m
from runebus_contracts.bundles import Bundle
from runebus_domain.rewards import CONTENT, GIFT, REWARDS, redact, view
from runebus_domain.rewards.content import Quest, RewardsContent, Streak
from runebus_domain.rewards.periods import DAY_MS, periods_of
from runebus_domain.rewards.state import MATCHES_KEPT

ANN, ADA = "player.0.ann", "operator.ada"
# 5 January 2026.
MONDAY = 20_458
NOON = MONDAY * DAY_MS + DAY_MS // 2


def runes(amount):
    return Bundle({"runes": amount})


def quest(goal, reward, **fields):
    return Quest("A quest", "Do it.", "match_finished", "everyone", goal=goal, reward=runes(reward), **fields)


OURS = RewardsContent(
    streak=Streak((runes(1), runes(2), runes(3))),
    daily={"play": quest(2, 20), "best": quest(5, 50, scope="match")},
    weekly={"play": quest(3, 300)},
)


def new(content=OURS):
    return given(REWARDS, stream="rewards.0.ann", at=NOON, content={"rewards": content})


def paid(spec):
    return [each.bundle.currencies["runes"] for each in spec.events if isinstance(each, m.RewardEarned)]


def played(spec, name, ended=NOON, at=None, **daily):
    count = m.CountMatch(f"match.0.{name}", ended, daily or {"play": 1}, {} if daily else {"play": 1})
    return spec.when(count, actor=m.ACTOR, at=at or ended)


def voided(spec, name):
    return spec.when(m.DiscountMatch(f"match.0.{name}", ADA, "cheating"), actor=m.ACTOR)


def revoked(spec):
    return [each.bundle.currencies["runes"] for each in spec.events if isinstance(each, m.RewardRevoked)]


def test_a_streak_rises_begins_again_after_its_last_day_and_breaks_with_a_missed_one():
    spec, rewards = new(), []
    for day in (0, 1, 2, 3, 4, 6):
        seen = view(spec.state, OURS, NOON + day * DAY_MS).streak
        spec = spec.when(m.ClaimStreak(), actor=ANN, at=NOON + day * DAY_MS)
        after = view(spec.state, OURS, NOON + day * DAY_MS).streak
        assert (seen.can_claim, after.can_claim, after.today) == (True, False, seen.today)
        assert [seen.rewards[seen.today].currencies["runes"]] == paid(spec)
        rewards += [(after.length, *paid(spec))]
    assert rewards == [(1, 1), (2, 2), (3, 3), (4, 1), (5, 2), (1, 1)]


def test_the_day_turns_at_midnight_utc_and_a_clock_that_steps_back_gives_no_second_claim():
    midnight = (MONDAY + 1) * DAY_MS
    first = new().when(m.ClaimStreak(), actor=ANN, at=MONDAY * DAY_MS)
    first.when(m.ClaimStreak(), actor=ANN, at=midnight - 1).then_refused("already_claimed")
    second = first.when(m.ClaimStreak(), actor=ANN, at=midnight)
    assert paid(second) == [2]
    second.when(m.ClaimStreak(), actor=ANN, at=midnight - 1).then_refused("already_claimed")


def test_content_without_a_streak_has_nothing_to_claim():
    new(RewardsContent()).when(m.ClaimStreak(), actor=ANN).then_refused("no_streak")
    assert not view(new().state, RewardsContent(), NOON).streak.can_claim


@pytest.mark.parametrize(
    "command",
    [
        m.CountMatch("match.0.a", NOON, {"play": 9}, {}),
        m.RewardAchievement("a", "A", "match.0.a", runes(9)),
        m.ReceiveGift("a", runes(9), ADA, "why not"),
    ],
)
def test_a_player_cannot_reward_themself(command):
    new().when(command, actor=ANN).then_refused("forbidden")


def test_a_quest_pays_once_in_each_period_and_the_week_turns_on_monday():
    spec, rewards = new(), []
    for number, day in enumerate((0, 0, 0, 0, 6, 6, 7, 7, 7)):
        rewards.append(paid(spec := played(spec, f"m{number}", NOON + day * DAY_MS)))
    assert rewards == [[], [20], [300], [], [], [20], [], [20], [300]]
    played(spec, "m8", NOON + 7 * DAY_MS).then_refused("already_counted")


def test_a_match_counts_for_the_day_on_which_it_ended_if_it_is_heard_of_within_a_week():
    spec = played(played(new(), "a"), "b", NOON + DAY_MS)
    assert paid(played(spec, "late", NOON, at=NOON + 7 * DAY_MS)) == [20, 300]
    played(spec, "late", NOON, at=NOON + 8 * DAY_MS).then_refused("quests_closed")


def test_a_void_takes_back_only_a_reward_that_needed_the_match_and_it_can_be_earned_again():
    three = played(played(played(new(), "a"), "b"), "c")
    first = three.state.earned[f"daily:{MONDAY}"]["play"]
    two = voided(three, "a")
    one = voided(two, "b")
    assert (revoked(two), revoked(one)) == ([300], [20])
    assert view(one.state, OURS, NOON).latest == ()
    voided(one, "b").then_refused("not_counted")
    again = played(one, "d")
    assert paid(again) == [20]
    assert again.events[-1].cause != first.cause


def test_a_quest_of_one_match_takes_the_best_and_falls_back_to_the_next_after_a_void():
    spec = played(played(new(), "a", best=3), "b", best=4)
    assert paid(spec) == []
    spec = played(spec, "c", best=5)
    assert paid(spec) == [50]
    assert revoked(voided(spec, "a")) == []
    spec = voided(spec, "c")
    assert revoked(spec) == [50]
    assert spec.state.progress[f"daily:{MONDAY}"]["best"] == 4


def test_the_state_stays_small_however_long_a_player_plays():
    spec = new()
    for number in range(240):
        spec = played(spec, f"m{number}", NOON + number // 8 * DAY_MS)
    assert (len(spec.state.matches), len(spec.state.progress)) == (MATCHES_KEPT, 8 + 2)


def test_a_pools_quests_take_turns_and_one_that_is_not_on_offer_earns_nothing():
    bundled = load_content(CONTENT)
    offered = [set(bundled.on_offer(periods_of(MONDAY + day)[0])) - {"play", "win"} for day in range(3)]
    assert sorted(map(sorted, offered)) == [["fell"], ["strike"], ["summon"]]
    assert paid(played(new(bundled), "a", **dict.fromkeys(offered[1], 99))) == []
    assert paid(played(new(bundled), "a", **dict.fromkeys(offered[0], 99))) == [750]


def test_a_player_sees_no_quest_of_a_hidden_game_and_no_operators_name():
    content = replace(OURS, daily={"ours": quest(1, 1), "theirs": quest(1, 1, game="army")})
    spec = new(content).when(m.ReceiveGift("sorry", runes(5), ADA, "For the outage"), actor=m.ACTOR)
    seen = view(spec.state, content, NOON, {"army"})
    assert [each.id for each in seen.daily.quests] == ["ours"]
    assert (seen.latest[0].name, seen.latest[0].by, redact(spec.events[0]).by) == (
        "For the outage",
        *["operator"] * 2,
    )


def test_only_an_operator_makes_a_gift_once_and_it_holds_something():
    create = m.CreateGift(runes(5), "Sorry")
    given(GIFT).when(create, actor=ANN).then_refused("forbidden")
    given(GIFT).when(replace(create, by=ADA), actor=ANN).then_refused("forbidden")
    given(GIFT).when(replace(create, bundle=Bundle()), actor=ADA).then_refused("empty_gift")
    made = given(GIFT).when(create, actor=ADA).then(m.GiftCreated(runes(5), ADA, "Sorry"))
    made.when(create, actor=ADA).then_refused("gift_exists")
