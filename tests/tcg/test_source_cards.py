"""The rulebook's sections 3 and 13, and the cards that its notes name."""

import pytest
from msgspec.structs import replace

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.commands import Activate, Cancel, Equip, PlaceSupport
from tests.tcg.duels import CARDS, ID, Duel, of, side, unit

MALENIA = "Malenia, Blade of Miquella"
COUNTERS = pytest.mark.parametrize("counter", ["Thops's Barrier", "Law of Regression"])


@pytest.mark.parametrize("name", ["Hero", "Patches", "Imp", "Lone Wolf Ashes"])
def test_classes_fighting_npcs_creatures_and_spirits_stand_on_the_battlefield(name):
    duel = Duel(side(hand=[name]))
    duel.summon(name, 3)
    assert duel.unit(0, 3).hp == CARDS[name].hp


@pytest.mark.parametrize("name", ["Longsword", "Melina", "Telescope"])
def test_only_units_may_be_deployed_on_the_battlefield(name):
    assert Duel(side(hand=[name])).summon(name, 0) == "wrong_card"


def test_a_spirit_cannot_act_without_an_allied_class():
    assert Duel({0: "Lone Wolf Ashes", 1: "Patches"}, {4: "Hero"}).plan("0:light:0") == "needs_class"
    duel = Duel({0: "Lone Wolf Ashes", 4: "Hero"})
    duel.round("0:light:0")
    assert duel.lives[1] < 2000


def test_a_spirit_whose_class_dies_before_the_showdown_does_nothing():
    theirs = side({3: "Wolf", 4: "Wolf"}, hand=["Flying Dragon Agheel"])
    duel = Duel({0: "Lone Wolf Ashes", 4: unit("Hero", hp=1)}, theirs)
    duel.plan("0:light:0 4:light:4")
    assert of(events.UnitDefeated, duel.summon("Flying Dragon Agheel", 4, 3, 4))
    happened = duel.plan()
    assert (len(of(events.SpiritIdled, happened)), of(events.UnitActed, happened)) == (1, [])


def test_the_mimic_tear_needs_a_class_and_copies_the_stats_and_gear_of_the_strongest():
    assert Duel(side({0: "Imp"}, hand=["Mimic Tear"])).summon("Mimic Tear", 1) == "needs_class"
    # The Hero hits hardest but is of a lower level, and the sword breaks the tie at level 9.
    field = {0: unit("Hero", "Claymore"), 1: "Samurai", 2: unit("Vagabond", "Longsword", hp=1)}
    duel = Duel(side(field, hand=["Mimic Tear"]))
    duel.summon("Mimic Tear", 4)
    mimic = duel.unit(0, 4)
    assert (duel.stats(0, 4), mimic.hp, mimic.gear[0].card.name) == (duel.stats(0, 2), 522, "Longsword")


def test_of_equal_classes_the_mimic_tear_copies_the_lowest_slot_and_its_copies_are_no_cards():
    duel = Duel(side({1: unit("Hero", "Fire Pot"), 3: unit("Hero", "Kukri")}, hand=["Mimic Tear"]))
    duel.summon("Mimic Tear", 0)
    assert of(events.GearSpent, duel.round("0:item"))[0].card.name == "Fire Pot"
    assert duel.pile(0, "erdtree") == []


def test_a_boss_is_summoned_only_with_tributes_of_the_kind_it_names_as_malenia_with_cleanrot_knights():
    duel = Duel(side({0: "Cleanrot Knight", 1: "Cleanrot Knight", 2: "Godrick Knight"}, hand=[MALENIA]))
    for tributes in [(), (0,), (0, 0), (0, 2), (0, 3), (0, 1, 2)]:
        assert duel.summon(MALENIA, 4, *tributes) == "bad_tributes"
    duel.summon(MALENIA, 0, 1, 0)
    assert (duel.unit(0, 0).card.name, duel.unit(0, 1)) == (MALENIA, None)
    assert (duel.pile(0, "erdtree"), duel.state.sides[1].loot) == (["Cleanrot Knight"] * 2, 0)


def test_a_field_holds_one_boss():
    duel = Duel(side({0: "Tree Sentinel", 1: "Hero"}, hand=["Margit the Fell Omen"]))
    assert duel.summon("Margit the Fell Omen", 1, 1) == "one_boss"


@pytest.mark.parametrize("name", ["Imp", "Patches", "Lone Wolf Ashes", "Tree Sentinel"])
def test_only_a_class_can_be_equipped(name):
    assert Duel(side({0: name}, hand=["Club"])).equip("Club", 0) == "needs_class"


