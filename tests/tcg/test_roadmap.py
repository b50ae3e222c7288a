"""The source's roadmap, from move sets and decks to shields, bows and Ashes of War."""

import msgspec
import pytest

from runebus.testing import Table
from runebus_contracts.decks import Deck
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model import events
from tests.tcg.duels import CARDS, CONTENT, ID, Duel, deck_of, of, side, unit

GODRICK = "Godrick the Grafted"


def dealt(name, **entry):
    return Table(GAME, {"decks": [deck_of(name, **entry), "academy"]}).state.sides[0].cards[ID[name]]


def refusal_of(deck):
    refusal = GAME.collection.check_deck(msgspec.convert(deck, Deck), CONTENT)
    return refusal and refusal.code


def test_an_npcs_stats_and_moves_come_from_its_weapon_and_armour():
    yura, katana = CARDS["Bloody Finger Hunter Yura"], CARDS["Uchigatana"]
    assert (yura.stats.attack, yura.stats.defence, yura.stats.negation) == (105 + 115, 25 + 12, 4)
    assert (yura.moves, yura.effects) == (katana.moves, katana.effects)


def test_every_move_has_a_chance_of_success_and_a_miss_still_costs():
    duel = Duel({2: unit("Hero", "Battle Axe")}, {2: "Troll"})
    duel.dice.lucky = lambda label: False
    assert of(events.MoveMissed, duel.round("2:light:2"))
    assert (duel.dice.rolled[0][0], duel.wounds(1), duel.unit(0, 2).stamina) == (90, {}, 70 - 30 + 20)


@pytest.mark.parametrize(
    ("deck", "code"),
    [
        (deck_of("Imp", copies=3), None),
        (deck_of("Imp", "Imp"), None),
        (deck_of("Imp", copies=4), "too_many_copies"),
        (deck_of("Imp", "Imp", copies=3), "too_many_copies"),
        (deck_of(GODRICK, "Tree Sentinel"), None),
        (deck_of(GODRICK, copies=2), "too_many_copies"),
        (deck_of("Imp", "Imp", stars=1), "copies_differ"),
        (deck_of("Imp", card=99), "unknown_card"),
        (deck_of("Mistwood"), "not_a_deck_card"),
        (deck_of("Imp", level=1), "not_upgradable"),
        (deck_of("Imp", choices={"light": "bite"}), "bad_choice"),
        (deck_of(GODRICK, choices={"light": "dragon_arm"}), "bad_choice"),
    ],
)
def test_a_deck_holds_at_most_three_of_a_card_and_one_of_each_boss(deck, code):
    assert refusal_of(deck) == code


@pytest.mark.parametrize(("size", "code"), [(19, "deck_size"), (20, None), (40, None), (41, "deck_size")])
def test_a_deck_has_twenty_to_forty_cards(size, code):
    cards = [card for card in CONTENT.cards.values() if card.category != "locations"]
    assert refusal_of([{"card": card.id} for card in cards[:size]]) == code


def test_the_deck_fixes_one_light_and_one_heavy_attack_of_a_boss():
    boss = dealt(GODRICK, choices={"light": "whirlwind", "heavy": "dragon_arm"})
    assert [move.name for move in boss.moves] == ["Whirlwind", "Dragon Arm"]
    assert "Axe Swing" not in boss.text
    assert [move.name for move in dealt(GODRICK).moves] == ["Axe Swing", "Earthshaker"]


def test_stars_add_five_percent_each_and_levels_two_and_they_count_in_play():
    hero, sword = dealt("Hero", stars=2, level=5), dealt("Longsword", level=25, copies=3)
    assert (hero.hp, hero.level, hero.stats.attack, sword.stats.attack) == (598, 12, 228, 165)
    assert "+165 attack" in sword.text
    duel = Duel({2: unit(hero, sword)})
    duel.round("2:light:2")
    assert duel.lives[1] == 2000 - 228 - 165


def test_stars_strengthen_spells_and_items_and_leave_drawbacks_alone():
    assert dealt("Catch Flame", stars=5).moves[0].power == 200
    assert dealt("Fire Pot", stars=2).effects[0].amount == 143
    assert dealt("Blue Dancer Charm", stars=5).stats.defence == -15


def test_an_upgraded_mimic_tear_is_stronger_than_its_model():
    ours = side({0: "Hero"}, hand=["Mimic Tear"])
    cards = ours.cards | {ID["Mimic Tear"]: dealt("Mimic Tear", level=10)}
    duel = Duel(msgspec.structs.replace(ours, cards=cards))
    duel.summon("Mimic Tear", 1)
    assert duel.unit(0, 1).hp == 499 * 120 // 100


def test_a_block_needs_a_shield_always_succeeds_and_cuts_damage_by_its_guard():
    assert Duel({2: "Hero"}).plan("2:block") == "no_such_move"
    knight = unit("Hero", "Heater Shield")
    duel = Duel({0: knight, 4: knight}, {0: "Hero", 4: "Hero"})
    duel.dice.lucky = lambda label: label[2] == "follow"
    duel.round("0:block", "0:light:0 4:light:4")
    assert duel.wounds(0) == {0: 38, 4: 150}


@pytest.mark.parametrize(
    ("order", "cost"), [("2:light:2", 30), ("2:heavy:2", 45), ("2:dodge", 30), ("2:block", 15)]
)
def test_attacks_dodges_and_blocks_cost_stamina_which_returns_each_round(order, cost):
    gear = ("Hero", "Battle Axe", "Heater Shield")
    assert Duel({2: unit(*gear, stamina=cost - 1, charged=True)}).plan(order) == "no_stamina"
    duel = Duel({2: unit(*gear, stamina=cost, charged=True)})
    staminas = [duel.round(each) and duel.unit(0, 2).stamina for each in (order, "", "", "")]
    assert staminas == [20, 40, 60, 70]


def test_a_bow_needs_ammunition_and_reaches_any_one_slot():
    assert Duel({0: unit("Hero", "Longbow")}).plan("0:light:4") == "needs_ammunition"
    duel = Duel({0: unit("Hero", "Longbow", "Arrow")}, {0: "Troll", 4: "Troll"})
    duel.round("0:light:4")
    assert list(duel.wounds(1)) == [4]


def test_at_long_range_any_unit_shields_its_player():
    duel = Duel({0: unit("Hero", "Longbow", "Arrow")}, {4: "Troll"})
    duel.round("0:light:0")
    assert (list(duel.wounds(1)), duel.lives) == ([4], (2000, 2000))


def test_ammunition_does_nothing_without_a_bow():
    duel = Duel({2: unit("Hero", "Longsword", "Bloodbone Arrow")})
    duel.dice.lucky = lambda label: True
    duel.round("2:light:2")
    assert duel.lives[1] == 2000 - 190 - 110


def test_an_ash_of_war_gives_a_weapon_a_special_action_that_costs_fp():
    assert Duel({0: unit("Hero", "Storm Blade")}).plan("0:skill:4") == "no_such_move"
    duel = Duel({0: unit("Hero", "Longsword", "Storm Blade")}, {4: "Troll"})
    duel.round("0:skill:4")
    assert (duel.wounds(1), duel.unit(0, 0).fp) == ({4: 332}, 78 - 20)


def test_a_flask_restores_fp_as_the_units_action():
    duel = Duel({0: unit("Hero", "Flask of Cerulean Tears", fp=30)})
    duel.round("0:item")
    assert duel.unit(0, 0).fp == 78
