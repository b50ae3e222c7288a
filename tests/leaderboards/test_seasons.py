import msgspec
import pytest
from msgspec.structs import replace

from runebus_contracts import inventory, matchmaking
from runebus_contracts import leaderboards as m
from runebus_contracts.bundles import Bundle
from runebus_contracts.players import stream_of
from runebus_domain.kernel import Change
from runebus_domain.leaderboards.check import PrizesFollowScores
from tests.leaderboards.arena import ANN, BOB, CAT, DAN, DAY, Arena


@pytest.fixture
def arena():
    arena = Arena()
    yield arena
    assert arena.bus.audit() == []


def resets(arena, player):
    found = arena.events(stream_of(player, "profile"), "trophies_reset")
    return [(each["seasons"], each["trophies"]) for each in found]


def test_with_no_season_in_the_content_nothing_is_reset_and_no_board_begins(arena):
    arena.play(ANN, BOB)
    arena.go_to(400)
    arena.play(ANN, BOB)
    assert (arena.trophies(ANN), resets(arena, ANN), arena.bus.streams("board")) == (60, [], [])


def test_an_end_pays_by_rank_and_sends_nothing_to_any_profile(arena):
    arena.seasons()
    for winner, loser in ((ANN, BOB), (ANN, CAT), (DAN, BOB)):
        arena.play(winner, loser)
    before = len(arena.bus.records("profile.0.ann"))
    arena.go_to(1.1)
    assert arena.prizes() == [{ANN: (1, 60), DAN: (2, 30), BOB: (3, 0), CAT: (3, 0)}]
    assert [arena.paid(each) for each in (ANN, BOB, CAT, DAN)] == [[100], [7], [7], [7]]
    assert len(arena.bus.records("profile.0.ann")) == before


def test_those_who_tie_for_first_each_get_its_whole_reward_and_the_next_rank_is_third(arena):
    arena.seasons()
    arena.play(ANN, BOB)
    arena.play(CAT, BOB)
    arena.go_to(1.1)
    assert arena.prizes() == [{ANN: (1, 30), CAT: (1, 30), BOB: (3, 0)}]
    assert [arena.paid(each) for each in (ANN, BOB, CAT)] == [[100], [7], [100]]


@pytest.mark.parametrize(
    ("reset", "kept"),
    [("{ keep_percent = 0 }", 0), ("{ keep_percent = 50 }", 15), ("{ above = 40, keep_percent = 50 }", 45)],
)
def test_a_player_who_was_away_is_reset_once_for_each_end_and_wins_nothing_meanwhile(arena, reset, kept):
    arena.seasons(reset=reset)
    arena.play(ANN, BOB)
    arena.play(ANN, BOB)
    arena.go_to(1.1)
    arena.play(CAT, DAN)
    arena.go_to(2.1)
    arena.play(ANN, BOB)
    assert (resets(arena, ANN), arena.trophies(ANN), arena.paid(ANN)) == ([(2, kept)], kept + 30, [100])


def test_a_schedule_that_starts_in_the_past_takes_nothing_for_ends_before_the_last_match(arena):
    arena.play(ANN, BOB)
    arena.seasons(starts=-100)
    arena.play(ANN, BOB)
    assert (resets(arena, ANN), arena.trophies(ANN)) == ([], 60)


def test_the_start_of_the_first_season_resets_nobody(arena):
    arena.seasons(starts=1)
    arena.play(ANN, BOB)
    arena.go_to(1.1)
    arena.play(ANN, BOB)
    arena.go_to(2.1)
    assert arena.prizes() == [{ANN: (1, 60), BOB: (2, 0)}]