def test_equipping_is_free_immediate_and_repeatable_with_one_card_in_each_place():
    gear = [
        "Longbow",
        "Arrow",
        "Buckler",
        "Kaiden Helm",
        "Kaiden Armour",
        "Bandit Boots",
        "Warrior Gauntlets",
    ]
    gear += ["Axe Talisman", "Kukri", "Heal", "War Cry"]
    duel = Duel(side({0: "Hero"}, hand=gear))
    for name in gear:
        duel.equip(name, 0)
    assert (len(duel.unit(0, 0).gear), duel.state.summons) == (11, 1)
    assert duel.stats(0, 0).attack == CARDS["Hero"].stats.attack + 95 + 45 + 30 + 30


@pytest.mark.parametrize(("old", "new"), [("Club", "Estoc"), ("Heal", "Rock Sling")])
def test_equipment_of_the_same_type_replaces_the_old_which_goes_to_the_erdtree(old, new):
    duel = Duel(side({0: unit("Hero", old)}, hand=[new]))
    duel.equip(new, 0)
    assert ([worn.card.name for worn in duel.unit(0, 0).gear], duel.pile(0, "erdtree")) == ([new], [old])


def test_a_player_equips_only_in_its_own_turn():
    duel = Duel(side({0: "Hero"}, hand=["Club"]))
    duel.plan()
    assert duel.send(Equip(ID["Club"], 0), seat=0) == "not_your_turn"


def test_an_armours_effect_lasts_its_time_and_its_defence_stays():
    duel = Duel(side({0: "Hero"}, hand=["Warrior Gauntlets"]))
    bare, bonuses = duel.stats(0, 0), []
    duel.equip("Warrior Gauntlets", 0)
    for _ in range(4):
        bonuses.append(duel.stats(0, 0).attack - bare.attack)
        duel.round()
    assert (bonuses, duel.stats(0, 0).defence) == ([30, 30, 30, 0], bare.defence + 10)


def test_a_consumable_item_is_used_once_and_any_other_stays():
    duel = Duel({0: unit("Hero", "Flask of Crimson Tears", hp=100), 1: unit("Hero", "Fire Grease")})
    duel.round("0:item 1:item")
    assert (duel.unit(0, 0).hp, len(duel.unit(0, 0).gear), duel.unit(0, 1).gear) == (350, 1, ())


def test_a_support_has_its_own_slot_a_permanent_passive_effect_and_costs_no_summon():
    duel = Duel(side({0: "Imp"}, hand=["Smithing Master Hewg", "Melina", "Patches"]))
    assert duel.send(PlaceSupport(ID["Patches"])) == "wrong_card"
    duel.send(PlaceSupport(ID["Smithing Master Hewg"]))
    assert (duel.state.summons, duel.send(PlaceSupport(ID["Melina"]))) == (1, "slot_occupied")
    for _ in range(10):
        duel.round()
    assert duel.stats(0, 0).attack == CARDS["Imp"].stats.attack + 20


def test_a_support_does_not_fight_or_shield_its_player():
    duel = Duel({2: unit("Hero", "Halberd")}, side(support="Melina"))
    duel.round("2:light")
    assert duel.lives[1] < 2000
    assert duel.state.sides[1].support is not None


def test_a_support_is_destroyed_only_by_a_cards_effect_or_its_own_duration():
    duel = Duel(side(hand=["Merchant Kale", "Margit's Shackle"]), side(support="Melina"))
    duel.play("Margit's Shackle")
    assert duel.pile(1, "erdtree") == ["Melina"]
    duel.send(PlaceSupport(ID["Merchant Kale"]))
    assert [bool(of(events.SupportLeft, duel.round())) for _ in range(4)] == [False, False, True, False]


def test_roderika_after_a_turn_on_the_field_goes_to_the_erdtree_for_an_extra_summon():
    duel = Duel(side(hand=["Roderika", "Hero", "Imp", "Troll"]))
    duel.summon("Roderika", 0)
    assert duel.send(Activate(0)) == "not_ready"
    duel.round()
    duel.turn_to(0)
    duel.summon("Hero", 1)
    duel.send(Activate(0))
    assert of(events.UnitSummoned, duel.summon("Imp", 0))
    assert (duel.summon("Troll", 2), duel.pile(0, "erdtree")) == ("no_summon_left", ["Roderika"])


