from collections import Counter

from runebus.testing import Table
from runebus_domain.games.elementar import GAME
from tests.elementar.boards import CONTENT, FILES, Battle, only, steps


def certain(name, turn_ends=2):
    """Changes that give the starting seat this modifier in every turn but the first."""
    return {
        "dynamic_events": {},
        "modifiers": {name: FILES["modifiers.toml"][name]},
        "rules.modifier_chance": {"first": 100, "per_round": 0, "most": 100},
        **({} if turn_ends == 2 else {"rules.modifier_turn_ends": turn_ends}),
    }


def test_the_chance_grows_by_six_a_round_from_three_to_sixty():
    chance = CONTENT.rules.modifier_chance
    assert [chance.in_round(number) for number in (1, 2, 10, 11, 200)] == [3, 9, 57, 60, 60]


def test_six_modifiers_go_to_the_starting_faction_at_about_that_chance():
    kinds, units, by_round = set(), set(), Counter()
    for seed in range(50):
        table = Table(GAME, {"factions": ["fire", "air"], "board": ["D" * 10] * 10}, seed=seed)
        while not table.finished:
            for granted in only(
                "modifier_granted", table.play(table.waiting[0], {"type": "end_turn"}).events
            ):
                assert granted.unit in table.state.army(table.waiting[0])
                kinds.add((granted.modifier.stat, granted.modifier.amount))
                units.add(granted.unit)
                by_round[table.state.round] += 1
    sizes = {"attack": 2, "defence": 2, "movement": 1}
    assert kinds == {(stat, sign * size) for stat, size in sizes.items() for sign in (1, -1)}
    assert units == {"F1", "F2", "F3", "A1", "A2", "A3"}
    # The expected counts are 10.5 in 150 rolls and 600 in 1,000.
    assert 2 <= by_round[1] + by_round[2] <= 20
    assert 550 <= sum(by_round[number] for number in range(11, 21)) <= 650


def test_a_modifier_lasts_for_two_turn_ends_whoever_ends_them():
    battle = Battle("a b c", a="phoenix", b="wind_dancer", c="stone_golem", changes=certain("fury"))
    held = []
    for _ in range(4):
        battle.end_turns()
        held.append(battle.state.units["b"].modifier("attack"))
    assert held == [2, 2, 0, 2]


def test_an_attack_modifier_is_added_after_the_faction_factor():
    battle = Battle("a z", z="terra_shaman", a="wind_dancer", changes=certain("fury"))
    battle.end_turns()
    expected = {"base_attack": 12, "faction_factor": 3, "attack_modifiers": 2, "defence": -5}
    assert steps(battle.attack("a", "z")) == expected


def test_a_defence_modifier_still_holds_in_the_enemys_turn():
    battle = Battle("a z", a="inferno_warrior", z="wind_dancer", changes=certain("shield"))
    battle.end_turns(2)
    assert steps(battle.attack("a", "z")) == {"base_attack": 15, "defence": -3, "defence_modifiers": -2}


def test_modifiers_stack_and_wear_off_one_by_one():
    battle = Battle("a z", z="phoenix", a="wind_dancer", changes=certain("weakness", turn_ends=5))
    battle.end_turns(5)
    assert battle.state.units["a"].modifier("attack") == -6
    battle.end_turns()
    assert battle.state.units["a"].modifier("attack") == -4


def test_haste_adds_a_step():
    battle = Battle("z\na", z="phoenix", a="stone_golem", changes=certain("haste"))
    battle.end_turns()
    assert battle.move("a", 4, 1) == "too_far"
    assert battle.move("a", 3, 1)[0].cost == 3


def test_movement_never_falls_below_one():
    battle = Battle("a z", z="phoenix", a="stone_golem", changes=certain("slowness", turn_ends=9))
    battle.end_turns(5)
    assert battle.state.units["a"].modifier("movement") == -3
    assert battle.reach("a") == {(0, 1)}


def test_the_dead_get_no_modifiers():
    changes = certain("fury") | {"units.wind_dancer.hp": 1}
    battle = Battle("z a b", z="phoenix", a="wind_dancer", b="sky_guardian", changes=changes)
    battle.attack("z", "a")
    granted = {event.unit for _ in range(20) for event in only("modifier_granted", battle.end_turns())}
    assert granted == {"b", "z"}