def test_a_match_under_way_at_the_end_counts_for_the_next_season_and_each_prize_is_paid_once(arena):
    arena.seasons()
    arena.play(ANN, BOB)
    arena.go_to(1 - 60 / DAY)
    under_way = arena.begin(ANN, BOB)
    arena.go_to(1 + 15 / DAY)
    assert arena.bus.state(under_way).finished is None
    assert arena.paid(ANN) == [100]
    arena.end(under_way, ANN)
    arena.go_to(2.1)
    assert arena.prizes() == [{ANN: (1, 30), BOB: (2, 0)}, {BOB: (1, 30), ANN: (2, 0)}]
    assert (resets(arena, ANN), arena.paid(ANN), arena.paid(BOB)) == ([(1, 15)], [100, 7], [7, 100])


def test_a_void_before_the_end_changes_the_ranks(arena):
    arena.seasons()
    arena.play(BOB, CAT)
    arena.play(ANN, CAT)
    arena.void(arena.play(ANN, DAN))
    arena.go_to(1.1)
    assert arena.prizes()[0][ANN] == arena.prizes()[0][BOB] == (1, 30)


def test_a_void_after_the_end_changes_no_rank_prize_or_trophy_of_either_season(arena):
    arena.seasons()
    first, second = arena.play(ANN, BOB), arena.play(ANN, BOB)
    arena.go_to(1.1)
    arena.void(first)
    assert (arena.trophies(ANN), len(arena.prizes())) == (30, 1)
    arena.play(ANN, BOB)
    arena.void(second)
    assert (arena.trophies(ANN), arena.paid(ANN)) == (60, [100])
    arena.void(arena.play(ANN, BOB))
    assert arena.trophies(ANN) == 60


@pytest.mark.parametrize(
    ("changes", "first"), [(["suspended"], BOB), (["erased"], BOB), (["suspended", "reinstated"], ANN)]
)
def test_a_player_who_is_barred_at_the_end_has_no_rank_and_the_others_move_up(arena, changes, first):
    arena.seasons()
    arena.play(ANN, BOB)
    for change in changes:
        arena.bus.announce(ANN, change)
    arena.go_to(1.1)
    arena.bus.announce(ANN, "reinstated")
    assert (arena.paid(first), arena.paid(ANN)) == ([100], [100] if first == ANN else [])


def test_a_season_that_is_made_longer_pays_at_its_new_end(arena):
    arena.seasons()
    arena.play(ANN, BOB)
    rewards = "rewards = [{ top = 1, reward = { currencies = { runes = 9 } } }]"
    arena.publish(seasons=f'[race]\nstarts = {arena.day(0)}\nevery = "3 days"\n{rewards}')
    arena.go_to(2)
    arena.play(ANN, BOB)
    assert arena.paid(ANN) == []
    arena.go_to(3.1)
    assert (arena.prizes(), arena.paid(ANN)) == ([{ANN: (1, 60)}], [9])


def test_a_season_that_is_cut_short_pays_within_the_hour(arena):
    arena.seasons()
    arena.play(ANN, BOB)
    arena.seasons(f'then = [{{ starts = {arena.day(0.06)}, every = "week" }}]')
    arena.go_to(0.06 + 1 / 24)
    arena.play(ANN, BOB)
    assert (arena.paid(ANN), resets(arena, ANN)) == ([100], [(1, 15)])


def test_a_season_that_is_taken_out_of_the_content_pays_what_it_promised_and_resets_nobody(arena):
    arena.seasons()
    arena.play(ANN, BOB)
    arena.publish()
    arena.go_to(1.1)
    arena.play(ANN, BOB)
    assert (arena.paid(ANN), arena.trophies(ANN)) == ([100], 60)


def test_a_season_does_not_close_while_its_results_are_unread():
    arena = Arena(without=["boards"])
    arena.seasons()
    arena.play(ANN, BOB)
    stream = m.period_stream("ladder-race", arena.today)
    arena.bus.send(stream, m.AddScores("early", arena.bus.now, {CAT: 1}), actor="service.test")
    arena.go_to(1.01)
    assert arena.bus.state(stream).status == "ended"
    assert any("stuck waiting for its last scores" in each for each in arena.bus.audit())


