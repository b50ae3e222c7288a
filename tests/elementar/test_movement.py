import pytest

from tests.elementar.boards import Battle, names


@pytest.mark.parametrize(
    ("mover", "costs"),
    [
        ("inferno_warrior", {"L": 1, "I": 2, "F": 2, "D": 1, "S": 3}),
        ("wave_rider", {"L": 3, "I": 1, "F": 2, "D": 1, "S": 3}),
        ("terra_shaman", {"L": 2, "I": 3, "F": 2, "D": 1, "S": 2}),
        *(
            (flyer, dict.fromkeys("LIFDS", 1))
            for flyer in ("phoenix", "wind_dancer", "storm_caller", "sky_guardian")
        ),
    ],
)
def test_each_terrain_costs_what_the_table_says(mover, costs):
    foe = "frost_mage" if mover == "terra_shaman" else "stone_golem"
    assert {each: Battle(f"a {each} z", a=mover, z=foe).move("a", 1, 0)[0].cost for each in costs} == costs


def test_a_unit_pays_for_the_cells_that_it_enters_and_never_goes_diagonally():
    battle = Battle(
        """
        a/S . . .
        F   . . z
        """,
        a="tide_guardian",
        z="phoenix",
    )
    assert battle.reach("a") == {(1, 0), (2, 0), (1, 1), (0, 1)}


def test_a_unit_takes_the_cheapest_path_and_not_the_shortest():
    battle = Battle(
        """
        a S S z
        L L L .
        """,
        a="flame_archer",
        z="frost_mage",
    )
    assert battle.move("a", 2, 0) == "too_far"
    assert battle.move("a", 2, 1)[0].cost == 3


def test_a_refusal_says_what_the_way_would_cost():
    battle = Battle("a F F z", a="stone_golem", z="phoenix")
    refusal = battle.play(0, {"type": "move", "unit": "a", "to": [2, 0]})
    assert refusal.code == "too_far"
    assert refusal.message == "the cheapest path to (2, 0) costs 4, and a has 2 to spend"


CORNERED = """
    a b .
    z . .
"""


def test_friends_and_enemies_both_block_a_walker():
    battle = Battle(CORNERED, a="flame_archer", b="inferno_warrior", z="frost_mage")
    assert battle.reach("a") == set()
    assert battle.move("a", 2, 0) == "path_blocked"


@pytest.mark.parametrize(("x", "y"), [(0, 9), (4, 9), (4, 0), (9, 4), (9, 9)])
def test_no_path_leads_over_an_edge_of_the_board_and_back_in_at_another(x, y):
    rows = [["."] * 10 for _ in range(10)]
    rows[y][x], rows[5][5] = "a", "z"
    battle = Battle("\n".join(map(" ".join, rows)), a="phoenix", z="frost_mage")
    cells = {(column, row) for column in range(10) for row in range(10)} - {(x, y), (5, 5)}
    assert battle.reach("a") == {cell for cell in cells if abs(cell[0] - x) + abs(cell[1] - y) <= 5}


def test_a_flyer_passes_over_units_but_cannot_land_on_them():
    battle = Battle(CORNERED, a="phoenix", b="inferno_warrior", z="frost_mage")
    assert [battle.move("a", 1, 0), battle.move("a", 0, 1)] == ["cell_occupied"] * 2
    assert battle.move("a", 3, 3) == "too_far"
    assert battle.move("a", 3, 2)[0].cost == 5


@pytest.mark.parametrize("mover", ["flame_archer", "phoenix"])
def test_fire_melts_only_the_ice_on_which_its_move_ends(mover):
    battle = Battle("a/I I I z", a=mover, z="frost_mage")
    assert names(battle.move("a", 2, 0)) == ["unit_moved", "terrain_changed"]
    assert battle.state.board[0] == "IIDDDDDDDD"


@pytest.mark.parametrize("mover", ["wave_rider", "terra_shaman", "wind_dancer"])
def test_no_other_faction_melts_ice(mover):
    battle = Battle("a I z", a=mover, z="phoenix")
    assert names(battle.move("a", 1, 0)) == ["unit_moved"]


@pytest.mark.parametrize("cell", [(-1, 0), (0, -1), (10, 0), (0, 10), (2**62, -(2**62))])
def test_a_move_off_the_board_is_refused(cell):
    assert Battle("a z", a="wind_dancer", z="phoenix").move("a", *cell) == "off_board"


def test_standing_still_is_not_a_move():
    assert Battle("a z", a="wind_dancer", z="phoenix").move("a", 0, 0) == "already_there"


def test_a_seat_moves_only_units_of_its_own():
    battle = Battle("a z", a="wind_dancer", z="phoenix")
    assert [battle.move("z", 1, 1), battle.move("nobody", 1, 1)] == ["not_your_unit", "unknown_unit"]


def test_a_unit_moves_once_in_each_turn():
    battle = Battle("a z", a="wind_dancer", z="phoenix")
    battle.move("a", 0, 1)
    assert battle.move("a", 0, 2) == "already_moved"
    battle.end_turns(2)
    assert names(battle.move("a", 0, 2)) == ["unit_moved"]
