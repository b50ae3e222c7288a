from runebus.testing import Table
from runebus_domain.games.elementar import GAME
from tests.elementar.boards import Battle, names, only


def test_a_whole_turn_can_be_undone_and_redone():
    battle = Battle("a I z", a="inferno_warrior", z="wave_rider")
    start = battle.state
    moved, attacked = battle.move("a", 1, 0), battle.attack("a", "z")
    end = battle.state
    assert [battle.send("undo")[0].event, battle.send("undo")[-1].event] == [attacked[0], moved[0]]
    assert (battle.state, battle.send("undo")) == (start, "nothing_to_undo")
    assert [battle.send("redo"), battle.send("redo")] == [moved, attacked]
    assert battle.state == end


def test_undo_gives_the_action_back_and_a_new_move_forgets_the_old_one():
    battle = Battle("a z", a="inferno_warrior", z="wave_rider")
    battle.move("a", 0, 1)
    battle.send("undo")
    assert names(battle.move("a", 0, 2)) == ["unit_moved"]
    assert battle.send("redo") == "nothing_to_redo"


def test_only_the_owner_undoes_and_only_until_the_turn_ends():
    battle = Battle("a z", a="inferno_warrior", z="wave_rider")
    battle.move("a", 0, 1)
    assert battle.send("undo", seat=1) == "nothing_to_undo"
    battle.end_turns()
    assert [battle.send("undo", seat) for seat in (0, 1)] == ["nothing_to_undo"] * 2


def test_undo_gives_the_phoenix_its_rebirth_back():
    battle = Battle("a p", a="wave_rider", p="phoenix", changes={"units.wave_rider.attack": 99})
    first = battle.attack("a", "p")
    battle.send("undo")
    assert battle.hp("p") == 80
    assert battle.attack("a", "p") == first


def test_undo_brings_an_eliminated_seat_back_into_the_match():
    changes = {"units.wind_dancer.hp": 1}
    battle = Battle("a b c", a="phoenix", b="wind_dancer", c="stone_golem", changes=changes)
    assert "seats_eliminated" in names(battle.attack("a", "b"))
    battle.send("undo")
    battle.end_turns()
    assert battle.waiting == (1,)


def test_no_detour_or_undo_changes_what_is_rolled():
    def rolls(*detour):
        table = Table(GAME, {"factions": ["air", "fire"], "board": ["D" * 10] * 10}, seed=5)
        for command in detour:
            assert table.play(0, command).events
        events = [
            event for _ in range(30) for event in table.play(table.waiting[0], {"type": "end_turn"}).events
        ]
        return only("dynamic_event_struck", events), only("modifier_granted", events)

    move = {"type": "move", "unit": "A1", "to": [3, 3]}
    assert all(rolls())
    assert rolls() == rolls(move) == rolls(move, {"type": "undo"})
