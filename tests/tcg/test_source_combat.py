"""The rulebook's sections 6 to 9 and 12: attacks, moves, dodges, charges and chances."""

import pytest
from msgspec.structs import replace

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import Move, Stats
from runebus_domain.games.tcg.rules.damage import damage
from tests.tcg.duels import CARDS, CONTENT, Duel, of, unit

TROLLS = dict.fromkeys(range(5), "Troll")


@pytest.mark.parametrize(
    ("kind", "attack", "defence", "negation", "dealt"),
    [
        ("light", 200, 50, 0, 160),
        ("light", 110, 35, 10, 75),
        ("heavy", 110, 35, 10, 113),
        ("light", 1, 900, 50, 1),
        ("light", 100, 0, 100, 20),
    ],
)
def test_damage_is_attack_squared_over_attack_and_defence(kind, attack, defence, negation, dealt):
    defender = Stats(defence=defence, negation=negation)
    assert damage(Move("Blow", kind), Stats(attack=attack), defender, CONTENT.rules) == dealt


@pytest.mark.parametrize(("slot", "reached"), [(0, [0, 1]), (2, [1, 2, 3]), (4, [3, 4])])
def test_melee_reaches_only_the_three_slots_in_front_and_a_single_attack_hits_the_chosen_one(slot, reached):
    for target in range(5):
        duel = Duel({slot: "Hero"}, TROLLS)
        if target in reached:
            duel.round(f"{slot}:light:{target}")
            assert list(duel.wounds(1)) == [target]
        else:
            assert duel.plan(f"{slot}:light:{target}") == "out_of_reach"


def test_an_area_attack_hits_all_three_slots():
    duel = Duel({2: unit("Hero", "Halberd")}, TROLLS)
    duel.round("2:light")
    assert list(duel.wounds(1)) == [1, 2, 3]


@pytest.mark.parametrize(("standing", "hit"), [((1, 2), 2), ((1,), 1), ((0, 1), 1)])
def test_a_player_cannot_be_attacked_while_a_unit_is_in_reach(standing, hit):
    duel = Duel({2: "Hero"}, dict.fromkeys(standing, "Troll"))
    duel.round("2:light:3")
    assert (list(duel.wounds(1)), duel.lives) == ([hit], (2000, 2000))


def test_an_attack_on_an_empty_slot_takes_the_lower_unit_before_the_higher():
    duel = Duel({2: "Hero"}, {1: "Troll", 3: "Troll"})
    duel.round("2:light:2")
    assert list(duel.wounds(1)) == [1]