@pytest.mark.parametrize("seed", range(4))
def test_each_prize_is_paid_once_whatever_goes_wrong(seed):
    arena = Arena(seed=seed, faults=True)
    arena.seasons()
    arena.play(ANN, BOB)
    arena.go_to(1 - 60 / DAY)
    under_way = arena.begin(CAT, DAN)
    arena.go_to(1)
    arena.end(under_way, DAN)
    arena.go_to(2.1)
    won = {
        each: [100 if prizes[each][0] == 1 else 7 for prizes in arena.prizes() if each in prizes]
        for each in (ANN, BOB, CAT, DAN)
    }
    assert {each: arena.paid(each) for each in won} == won
    assert all(won[each] for each in (ANN, BOB))
    assert arena.bus.audit() == []


@pytest.fixture(scope="module")
def history():
    arena = Arena()
    wins = 'name = "W"\ntext = "W"\nevent = "match_finished"\ncredit = "winner"\nscore = "sum"\nmin_moves = 1'
    rewards = "rewards = [{ top = 1, reward = { currencies = { runes = 9 } } }]"
    arena.publish(
        seasons=f'[race]\nstarts = {arena.day(0)}\nevery = "day"\n{rewards}', boards=f"[wins]\n{wins}"
    )
    arena.play(ANN, BOB)
    arena.void(arena.play(CAT, DAN))
    arena.go_to(1.1)
    world = arena.bus._world
    return [
        (stream, Change(record.version, record.actor, record.at, decider.read_events(None, events)))
        for kind in PrizesFollowScores.kinds
        for decider in [world.deciders[kind]]
        for stream in arena.bus.streams(kind)
        for record in arena.bus.records(stream)
        for events in [msgspec.json.encode(record.events)]
    ]


def differences(history, sort=(), change=None, check=None):
    check = check or PrizesFollowScores()
    for stream, each in history:
        events = [
            new for event in each.events for new in (change(event) if isinstance(event, sort) else [event])
        ]
        check.see(stream, replace(each, events=tuple(events)))
    return [cause for _, cause in check.differences(2**53)]


def lost(event):
    return []


def twice(event):
    return [event, event]


def to_bob(event):
    return [replace(event, prizes=tuple(replace(each, player=BOB) for each in event.prizes))]


@pytest.mark.parametrize(
    ("sort", "change", "told"),
    [
        (m.ScoresAdded, twice, "is counted a second time"),
        (m.ScoresAdded, lost, "isn't counted"),
        (
            m.ScoresAdded,
            lambda event: [replace(event, scores={ANN: 999})],
            "no ladder result with these trophies",
        ),
        (m.ScoresRemoved, lost, "was voided in the period, and still counts"),
        (m.PlacesAwarded, lost, "its places aren't all awarded"),
        (m.PlacesAwarded, to_bob, f"{ANN} has no prize for rank 1"),
        (m.PlacesAwarded, to_bob, f"{BOB} has a prize, and the scores don't give them rank 1"),
        (m.PlacesAwarded, to_bob, "was given, and not awarded"),
        (m.PlacesAwarded, lambda event: [replace(event, winners=2)] * 2, "awarded a second time"),
        (inventory.BundleGiven, lost, "was awarded, and not given"),
        (inventory.BundleGiven, twice, "is given a second time"),
        (
            inventory.BundleGiven,
            lambda event: [replace(event, bundle=Bundle({"runes": 1}))],
            "another bundle",
        ),
    ],
)
def test_the_audit_catches_a_planted_fault(history, sort, change, told):
    assert any(told in each for each in differences(history, sort, change))


def test_the_audit_passes_a_sound_history_with_matchmaking_or_after_it_is_left_out(history):
    assert differences(history) == []
    assert differences(history, matchmaking.EVENTS, lost, PrizesFollowScores(has_ladders=False)) == []
