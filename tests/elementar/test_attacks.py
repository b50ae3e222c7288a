import pytest

from runebus_domain.games.elementar.model.grid import sight_line
from tests.elementar.boards import Battle, names


def shot(picture, shooter="frost_mage"):
    outcome = Battle(picture, a=shooter, z="stone_golem").attack("a", "z")
    return outcome if isinstance(outcome, str) else "hit"


@pytest.mark.parametrize(
    ("shooter", "dx", "dy", "outcome"),
    [
        ("wave_rider", 1, 0, "hit"),
        ("wave_rider", 1, 1, "out_of_range"),
        ("sky_guardian", 1, 1, "hit"),
        ("sky_guardian", 0, 2, "hit"),
        ("sky_guardian", 2, 1, "out_of_range"),
        ("flame_archer", 2, 2, "hit"),
        ("flame_archer", 3, 1, "out_of_range"),
        ("frost_mage", 1, 0, "hit"),
        ("frost_mage", 4, 0, "hit"),
        ("frost_mage", 3, 2, "hit"),
        ("frost_mage", 3, 3, "out_of_range"),
    ],
)
def test_range_is_a_circle(shooter, dx, dy, outcome):
    rows = [["."] * 5 for _ in range(5)]
    rows[0][0], rows[dy][dx] = "a", "z"
    assert shot("\n".join(map(" ".join, rows)), shooter) == outcome


@pytest.mark.parametrize("shooter", ["frost_mage", "flame_archer", "storm_caller"])
def test_forest_in_between_blocks_every_shooter(shooter):
    assert shot("a F z", shooter) == "sight_blocked"


@pytest.mark.parametrize("picture", ["a/F . z/F", "a S I L z"])
def test_neither_forest_at_the_ends_nor_other_terrain_blocks_a_shot(picture):
    assert shot(picture) == "hit"


def test_a_unit_in_between_does_not_block_a_shot():
    battle = Battle("a y z", a="frost_mage", y="stone_golem", z="terra_shaman")
    assert names(battle.attack("a", "z")) == ["unit_attacked"]


@pytest.mark.parametrize("sx", [1, -1])
@pytest.mark.parametrize("sy", [1, -1])
def test_the_sight_line_truncates_toward_zero_in_every_direction(sx, sy):
    assert sight_line((5, 5), (5 + 3 * sx, 5 + 2 * sy)) == ((5 + sx, 5), (5 + 2 * sx, 5 + sy))
    assert sight_line((5, 5), (5 + sx, 5 + 2 * sy)) == ((5, 5 + sy),)


def test_sight_need_not_be_mutual():
    battle = Battle(
        """
        a F .
        . . z
        """,
        a="frost_mage",
        z="flame_archer",
    )
    assert battle.attack("a", "z") == "sight_blocked"
    battle.end_turns()
    assert names(battle.attack("z", "a")) == ["unit_attacked"]


def test_an_attack_needs_a_living_enemy():
    battle = Battle("b a z", a="phoenix", b="flame_archer", z="frost_mage")
    outcomes = [battle.attack("a", target) for target in ("a", "b", "nobody")]
    assert outcomes == ["friendly_fire", "friendly_fire", "unknown_target"]


def test_a_unit_attacks_once_in_each_turn_and_is_not_hit_back():
    battle = Battle("a z", a="inferno_warrior", z="wind_dancer")
    battle.attack("a", "z")
    assert battle.attack("a", "z") == "already_attacked"
    battle.end_turns(2)
    battle.attack("a", "z")
    assert (battle.hp("a"), battle.hp("z")) == (100, 46)


def test_a_unit_moves_and_attacks_in_either_order():
    battle = Battle("a . z b", a="inferno_warrior", b="phoenix", z="wind_dancer")
    events = (
        battle.move("a", 1, 0) + battle.attack("a", "z") + battle.attack("b", "z") + battle.move("b", 5, 0)
    )
    assert names(events) == ["unit_moved", "unit_attacked", "unit_attacked", "unit_moved"]


def test_overkill_is_recorded_in_full_and_leaves_a_dead_unit_at_zero():
    battle = Battle(
        "a z b y",
        a="inferno_warrior",
        b="phoenix",
        z="wind_dancer",
        y="sky_guardian",
        changes={"units.wind_dancer.hp": 2},
    )
    events = battle.attack("a", "z")
    assert names(events) == ["unit_attacked", "unit_died"]
    assert (events[0].damage, battle.hp("z")) == (12, 0)
    assert battle.attack("b", "z") == "target_dead"
    battle.end_turns()
    assert [battle.move("z", 1, 1), battle.attack("z", "a")] == ["unit_dead"] * 2