def test_with_no_unit_in_reach_even_an_area_attack_hits_the_player_once():
    duel = Duel({2: unit("Hero", "Halberd")}, {0: "Troll", 4: "Troll"})
    assert [each.amount for each in of(events.RunesLost, duel.round("2:light"))] == [(190 + 125) * 70 // 100]


def test_light_attacks_and_magic_need_no_charge_and_magic_costs_fp():
    duel = Duel({0: "Hero", 4: unit("Prophet", "Catch Flame", fp=15)}, TROLLS)
    duel.round("0:light:0 4:magic:4")
    assert (duel.wounds(1), duel.unit(0, 4).fp) == ({0: 164, 4: 285}, 5)
    duel.turn_to(0)
    assert duel.plan("4:magic:4") == "no_fp"


def test_a_heavy_attack_needs_a_charge_and_uses_it_up_and_charges_do_not_add_up():
    duel = Duel({2: "Hero"}, TROLLS)
    assert duel.plan("2:heavy:2") == "not_charged"
    duel.round("2:charge")
    duel.round("2:charge")
    duel.round("2:heavy:2")
    duel.turn_to(0)
    assert (duel.wounds(1), duel.plan("2:heavy:2")) == ({2: 330}, "not_charged")


@pytest.mark.parametrize("order", ["2:light:2", "2:dodge", "2:move:1", "2:item", "2:block", "2:magic", ""])
def test_a_charge_is_lost_to_any_other_action_and_kept_by_doing_nothing(order):
    duel = Duel({2: unit("Hero", "Kukri", "Buckler", "Heal", charged=True)})
    duel.round(order)
    assert [each.charged for _, each in duel.state.sides[0].units()] == [order == ""]


@pytest.mark.parametrize(("poise", "lands"), [(20, True), (19, False)])
def test_a_heavy_attack_is_interrupted_when_poise_damage_exceeds_poise(poise, lands):
    hero = replace(CARDS["Hero"], stats=replace(CARDS["Hero"].stats, poise=poise))
    duel = Duel({2: unit(hero, charged=True)}, {1: "Hero", 2: "Hero"})
    happened = duel.round("2:heavy:2", "1:light:2 2:light:2")
    assert (bool(duel.wounds(1)), bool(of(events.UnitStaggered, happened))) == (lands, not lands)
    assert not duel.unit(0, 2).charged


def test_two_units_that_kill_each_other_are_both_destroyed():
    duel = Duel({2: unit("Imp", hp=1)}, {2: unit("Hero", hp=1, charged=True)})
    duel.round("2:light:2", "2:heavy:2")
    assert (duel.pile(0, "erdtree"), duel.pile(1, "erdtree")) == (["Imp"], ["Hero"])


@pytest.mark.parametrize("order", ["2:move:0", "2:move:2", "2:move:3", "2:move", "2:move:1 3:move:2"])
def test_a_unit_moves_only_to_an_adjacent_slot_that_is_free_at_planning(order):
    assert Duel({2: "Hero", 3: "Imp"}).plan(order) == "out_of_reach"


def test_moves_come_before_attacks():
    duel = Duel({1: "Hero"}, {0: "Hero"})
    duel.round("1:move:2", "0:light:1")
    assert (duel.unit(0, 1), duel.unit(0, 2).hp, duel.lives[0]) == (None, 499, 2000 - 190)


def test_two_units_that_choose_the_same_slot_both_stay():
    duel = Duel({1: "Hero", 3: "Imp"})
    duel.round("1:move:2 3:move:2")
    assert [slot for slot, _ in duel.state.sides[0].units()] == [1, 3]


def test_a_dodge_avoids_all_damage_is_no_move_and_still_shields_the_player():
    duel = Duel({2: "Imp"}, {1: unit("Hero", "Fire Pot"), 2: unit("Hero", "Reduvia"), 3: "Troll"})
    duel.dice.lucky = lambda label: True
    duel.round("2:dodge", "1:item 2:light:2 3:light")
    assert (duel.unit(0, 2).hp, duel.lives) == (196, (2000, 2000))


def test_a_unit_cannot_dodge_two_turns_running():
    duel = Duel({2: "Hero", 3: "Hero"})
    duel.round("2:dodge")
    duel.plan()
    assert duel.plan("2:dodge") == "just_dodged"
    duel.plan("3:dodge")
    duel.round("2:dodge")


def test_an_effect_is_rolled_for_each_target_of_an_area_attack():
    duel = Duel({2: "Miranda Sprout"}, TROLLS)
    duel.dice.lucky = lambda label: label[0] == "move" or label[-1] != "2"
    duel.round("2:light")
    rolls = [(chance, label) for chance, label in duel.dice.rolled if label[0] == "effect"]
    assert [chance for chance, _ in set(rolls)] == [50, 50, 50]
    assert [slot for slot, each in duel.state.sides[1].units() if each.statuses] == [1, 3]


@pytest.mark.parametrize("bleeds", [True, False])
def test_blood_loss_has_a_chance_to_hurt_a_unit_or_take_a_players_runes(bleeds):
    samurai = unit("Samurai", "Uchigatana")
    duel = Duel({0: samurai, 4: samurai}, {0: "Troll"})
    duel.dice.lucky = lambda label: label[0] == "move" or bleeds
    duel.round("0:light:0 4:light:4")
    assert (duel.wounds(1), duel.lives[1]) == ({0: 293 + 120 * bleeds}, 2000 - 320 - 120 * bleeds)


def test_poison_ticks_for_its_turns_from_the_next_round():
    duel = Duel({2: unit("Prophet", "Poison Mist")}, {2: "Troll"})
    duel.dice.lucky = lambda label: True
    ticks = [
        [each.amount for each in of(events.UnitHurt, duel.round(order))] for order in ["2:magic"] + [""] * 4
    ]
    assert ticks == [[], [50], [50], [50], []]


def test_items_come_before_attacks_and_healing_raises_nobody_from_the_dead():
    field = {
        0: unit("Hero", "Flask of Crimson Tears", hp=1),
        4: unit("Hero", "Crimson Amber Medallion", hp=1),
    }
    duel = Duel(field, {0: "Hero", 4: "Hero"})
    duel.round("0:item", "0:light:0 4:light:4")
    assert (duel.unit(0, 0).hp, duel.unit(0, 4)) == (251 - 160, None)


def test_a_death_effect_can_kill_in_turn():
    duel = Duel(
        {2: unit("Living Jar", hp=1), 3: unit("Imp", hp=90)}, {2: unit("Living Jar", hp=90), 1: "Hero"}
    )
    duel.round(theirs="1:light:2")
    assert (duel.pile(0, "erdtree"), duel.pile(1, "erdtree")) == (["Imp", "Living Jar"], ["Living Jar"])
