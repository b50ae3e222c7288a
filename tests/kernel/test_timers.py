import pytest
from msgspec.structs import replace

from runebus.loading.games import find_game
from runebus.testing import Table
from runebus_contracts.clock import Wake
from runebus_contracts.match import MatchDeadlineSet, MatchTimedOut, Redo, Resign, Undo
from tests.support.tally import GAME, Add, Added

ELEMENTAR = find_game("elementar")
MOVE = {"type": "move", "unit": "A1", "to": [1, 0]}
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
