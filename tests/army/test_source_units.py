"""The specification's sentences about units, in its order."""

import pytest

from runebus_domain.games.army.model.events import Broke, Cloned, Equipped, Healed, Shot, Struck
from tests.army.armies import CONTENT, UNITS, battle, deeds, pairs, rigged, step, turns, wound

INFANTRY, ARCHER, HEALER, KNIGHT, TUMBLEWEED = (
    UNITS[kind] for kind in ("infantry", "archer", "healer", "knight", "tumbleweed")
)


def is_light(unit):
    return 0 < unit.attack * 2 <= KNIGHT.attack and unit.defence * 2 <= KNIGHT.defence


def is_cloned(kind):
    return bool(deeds(step(battle(f"{kind} mage", "rock", rigged("mage"))), Cloned))


def is_healed(kind):
    return ("A2", "A1") in pairs(step(wound(battle(f"{kind} healer", "rock", rigged("healer")))), Healed)


def acts_from_behind(kind):
    table = wound(battle(f"knight infantry {kind} knight", "rock", rigged(*UNITS)))
    return any(deed.by == "A3" for turn in turns(table, 5) for deed in turn.deeds)


def test_infantry_is_light_and_cheap_and_can_be_cloned_and_healed():
    assert is_light(INFANTRY)
    assert INFANTRY.cost < ARCHER.cost
    assert is_cloned("infantry")
    assert is_healed("infantry")


def test_infantry_puts_ups_on_adjacent_knights():
    table = battle("knight archer knight infantry knight knight", "rock", rigged("infantry"))
    assert pairs(turns(table, 5), Equipped) == {("A4", "A3"), ("A4", "A5")}
    assert [len(unit.ups) for unit in table.state.armies[0]] == [0, 0, 1, 0, 1, 0]
    assert not deeds(step(battle("knight archer infantry mage", "rock", rigged("infantry"))), Equipped)


def test_an_archer_is_light_has_a_medium_price_and_can_be_cloned_and_healed():
    assert is_light(ARCHER)
    assert INFANTRY.cost < ARCHER.cost < HEALER.cost
    assert is_cloned("archer")
    assert is_healed("archer")


@pytest.mark.parametrize(
    ("formation", "army", "reach", "targets"),
    [
        ("column", "rock archer", 1, ""),
        ("column", "rock archer", 3, "B1 B2"),
        ("three_wide", "rock rock rock archer", 3, "B1 B2 B3 B4 B5 B6"),
        ("wall", "rock " * 8 + "archer", 3, "B7 B8"),
    ],
)
def test_an_archer_shoots_with_medium_strength_over_some_range(formation, army, reach, targets):
    table = battle(army, "rock " * 8, rigged("archer"), formation=formation, archer_range=reach)
    shots = deeds(turns(table, 60), Shot)
    assert {(shot.target, shot.damage) for shot in shots} == {(target, 30) for target in targets.split()}
    assert INFANTRY.attack < ARCHER.special.attack < KNIGHT.attack


def test_a_healer_is_light_and_dear_and_can_be_healed_but_not_cloned():
    assert is_light(HEALER)
    assert HEALER.cost > ARCHER.cost
    assert not is_cloned("healer")
    assert is_healed("healer")


def test_a_healer_heals_adjacent_units():
    table = wound(battle("archer archer healer archer archer", "rock", rigged("healer")), hp=60)
    assert sorted(heal.hp for heal in deeds(turns(table, 6), Healed)) == [15, 15, 25, 25]
    assert [unit.hp for unit in table.state.armies[0]] == [60, 100, 60, 100, 60]


def test_a_knight_is_heavy_and_dear_and_can_be_healed_but_not_cloned():
    assert all(is_light(unit) for unit in (INFANTRY, ARCHER, HEALER))
    assert KNIGHT.cost > ARCHER.cost
    assert not is_cloned("knight")
    assert is_healed("knight")


def test_a_knight_has_no_special():
    assert not acts_from_behind("knight")
    assert acts_from_behind("infantry")


def test_a_knight_wears_ups_that_raise_its_attack_or_defence():
    blows = {}
    for seed in range(30):
        table = battle("knight infantry", "rock", rigged("infantry", rock={"attack": 40}), seed=seed)
        (equipped,) = deeds(step(table), Equipped)
        damage = {blow.by: blow.damage for blow in deeds(step(table), Struck)}
        blows[equipped.up] = (damage["A1"], damage["B1"])
    # Bare, it deals 50 and takes 20.
    assert blows == {"helmet": (50, 16), "shield": (50, 14), "pike": (60, 20), "horse": (55, 16)}


def test_an_enemys_blow_may_destroy_an_up():
    content = rigged("infantry", breaks=CONTENT.rules.break_chance, rock={"attack": 1})
    played = [
        turn for seed in range(5) for turn in turns(battle("knight infantry", "rock", content, seed=seed), 80)
    ]
    assert 70 < len(deeds(played, Broke)) < 130

    table = battle("knight infantry", "knight", rigged("infantry", breaks=100, infantry={"hp": 1}))
    (first,) = deeds(step(table), Equipped)
    turn = step(table)
    assert [(deed.by, deed.target, deed.up) for deed in deeds(turn, Broke)] == [("B1", "A1", first.up)]
    knight, up = table.state.armies[0][0], CONTENT.ups[deeds(turn, Equipped)[0].up]
    assert (knight.attack, knight.defence) == (50 + up.attack, 50 + up.defence)


@pytest.mark.parametrize(("stack_ups", "worn"), [(False, 1), (True, 4)])
def test_only_one_up_is_worn_at_a_time_unless_the_setup_allows_one_of_each(stack_ups, worn):
    table = battle("rock infantry knight infantry", "rock", rigged("infantry"), stack_ups=stack_ups)
    assert len(deeds(turns(table, 10), Equipped)) == len(table.state.armies[0][2].ups) == worn


def test_a_tumbleweed_has_no_attack_a_high_defence_and_the_highest_price_and_is_neither_cloned_nor_healed():
    assert (TUMBLEWEED.hp, TUMBLEWEED.attack, TUMBLEWEED.defence, TUMBLEWEED.cost) == (300, 0, 80, 150)
    assert max(UNITS.values(), key=lambda unit: unit.cost) is TUMBLEWEED
    assert not is_cloned("tumbleweed")
    assert not is_healed("tumbleweed")


def test_a_tumbleweed_has_no_special():
    assert not acts_from_behind("tumbleweed")


def test_every_unit_has_an_id_a_name_attack_defence_cost_and_health():
    army = battle(" ".join(UNITS), "knight").state.armies[0]
    assert [(unit.id, unit.name, unit.attack, unit.defence, unit.cost, unit.hp) for unit in army] == [
        ("A1", "Infantry", 20, 15, 25, 100),
        ("A2", "Archer", 15, 10, 50, 100),
        ("A3", "Healer", 10, 10, 75, 100),
        ("A4", "Knight", 50, 50, 90, 100),
        ("A5", "Mage", 25, 20, 100, 100),
        ("A6", "Tumbleweed", 0, 80, 150, 300),
    ]


def test_a_mage_is_neither_cloned_nor_healed():
    assert not is_cloned("mage")
    assert not is_healed("mage")
