"""The specification's sentences about formations, in its order, and the refill table."""

from itertools import combinations

import pytest

from runebus_domain.games.army.model.events import Healed, Shot, Struck
from runebus_domain.games.army.rules.formations import close_ranks
from tests.army.armies import UNDO, accept, battle, deeds, ids, pairs, rigged, step, turns, wound

LETTERS = "ABCDEFGH"


def facing(*numbers):
    return {pair for n in numbers for pair in ((f"A{n}", f"B{n}"), (f"B{n}", f"A{n}"))}


def healed_by(place, size, formation):
    army = " ".join("healer" if each == place else "archer" for each in range(1, size + 1))
    table = wound(battle(army, "rock", rigged("healer"), formation=formation))
    return sorted({int(heal.target[1:]) for heal in deeds(turns(table, 12), Healed)})


def after_losing(dead):
    """ABC|DEF|GH, after a turn in which exactly the `dead` fall."""
    army = " ".join("straw" if letter in dead else "rock" for letter in LETTERS)
    table = battle(army, "knight " * 3 + "archer " * 60, rigged("archer"), formation="three_wide")
    before = table.state
    step(table)
    order = "".join(LETTERS[int(unit.id[1:]) - 1] for unit in table.state.armies[0])
    accept(table, UNDO)
    assert table.state == before
    return " ".join(order[top : top + 3] for top in range(0, len(order), 3))


@pytest.mark.parametrize(("formation", "fighting"), [("column", 1), ("three_wide", 3), ("wall", 5)])
def test_the_formations_are_a_column_by_one_a_column_by_three_and_wall_against_wall(formation, fighting):
    turn = step(battle("knight " * 5, "knight " * 5, formation=formation))
    assert [blow.by[1] for blow in turn.deeds] == [str(n // 2 + 1) for n in range(2 * fighting)]


def test_in_a_column_the_first_units_face_each_other():
    assert pairs(step(battle("knight " * 3, "knight " * 3)), Struck) == facing(1)


def test_in_a_column_the_next_unit_takes_a_destroyed_ones_place():
    table = battle("straw rock rock", "knight", rigged())
    step(table)
    assert ids(table) == "A2 A3"
    assert pairs(step(table), Struck) == {("A2", "B1"), ("B1", "A2")}


def test_an_archer_may_hit_any_unit_of_the_enemy_column():
    shots = deeds(turns(battle("rock archer", "rock " * 6, rigged("archer")), 60), Shot)
    assert {shot.target for shot in shots} == {f"B{n}" for n in range(1, 7)}


def test_in_a_column_specials_reach_the_units_on_either_side_and_the_first_unit_has_none():
    assert healed_by(3, 5, "column") == [2, 4]
    assert healed_by(1, 5, "column") == []


def test_a_wall_is_a_vertical_column_that_begins_at_the_top():
    assert pairs(step(battle("knight " * 4, "knight", formation="wall")), Struck) == facing(1)


def test_in_a_wall_the_units_below_move_up_when_one_is_destroyed():
    table = battle("rock straw rock straw rock", "knight " * 5, rigged(), formation="wall")
    step(table)
    assert ids(table) == "A1 A3 A5"
    assert {("B2", "A3"), ("B3", "A5")} < pairs(step(table), Struck)


def test_in_a_wall_the_first_units_are_those_with_an_enemy_at_their_level():
    turn = step(battle("archer " * 4, "rock rock", rigged("archer"), formation="wall"))
    assert pairs(turn, Struck) == facing(1, 2)
    assert [shot.by for shot in deeds(turn, Shot)] == ["A3", "A4"]


def test_in_a_wall_the_rest_is_as_in_a_column():
    assert healed_by(3, 5, "wall") == [2, 4]
    assert healed_by(1, 5, "wall") == []


def test_three_wide_is_a_column_of_ranks_of_three():
    turn = step(battle("archer " * 7, "rock " * 7, rigged("archer"), formation="three_wide"))
    assert [shot.by for shot in deeds(turn, Shot)] == ["A4", "A5", "A6", "A7"]


def test_in_three_wide_the_first_units_are_those_of_the_front_rank_that_face_an_enemy():
    turn = step(battle("archer " * 4, "rock rock", rigged("archer"), formation="three_wide"))
    assert pairs(turn, Struck) == facing(1, 2)
    assert [shot.by for shot in deeds(turn, Shot)] == ["A3", "A4"]


def test_in_three_wide_no_rank_but_the_last_is_short():
    for count in range(10):
        for dead in combinations(range(10), count):
            order = close_ranks("three_wide", 10, dead)
            assert sorted(order) == [place for place in range(10) if place not in dead]
            # Nobody moves back, as they would if a rank in front were left short and padded.
            assert all(new // 3 <= old // 3 for new, old in enumerate(order))


@pytest.mark.parametrize(
    ("dead", "ranks"),
    [("B", "ACF DEH G"), ("E", "ABC DFH G"), ("AB", "CFE DHG"), ("ABC", "FED HG"), ("ADEF", "BCH G")],
)
def test_in_three_wide_a_rank_closes_upward_and_then_refills_from_the_end_of_the_next(dead, ranks):
    assert after_losing(dead) == ranks


@pytest.mark.parametrize(("place", "near"), [(5, [2, 4, 6, 8]), (4, [1, 5, 7]), (6, [3, 5]), (3, [2, 6])])
def test_in_three_wide_neighbours_are_above_and_below_and_in_the_same_row_before_and_behind(place, near):
    assert healed_by(place, 8, "three_wide") == near
