import pytest

from runebus_domain.games.elementar import damage_breakdown
from tests.elementar.boards import CONTENT, Battle, steps

ONE_OF = {"fire": "inferno_warrior", "water": "wave_rider", "earth": "terra_shaman", "air": "wind_dancer"}


def test_the_units_have_the_stats_of_the_tables():
    stats = {name: (u.hp, u.attack, u.defence, u.movement, u.range) for name, u in CONTENT.units.items()}
    assert stats == {
        "inferno_warrior": (100, 15, 5, 3, 1),
        "flame_archer": (70, 12, 3, 4, 3),
        "phoenix": (80, 10, 4, 5, 1),
        "tide_guardian": (120, 10, 8, 2, 1),
        "frost_mage": (60, 13, 4, 3, 4),
        "wave_rider": (90, 11, 6, 4, 1),
        "stone_golem": (150, 8, 10, 2, 1),
        "terra_shaman": (75, 11, 5, 3, 2),
        "earthquake_titan": (130, 14, 7, 2, 1),
        "wind_dancer": (70, 12, 3, 6, 1),
        "storm_caller": (65, 14, 2, 4, 3),
        "sky_guardian": (85, 10, 5, 5, 2),
    }


@pytest.mark.parametrize(
    ("attacker", "percents"),
    [
        ("fire", {"water": -25, "earth": 25, "air": 0}),
        ("water", {"fire": 25, "earth": -25, "air": 0}),
        ("earth", {"fire": 0, "water": 25, "air": -25}),
        ("air", {"fire": -25, "water": 0, "earth": 25}),
    ],
)
def test_the_faction_factors_are_those_of_the_table(attacker, percents):
    for defender, percent in percents.items():
        changes = {f"units.{ONE_OF[attacker]}.attack": 100}
        battle = Battle("a z", a=ONE_OF[attacker], z=ONE_OF[defender], changes=changes)
        assert steps(battle.attack("a", "z")).get("faction_factor", 0) == percent


@pytest.mark.parametrize(
    ("attacker", "target", "scaled"),
    [
        ("phoenix", "terra_shaman", 13),  # 12.5
        ("phoenix", "frost_mage", 8),  # 7.5
        ("storm_caller", "phoenix", 11),  # 10.5
        ("inferno_warrior", "frost_mage", 11),  # 11.25
        ("inferno_warrior", "terra_shaman", 19),  # 18.75
    ],
)
def test_the_faction_factor_rounds_half_up(attacker, target, scaled):
    stages = steps(Battle("a z", a=attacker, z=target).attack("a", "z"))
    assert stages["base_attack"] + stages["faction_factor"] == scaled


@pytest.mark.parametrize(
    ("defender", "defences"),
    [
        ("fire", {"L": 0, "I": 1, "F": 2, "D": 0, "S": 0}),
        ("water", {"L": 0, "I": 3, "F": 2, "D": 0, "S": 0}),
        ("earth", {"L": 0, "I": 1, "F": 2, "D": 0, "S": 2}),
        ("air", {"L": 0, "I": 1, "F": 3, "D": 0, "S": 0}),
    ],
)
def test_terrain_defends_as_the_table_says(defender, defences):
    attacker = ONE_OF["air" if defender == "fire" else "fire"]
    for letter, defence in defences.items():
        stages = steps(Battle(f"a z/{letter}", a=attacker, z=ONE_OF[defender]).attack("a", "z"))
        assert -stages.get("terrain_defence", 0) == defence, letter


def test_only_fire_attacks_harder_and_only_from_lava():
    bonuses = {}
    for faction, attacker in ONE_OF.items():
        for letter in "LIFDS":
            battle = Battle(f"a/{letter} z/L", a=attacker, z=ONE_OF["air" if faction == "fire" else "fire"])
            if bonus := steps(battle.attack("a", "z")).get("terrain_attack"):
                bonuses[faction, letter] = bonus
    assert bonuses == {("fire", "L"): 2}


@pytest.mark.parametrize(
    ("target", "letter", "damage"),
    [
        ("terra_shaman", "F", 15 - 5),
        ("wind_dancer", "F", 12 - 3 - 1),
        ("terra_shaman", "S", 15 - 5 - 2),
        ("frost_mage", "I", 9 - 4 - 3),
    ],
)
def test_the_flame_archer_ignores_the_forests_two_and_nothing_else(target, letter, damage):
    assert Battle(f"a . z/{letter}", a="flame_archer", z=target).attack("a", "z")[0].damage == damage


def test_fire_gains_one_for_each_ally_that_is_orthogonally_adjacent():
    battle = Battle(
        """
        d b .
        c a z
        """,
        a="inferno_warrior",
        b="phoenix",
        c="phoenix",
        d="phoenix",
        z="wind_dancer",
    )
    assert steps(battle.attack("a", "z")) == {"base_attack": 15, "synergy": 2, "defence": -3}


def test_a_dead_ally_gives_no_synergy():
    changes = {"units.flame_archer.hp": 1}
    battle = Battle("b a z", z="storm_caller", a="inferno_warrior", b="flame_archer", changes=changes)
    battle.attack("z", "b")
    battle.end_turns()
    assert steps(battle.attack("a", "z")) == {"base_attack": 15, "defence": -2}


@pytest.mark.parametrize("faction", ["water", "earth", "air"])
def test_no_other_faction_has_synergy(faction):
    battle = Battle("b a z", a=ONE_OF[faction], b=ONE_OF[faction], z="phoenix")
    assert "synergy" not in steps(battle.attack("a", "z"))


def test_every_hit_deals_at_least_one():
    events = Battle("a z/S", a="tide_guardian", z="stone_golem").attack("a", "z")
    assert (events[0].damage, steps(events)["minimum"]) == (1, 5)


def test_the_event_lists_every_step_in_order_and_the_preview_agrees():
    battle = Battle("b a/L z/F", a="flame_archer", b="phoenix", z="stone_golem")
    preview = damage_breakdown(battle.state, "a", "z", battle.content)
    (event,) = battle.attack("a", "z")
    assert [(step.name, step.amount) for step in event.steps] == [
        ("base_attack", 12),
        ("faction_factor", 3),
        ("terrain_attack", 2),
        ("synergy", 1),
        ("attack_modifiers", 0),
        ("defence", -10),
        ("defence_modifiers", 0),
        ("terrain_defence", -2),
        ("abilities", 2),
        ("minimum", 0),
    ]
    assert (event.damage, battle.hp("z")) == (8, 142)
    assert (preview.damage, preview.steps) == (event.damage, event.steps)
