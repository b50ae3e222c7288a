import pytest

from runebus.features.leaderboards.service import SERVICE
from runebus.testing import SimulatedBus, given
from runebus_contracts import leaderboards as m
from runebus_contracts import ledger
from runebus_contracts.players import stream_of
from runebus_domain.leaderboards.decider import BOARD
from tests.leaderboards.arena import ADA, ANN, BOB, CAT, REWARDS, Arena

ADDED = 'event = "added"\ncredit = "everyone"\nmin_moves = 2\n'
CREDITED = 'kind = "wallet"\nevent = "runes_credited"\nwhere = { purpose = "test" }\n'


def with_boards(arena, **boards):
    common = f'name = "N"\ntext = "T"\nstarts = {arena.day(0)}\nevery = "day"\n{REWARDS}'
    arena.publish(boards="\n".join(f"[{id}]\n{common}\n{text}" for id, text in boards.items()))
    return arena


def scores(arena, board):
    arena.go_to(1.1)
    assert arena.bus.audit() == []
    return [{player: score for player, (_, score) in each.items()} for each in arena.prizes(board)]


def credit(arena, player, amount, purpose="test"):
    command = ledger.Credit(amount, "mint", purpose, f"test:{arena.bus.now}")
    assert arena.bus.send(stream_of(player, "wallet"), command, actor="service.test").ok


def test_a_games_events_count_by_best_sum_and_latest_and_a_void_takes_its_match_off():
    ways = {
        "most": ('score = "best"\nvalue = "amount"', 8),
        "least": ('score = "best"\nvalue = "amount"\norder = "lowest"', 2),
        "match": ('score = "best"\nvalue = "amount"\nper = "match"', 20),
        "total": ('score = "sum"\nvalue = "amount"', 37),
        "last": ('score = "latest"\nvalue = "amount"', 3),
        "fives": ('score = "best"\nwhere = { amount = 5 }', 4),
    }
    arena = with_boards(Arena(), **{id: ADDED + text for id, (text, _) in ways.items()})
    arena.play(ANN, BOB, amounts=(5, 5, 5, 5))
    arena.play(ANN, BOB, amounts=(2, 8, 4, 3))
    arena.void(arena.play(ANN, BOB, amounts=(9, 9, 9, 1)))
    assert {id: scores(arena, id)[0][ANN] for id in ways} == {id: score for id, (_, score) in ways.items()}


def test_a_match_counts_only_in_the_boards_game_and_modes_and_with_enough_moves():
    wins = 'event = "match_finished"\ncredit = "winner"\nscore = "sum"\n'
    arena = with_boards(
        Arena(),
        wins=wins + "min_moves = 2",
        long=wins,
        casual=wins + 'min_moves = 2\nmodes = ["casual"]',
        army=wins + 'min_moves = 2\ngame = "army"',
    )
    arena.play(ANN, BOB)
    assert [scores(arena, id) for id in ("wins", "long", "casual", "army")] == [[{ANN: 1}], [], [], []]


@pytest.mark.parametrize("change", ["removed", "other mode", "other start"])
def test_a_void_takes_its_match_off_a_board_that_has_since_been_changed(change):
    total = ADDED + 'score = "sum"\n'
    arena = with_boards(Arena(), total=total)
    arena.play(ANN, BOB)
    played = arena.play(ANN, BOB)
    changed = {
        "other mode": f'{total}starts = {arena.day(0)}\nmodes = ["casual"]',
        "other start": f"{total}starts = {arena.day(-0.5)}",
    }.get(change)
    arena.publish(
        boards=f'[total]\nname = "N"\ntext = "T"\nevery = "day"\n{REWARDS}\n{changed}' if changed else ""
    )
    arena.void(played)
    assert scores(arena, "total") == [{ANN: 4, BOB: 4}]


def test_a_void_after_a_periods_end_leaves_it_alone():
    arena = with_boards(Arena(), total=ADDED + 'score = "sum"')
    played = arena.play(ANN, BOB)
    arena.go_to(1.1)
    arena.void(played)
    assert (scores(arena, "total"), arena.paid(ANN)) == ([{ANN: 4, BOB: 4}], [100])
    assert "remove_scores" not in arena.bus.trace


@pytest.mark.parametrize("seed", range(4))
def test_a_services_events_count_exactly_once_whatever_goes_wrong(seed):
    arena = with_boards(Arena(seed=seed, faults=True), earned=CREDITED + 'score = "sum"\nvalue = "amount"')
    for amount in range(1, 11):
        credit(arena, (ANN, BOB)[amount % 2], amount)
    credit(arena, CAT, 500, "other")
    assert scores(arena, "earned") == [{ANN: 30, BOB: 25}]
    assert (arena.paid(ANN), arena.paid(BOB)) == ([100], [7])


def test_the_player_may_be_named_in_an_event_of_a_stream_that_nobody_owns():
    steps = 'kind = "pairing"\nevent = "step_reported"\nwhere = { step = "recording" }\n'
    arena = with_boards(Arena(), gained=steps + 'player = "player"\nvalue = "amount"\nscore = "sum"')
    arena.play(ANN, BOB)
    assert scores(arena, "gained") == [{ANN: 30, BOB: 0}]


def test_more_winners_than_one_command_holds_are_each_paid():
    arena = with_boards(Arena(), all=CREDITED + 'score = "sum"')
    players, stream = [f"player.0.p{number}" for number in range(101)], m.period_stream("all", arena.today)
    arena.bus.send(stream, m.AddScores("c", arena.bus.now, dict.fromkeys(players, 1)), actor=ADA)
    assert scores(arena, "all") == [dict.fromkeys(players, 1)]
    assert [arena.paid(each) for each in players] == [[100]] * 101
    late = arena.bus.send(stream, m.AddScores("late", arena.today, {ANN: 5}), actor=ADA)
    assert late.error.code == "period_over"


def test_a_player_can_send_no_score_and_a_period_needs_a_board():
    period = given(BOARD, stream="board.0.none-0")
    period.when(m.AddScores("c", 5, {ANN: 1}), actor=ANN).then_refused("forbidden")
    period.when(m.AddScores("c", 5, {ANN: 1}), actor=ADA).then_refused("no_such_period")


@pytest.mark.parametrize("seed", range(3))
def test_the_scenes_end_with_every_period_paid(seed):
    assert SimulatedBus(SERVICE, seed=seed, faults=True).play_scenes(12) == []
