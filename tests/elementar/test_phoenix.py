import pytest

from tests.elementar.boards import Battle, always, names


def test_the_phoenix_returns_once_in_place_with_forty():
    battle = Battle(
        "a p b", a="wave_rider", b="wave_rider", p="phoenix", changes={"units.wave_rider.attack": 99}
    )
    assert names(battle.attack("a", "p")) == ["unit_attacked", "unit_died", "unit_revived"]
    assert (battle.hp("p"), battle.state.units["p"].at, battle.finished) == (40, (1, 0), None)
    assert names(battle.attack("b", "p")) == [
        "unit_attacked",
        "unit_died",
        "seats_eliminated",
        "match_finished",
    ]
    assert battle.hp("p") == 0


@pytest.mark.parametrize(("event", "letter"), [("forest_fire", "F"), ("geyser", "I")])
def test_the_phoenix_returns_from_a_dynamic_event(event, letter):
    changes = always(event) | {f"dynamic_events.{event}.damage": 80}
    battle = Battle(f"p/{letter} z", p="phoenix", z="wave_rider", changes=changes)
    assert names(battle.end_turns())[-4:] == ["unit_hurt", "unit_died", "unit_revived", "turn_started"]
    assert battle.hp("p") == 40


def test_the_phoenix_returns_from_harmful_terrain():
    changes = {"terrain.ice.effects.fire.upkeep": -80}
    battle = Battle("p/I z", p="phoenix", z="wave_rider", changes=changes)
    battle.end_turns()
    assert (battle.hp("p"), battle.finished) == (40, None)


def test_the_phoenix_does_not_return_from_a_resignation():
    battle = Battle("p z", p="phoenix", z="wave_rider")
    battle.send("resign")
    assert (battle.hp("p"), battle.finished.ranks) == (0, (2, 1))
