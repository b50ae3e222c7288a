import pytest
from msgspec.structs import replace

from runebus.host.games import find_game
from runebus.testing import Table
from runebus_contracts.clock import Wake
from runebus_contracts.match import MatchDeadlineSet, MatchTimedOut, Redo, Resign, Undo
from runebus_domain.kernel import Refusal
from runebus_domain.kernel.decider import Change
from tests.support.tally import GAME, Add, Added

ELEMENTAR = find_game("elementar")
MOVE = {"type": "move", "unit": "A1", "to": [1, 0]}
STEP = {"type": "step"}
END = {"type": "end_turn"}


def timed(*factions):
    return Table(
        ELEMENTAR, {"factions": factions or ["air", "water"], "random_events": False}, turn_seconds=30
    )


def test_a_deadline_is_set_when_a_turn_begins_and_stands_through_moves_and_undo():
    table = timed()
    assert table.changes[0].events[-1] == MatchDeadlineSet(30_000, 0)
    for command in (MOVE, Undo(), Redo()):
        assert not any(isinstance(event, MatchDeadlineSet) for event in table.play(0, command).events)
    assert isinstance(table.play(0, END).events[-1], MatchDeadlineSet)


def test_a_timeout_makes_the_games_move_and_cannot_be_undone():
    table = timed()
    table.play(0, MOVE)
    events = table.time_out().events

    assert (events[0], events[-1]) == (MatchTimedOut(0, False), MatchDeadlineSet(60_000, 30_000))
    assert table.waiting == (1,)
    assert table.play(0, Undo()).code == "nothing_to_undo"


def test_three_timeouts_in_a_row_forfeit_and_a_move_starts_the_count_again():
    table = timed()
    for is_late in (True, True, False, True, True):
        table.time_out() if is_late else table.play(0, END)
        table.play(1, END)
    assert table.finished is None

    assert table.time_out().events[0] == MatchTimedOut(0, True)
    assert (table.finished.ranks, table.finished.reason, table.match.deadline) == ((2, 1), "timeout", None)


def test_the_others_play_on_after_one_of_three_seats_forfeits():
    table = timed("air", "water", "fire")
    for _ in range(2):
        table.time_out(), table.play(1, END), table.play(2, END)
    assert isinstance(table.time_out().events[-1], MatchDeadlineSet)
    assert (table.finished, table.waiting) == (None, (1,))


def test_a_resignation_out_of_turn_gives_the_mover_no_more_time():
    table = timed("air", "water", "fire")
    assert not any(isinstance(event, MatchDeadlineSet) for event in table.play(2, Resign()).events)


def test_without_a_timeout_move_the_late_seats_forfeit_together():
    table = Table(replace(GAME, waiting=lambda state: (0, 2)), seats=3, turn_seconds=5)
    table.time_out()
    assert (table.finished.ranks, table.finished.reason) == ((2, 1, 2), "timeout")


def test_every_late_seat_of_a_simultaneous_turn_gets_its_timeout_move():
    table = Table(replace(GAME, timeout=lambda state, seat, content: Add(seat + 1)), turn_seconds=5)
    assert table.time_out().events[:-1] == (
        MatchTimedOut(0, False),
        Added(1, 1),
        MatchTimedOut(1, False),
        Added(2, 3),
    )


def test_a_move_that_begins_a_turn_is_undone_without_its_deadline():
    table = Table(replace(GAME, turn=lambda state: state.total), turn_seconds=5)
    assert isinstance(table.play(0, Add(2)).events[-1], MatchDeadlineSet)
    assert [event.event for event in table.play(0, Undo()).events] == [Added(2, 2)]


@pytest.mark.parametrize(
    ("outages", "lost"),
    [
        ([], 0),
        ([(10, 90)], 0),
        ([(90, 130)], 30),
        ([(150, 900)], 750),
        ([(110, 120), (205, 300)], 105),
        ([(110, 120), (210, 300)], 10),
    ],
    ids=[
        "none",
        "before",
        "at the start",
        "over the deadline",
        "within the extension",
        "after the extension",
    ],
)
def test_a_turn_from_100_to_200_gets_back_the_outages_that_fell_within_it(outages, lost):
    assert Wake(200, tuple(outages)).time_lost(since=100) == lost


