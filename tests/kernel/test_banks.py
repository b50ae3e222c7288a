import random

import pytest
from msgspec.structs import replace

from runebus.host.games import find_game
from runebus.matches.scenario import parse_scenario, run_scenario
from runebus.testing import Table, laws
from runebus_contracts import clock
from runebus_contracts.match import MatchTimedOut, Redo, Resign, TimeBank, Undo
from runebus_domain.kernel.banks import left_at
from tests.support import relay
from tests.support.tally import GAME, Add, Roll

ELEMENTAR = find_game("elementar")
MOVE, END, STEP = {"type": "move", "unit": "A1", "to": [1, 0]}, {"type": "end_turn"}, {"type": "step"}
BANK = TimeBank(60, 5)
# Both seats are to move at a total of 0, and each adds its own bit.
TOGETHER = replace(GAME, waiting=lambda state: [seat for seat in (0, 1) if not state.total % 3 & 1 << seat])


def banked(*factions, **options):
    return Table(ELEMENTAR, {"factions": factions or ["air", "water"]}, bank=BANK, **options)


def left(table):
    return [each / 1000 for each in left_at(table.match.deadline, table._now)]


def after(table, seconds, seat, command):
    table.wait(seconds)
    assert table.play(seat, command).events
    return left(table)


def wake(table, at, *outages):
    table._now = at * 1000
    spans = tuple((start * 1000, end * 1000) for start, end in outages)
    return table._handle(clock.ACTOR, clock.Wake(table.match.deadline.due, spans))


def test_only_the_movers_clock_runs_and_a_whole_turn_earns_one_increment():
    table = banked()
    assert after(table, 10, 0, MOVE) == [50, 60]
    assert after(table, 10, 0, Undo()) == [40, 60]
    assert after(table, 1, 0, END) == [44, 60]
    assert after(table, 20, 1, END) == [44, 45]
    assert table.match.deadline.due == table._now + 44_000


def test_an_empty_bank_forfeits_at_once_and_the_others_play_on():
    table = banked("air", "water", "fire")
    assert table.wait(60).events[0] == MatchTimedOut(0, forfeits=True)
    assert (table.waiting, left(table)) == ((1,), [0, 60, 60])
    table.wait(60)
    assert (table.finished.ranks, table.finished.reason) == ((3, 2, 1), "timeout")


def test_with_a_turns_limit_too_whichever_ends_first_decides_and_a_timeout_earns_nothing():
    table = banked(turn_seconds=40)
    assert table.wait(40).events[0] == MatchTimedOut(0, forfeits=False)
    assert after(table, 0, 1, END) == [20, 65]
    assert table.wait(20).events[0] == MatchTimedOut(0, forfeits=True)


@pytest.mark.parametrize("turn", [None, lambda state: state.total // 3], ids=["by seats", "by rounds"])
def test_in_a_simultaneous_turn_each_clock_stops_at_its_own_move(turn):
    table = Table(replace(TOGETHER, turn=turn), bank=BANK)
    after(table, 10, 0, Add(1))
    assert after(table, 20, 1, Add(2)) == [55, 35]
    table.time_out()
    assert table.finished.ranks == (1, 2)


@pytest.mark.parametrize("turn", [None, lambda state: state.total // 3], ids=["by seats", "by rounds"])
@pytest.mark.parametrize("again", [Redo(), Add(1)])
def test_undo_starts_the_clock_again_and_farms_no_increment(turn, again):
    table = Table(replace(TOGETHER, turn=turn), bank=BANK)
    after(table, 1, 0, Add(1))
    for _ in range(4):
        after(table, 7, 0, Undo()), after(table, 1, 0, again)
    assert after(table, 0, 1, Add(2)) == [60 - 5 + 5, 60 - 33 + 5]


def test_however_turns_are_undone_and_redone_only_those_that_stand_have_an_increment():
    table, chance = Table(replace(GAME, turn=lambda state: state.total), bank=BANK), random.Random(1)
    for _ in range(200):
        table.play(0, chance.choice([Add(1), Undo(), Undo(), Redo()]))
        assert left(table) == [60 + 5 * table.state.total, 60]
    laws.check_snapshot(table), laws.check_replay(table)


def test_a_move_that_starts_another_seats_clock_within_a_turn_cannot_be_undone():
    table = Table(replace(GAME, waiting=lambda state: (state.total % 2,), turn=lambda state: 0), bank=BANK)
    table.play(0, Add(1))
    assert table.play(0, Undo()).code == "nothing_to_undo"


def test_no_clock_runs_during_a_long_move_and_it_earns_one_increment():
    table = Table(find_game("army"), {"budget": 5_000}, bank=BANK)
    for seat in (0, 1):
        table.play(seat, {"type": "recruit", "random": True})
    before = left(table)
    table._handle("seat.0", {"type": "play_out"})
    assert table.game.is_busy(table.state)
    table._now += 500_000
    assert left(table) == [before[0] + 5, before[1]]


def test_an_outage_is_given_back_to_each_clock_that_ran_in_it_and_only_once():
    table = banked()
    after(table, 30, 0, END), after(table, 10, 1, END)
    assert wake(table, 75, (20, 34)).events[0].due == 85_000
    assert left(table) == [10, 59]
    assert wake(table, 85, (20, 34)).events[0] == MatchTimedOut(0, forfeits=True)


def test_an_outage_over_the_end_of_a_bank_costs_nothing_even_if_a_move_comes_before_the_wake():
    table = banked()
    table._now = 200_000
    table.play(0, END), table.play(1, END)
    wake(table, 201, (50, 200))
    assert (table.finished, left(table)) == (None, [14, 65])


def test_an_outage_extends_the_turns_limit_too():
    table = banked(turn_seconds=20)
    assert wake(table, 20, (5, 12)).events[0].due == 27_000
    assert wake(table, 27, (5, 12)).events[0] == MatchTimedOut(0, forfeits=False)
    assert left(table) == [40, 60]


def test_a_stand_in_gets_a_full_bank():
    table = Table(replace(GAME, stand_in="random", waiting=lambda state: (0,)), seats=3, bank=BANK)
    table.wait(60)
    assert (table.finished, table.match.left, left(table)) == (None, (0,), [60, 60, 60])


def test_a_stand_in_gets_a_full_bank_when_its_player_leaves_out_of_turn():
    table = Table(relay.GAME, seats=4, bank=BANK)
    assert after(table, 59, 0, relay.Step(1)) == [6, 60, 60, 60]
    assert after(table, 10, 0, Resign()) == [60, 50, 60, 60]
    assert after(table, 10, 1, relay.Step(1)) == [60, 45, 60, 60]


def test_a_move_or_a_resignation_out_of_turn_earns_nothing():
    table = Table(replace(GAME, waiting=lambda state: (0,), turn=lambda state: state.total), bank=BANK)
    assert after(table, 10, 1, Roll()) == [50, 60]
    assert after(banked("air", "water", "fire"), 10, 2, Resign()) == [50, 60, 60]


def test_a_scenario_has_a_bank_and_lets_time_pass():
    lines = parse_scenario('{"game": "tally", "bank": {"seconds": 9}}\n{"wait": 8}\n{"wait": 1}')
    _, early, late = run_scenario(lines, {"tally": GAME})
    assert (early["events"], late["events"][-1].reason) == ((), "timeout")