def test_roderika_counts_as_one_tribute_of_any_kind_in_that_turn_only():
    for waits in (False, True):
        duel = Duel(side({0: "Roderika", 1: "Cleanrot Knight"}, hand=[MALENIA]))
        duel.send(Activate(0))
        assert duel.summon(MALENIA, 2) == "bad_tributes"
        if waits:
            duel.round()
            duel.turn_to(0)
        assert (duel.summon(MALENIA, 2, 1) == "bad_tributes") == waits


def test_fia_once_a_turn_returns_a_class_npc_or_creature_from_the_erdtree():
    duel = Duel(side({0: "Fia"}, erdtree=["Hero", "Patches", "Imp", "Club", "Tree Sentinel", "Mimic Tear"]))
    for name in ("Club", "Tree Sentinel", "Mimic Tear", "Troll", None):
        assert duel.send(Activate(0, ID.get(name))) == "bad_pick"
    for name in ("Hero", "Patches", "Imp"):
        duel.turn_to(0)
        duel.send(Activate(0, ID[name]))
        assert duel.send(Activate(0, ID["Imp"])) == "not_ready"
        this_round = duel.state.round
        while duel.state.round == this_round:
            duel.plan()
    assert duel.pile(0, "hand") == ["Hero", "Imp", "Patches"]


def test_fia_does_nothing_in_the_turn_that_she_arrives():
    duel = Duel(side(hand=["Fia"], erdtree=["Hero"]))
    duel.summon("Fia", 0)
    assert duel.send(Activate(0, ID["Hero"])) == "not_ready"


@COUNTERS
@pytest.mark.parametrize("holder", [None, 0])
def test_a_counter_from_the_hand_or_a_class_goes_to_the_erdtree_to_cancel_an_effect_in_force(counter, holder):
    duel = Duel(side({0: "Hero"}, hand=[counter]), {0: unit("Prophet", "Poison Mist")})
    if holder is not None:
        duel.equip(counter, holder)
    duel.dice.lucky = lambda label: True
    duel.round(theirs="0:magic")
    duel.turn_to(0)
    assert duel.send(Cancel(ID[counter], ID["Kukri"], 0, 0, holder)) == "no_such_effect"
    duel.send(Cancel(ID[counter], ID["Poison Mist"], 0, 0, holder))
    duel.plan()
    assert (duel.wounds(0), duel.unit(0, 0).statuses, duel.pile(0, "erdtree")) == ({}, (), [counter])


@COUNTERS
def test_a_counter_cancels_the_opponents_gear_or_support_but_not_ones_own(counter):
    hero = unit("Hero", "Warrior Gauntlets")
    duel = Duel(side({0: hero}, hand=[counter] * 2), side({0: hero}, support="Smithing Master Hewg"))
    assert duel.send(Cancel(ID[counter], ID["Warrior Gauntlets"], 0, 0)) == "no_such_effect"
    duel.send(Cancel(ID[counter], ID["Warrior Gauntlets"], 1, 0))
    duel.send(Cancel(ID[counter], ID["Smithing Master Hewg"], 1))
    assert duel.stats(1, 0) == replace(duel.stats(0, 0), attack=CARDS["Hero"].stats.attack)


@COUNTERS
def test_an_armed_counter_fires_out_of_turn_and_cancels_the_next_effect_only(counter):
    duel = Duel(side(hand=[counter]), side({0: unit("Hero", hp=1)}, hand=["Golden Seed"] * 2))
    duel.plan(f"hand:arm:{ID[counter]}")
    assert of(events.EffectCountered, duel.play("Golden Seed"))
    assert (duel.unit(1, 0).hp, duel.pile(0, "erdtree")) == (1, [counter])
    duel.play("Golden Seed")
    assert duel.unit(1, 0).hp == 121


def test_an_armed_counter_follows_its_bearer_and_ignores_what_is_already_in_force():
    theirs = {2: unit("Hero", "Fire Pot"), 4: unit("Hero", "Crimson Amber Medallion", hp=1)}
    duel = Duel({0: unit("Hero", "Thops's Barrier")}, theirs)
    duel.round("0:move:1 0:arm", "2:item")
    assert (duel.wounds(0), duel.pile(0, "erdtree")) == ({}, ["Thops's Barrier"])
    duel = Duel({0: unit("Hero", "Thops's Barrier")}, theirs)
    duel.round("0:arm")
    assert (duel.unit(1, 4).hp, duel.pile(0, "erdtree")) == (31, [])


def test_a_counter_that_is_not_armed_stays_still():
    duel = Duel(side({2: "Hero"}, hand=["Law of Regression"]), {2: unit("Hero", "Fire Pot")})
    duel.round(theirs="2:item")
    assert duel.wounds(0) == {2: 130}
