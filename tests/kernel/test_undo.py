from msgspec.structs import replace

from runebus.testing import Table
from runebus_contracts.match import Redo, Resign, Reversed, Undo
from runebus_domain.kernel import UndoPolicy
from tests.support.tally import GAME, Add, Added, Roll


def played(*moves, game=GAME, **options):
    table = Table(game, **options)
    for seat, command in moves:
        assert table.play(seat, command).events
    return table


def test_undo_reverses_a_moves_events_last_first():
    table = played((0, Add()), game=replace(GAME, decide=lambda *_: [Added(1, 1), Added(2, 3)]))
    assert table.play(0, Undo()).events == (Reversed(Added(2, 3)), Reversed(Added(1, 1)))
    assert table.state.total == 0


def test_moves_are_undone_newest_first_and_redone_oldest_first():
    table = played((0, Add(1)), (0, Add(2)))
    assert [table.play(0, Undo()).undoes for _ in range(2)] == [3, 2]
    assert table.play(0, Undo()).code == "nothing_to_undo"
    assert [table.play(0, Redo()).redoes for _ in range(2)] == [2, 3]
    assert table.play(0, Redo()).code == "nothing_to_redo"


def test_a_new_move_clears_the_redo_stack():
    table = played((0, Add(1)), (0, Undo()), (0, Add(2)))
    assert table.play(0, Redo()).code == "nothing_to_redo"


def test_an_irreversible_event_is_a_barrier():
    table = played((0, Add()), (0, Roll()))
    assert table.play(0, Undo()).code == "nothing_to_undo"


def test_another_seats_move_is_a_barrier_even_once_it_is_undone():
    table = played((0, Add()), (1, Add()))
    assert table.play(0, Undo()).code == "nothing_to_undo"
    assert table.play(1, Undo()).undoes == 3
    assert table.play(0, Undo()).code == "nothing_to_undo"
    assert table.play(0, Redo()).code == "nothing_to_redo"


def test_any_seat_may_undo_and_redo_a_shared_history():
    table = played((0, Add()), (1, Add()), game=replace(GAME, undo=UndoPolicy((Added,), shared=True)))
    assert [table.play(0, Undo()).undoes, table.play(1, Undo()).undoes, table.play(1, Redo()).redoes] == [
        3,
        2,
        2,
    ]


def test_the_history_keeps_to_its_depth():
    table = played(
        *[(0, Add())] * 3, (0, Undo()), (0, Undo()), game=replace(GAME, undo=UndoPolicy((Added,), depth=2))
    )
    assert table.play(0, Undo()).code == "nothing_to_undo"


def test_a_finished_match_is_final():
    table = played((0, Add(5)), setup={"goal": 5})
    assert {table.play(0, command).code for command in (Undo(), Add(), Resign())} == {"match_finished"}
    assert (table.legal_moves(0), table.waiting) == ([], ())


def test_nothing_can_be_undone_unless_the_game_and_the_match_allow_it():
    for table in played((0, Add()), undo=False), played((0, Add()), game=replace(GAME, undo=UndoPolicy())):
        assert table.play(0, Undo()).code == "undo_disabled"
        assert Undo() not in table.legal_moves(0)


def test_no_detour_changes_a_roll():
    straight = played((0, Roll()))
    roundabout = played((0, Add()), (0, Undo()), (1, Roll()))
    assert straight.state == roundabout.state != played((0, Roll()), seed=1).state
