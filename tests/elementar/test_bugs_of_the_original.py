"""The six ways in which the original game breaks its own rules."""

from tests.elementar.boards import Battle, names

FRAIL_DANCER = {"units.wind_dancer.hp": 1}


def test_terrain_defence_is_applied():
    damage = [Battle(f"a z/{each}", a="frost_mage", z="phoenix").attack("a", "z")[0].damage for each in "DF"]
    assert damage == [12, 10]


def test_the_match_goes_on_after_the_phoenix_revives():
    battle = Battle("a p", a="frost_mage", p="phoenix")
    for _ in range(7):
        battle.attack("a", "p")
        battle.end_turns(2)
    battle.end_turns()
    assert battle.hp("p") == 40
    assert names(battle.attack("p", "a") + battle.move("p", 3, 3)) == ["unit_attacked", "unit_moved"]


def test_an_undone_kill_lives_and_holds_its_cell_again():
    battle = Battle("a z y", a="inferno_warrior", z="wind_dancer", y="sky_guardian", changes=FRAIL_DANCER)
    battle.attack("a", "z")
    battle.send("undo")
    assert (battle.hp("z"), battle.move("a", 1, 0)) == (1, "cell_occupied")


def test_an_undone_move_freezes_the_ice_again():
    battle = Battle("a I z", a="inferno_warrior", z="wind_dancer")
    battle.move("a", 1, 0)
    assert battle.state.board[0] == "DDDDDDDDDD"
    battle.send("undo")
    assert battle.state.board[0] == "DIDDDDDDDD"


def test_the_dead_block_neither_a_path_nor_a_destination():
    battle = Battle(
        """
        a z . .
        y . . .
        """,
        a="inferno_warrior",
        z="wind_dancer",
        y="sky_guardian",
        changes=FRAIL_DANCER,
    )
    assert battle.reach("a") == set()
    battle.attack("a", "z")
    assert battle.reach("a") == {(1, 0), (2, 0), (3, 0), (1, 1), (2, 1), (1, 2)}


def test_a_faction_cannot_act_out_of_turn():
    battle = Battle("a z", a="inferno_warrior", z="wind_dancer")
    outcomes = [
        battle.move("z", 1, 1, seat=1),
        battle.attack("z", "a", seat=1),
        battle.send("end_turn", seat=1),
    ]
    assert outcomes == ["not_your_turn"] * 3