def battle():
    table = Table(find_game("army"), turn_seconds=30)
    for seat in (0, 1):
        table.play(seat, {"type": "recruit", "random": True})
    return table


def play_later(table, seat, command):
    table._now += 1_000
    assert isinstance(table.play(seat, command), Change)
    return table.match.deadline.due


@pytest.mark.parametrize("again", [STEP, Redo()], ids=["step", "redo"])
def test_a_battles_turn_renews_the_deadline_only_the_first_time_that_it_is_played(again):
    table = battle()
    due = [play_later(table, 0, STEP) for _ in range(2)][-1]
    for command in [Undo(), again, Undo(), Undo(), again, again] * 3:
        assert play_later(table, 1, command) == due
    assert play_later(table, 0, STEP) > due


def test_moves_that_begin_no_turn_do_not_make_up_for_one_that_was_undone():
    table = Table(replace(GAME, turn=lambda state: state.total // 9), turn_seconds=30)
    due = play_later(table, 0, Add(9))
    for command in [Undo(), Add(1), Add(9), Undo(), Undo(), Add(9)] * 2:
        assert play_later(table, 0, command) == due


def test_a_move_that_starts_another_seats_clock_cannot_be_undone():
    game = replace(GAME, waiting=lambda state: (state.total % 2,))
    for turn_seconds, can_undo in ((30, False), (None, True)):
        table = Table(game, turn_seconds=turn_seconds)
        table.play(0, Add(1))
        assert (Undo() in table.legal_moves(0)) == can_undo


@pytest.mark.parametrize(
    ("commands", "forfeits"),
    [
        ([MOVE, Undo()], True),
        ([MOVE, Undo(), Redo(), Undo()], True),
        ([MOVE, Undo(), Redo()], False),
    ],
)
def test_only_a_move_that_stands_starts_the_count_of_missed_turns_again(commands, forfeits):
    table = timed()
    for _ in range(2):
        table.time_out(), table.play(1, END)
    for command in commands:
        assert isinstance(table.play(0, command), Change)
    assert table.time_out().events[0] == MatchTimedOut(0, forfeits)


def test_a_move_that_changes_nothing_does_not_put_off_a_forfeit():
    table = Table(
        replace(GAME, decide=lambda *_: [], timeout=lambda *_: Add(), waiting=lambda state: (0,)),
        turn_seconds=5,
    )
    for _ in range(3):
        table.play(0, Add()), table.time_out()
    assert table.finished.ranks == (2, 1)


def test_a_seat_forfeits_even_if_the_game_would_refuse_its_resignation():
    game = replace(GAME, resign=lambda *_: Refusal("no", "nobody leaves"), waiting=lambda state: (0,))
    table = Table(game, turn_seconds=5)
    table.time_out()
    assert (table.finished.ranks, table.finished.reason) == ((2, 1), "timeout")


def test_the_events_of_a_resignation_are_gone_through_only_when_a_seat_resigns():
    asked = []

    def resign(state, turn):
        asked.append(turn.seat)
        yield from ()

    table = Table(replace(GAME, resign=resign))
    assert Resign() in table.legal_moves(1)
    assert asked == []
    table.play(1, Resign())
    assert asked == [1]


def test_a_match_of_the_first_kernel_rules_is_still_decided_by_them():
    army, elementar = battle(), timed()
    for table in (army, elementar):
        table._match = replace(table.match, created=replace(table.match.created, kernel_rules=1))
    due = play_later(army, 0, STEP)
    assert [play_later(army, 0, command) for command in (Undo(), STEP)] == [due, due + 2_000]
    for _ in range(4):
        elementar.play(0, MOVE), elementar.play(0, Undo()), elementar.time_out(), elementar.play(1, END)
    assert elementar.finished is None
