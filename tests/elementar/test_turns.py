from tests.elementar.boards import Battle, always, names

FOUR = {"a": "phoenix", "b": "frost_mage", "c": "stone_golem", "d": "wind_dancer"}


def test_seats_take_turns_in_order_and_a_round_is_one_lap():
    battle = Battle("a b c d", **FOUR)
    seen = []
    for _ in range(5):
        seen.append((battle.state.round, battle.waiting))
        battle.end_turns()
    assert seen == [(1, (0,)), (1, (1,)), (1, (2,)), (1, (3,)), (2, (0,))]


def test_rounds_go_on_without_the_first_seat():
    battle = Battle("a b c d", **FOUR)
    battle.send("resign")
    battle.end_turns(3)
    assert (battle.state.round, battle.waiting) == (2, (1,))


def test_water_heals_five_on_ice_at_the_end_of_its_own_turn_up_to_its_maximum():
    battle = Battle("a z/I", a="earthquake_titan", z="tide_guardian")
    battle.attack("a", "z")
    health = []
    for _ in range(4):
        battle.end_turns()
        health.append(battle.hp("z"))
    assert health == [113, 118, 118, 120]
    assert "unit_healed" not in names(battle.end_turns(2))


def test_water_does_not_heal_off_the_ice_and_nobody_else_heals_on_it():
    battle = Battle("a/I z", a="earthquake_titan", z="tide_guardian")
    battle.attack("a", "z")
    battle.end_turns()
    battle.attack("z", "a")
    battle.end_turns(2)
    assert (battle.hp("a"), battle.hp("z")) == (129, 110)


def test_only_water_loses_five_on_lava_at_the_end_of_its_own_turn():
    battle = Battle("a/L b/L c/L d/L", **FOUR)
    battle.end_turns()
    assert battle.hp("b") == 60
    battle.end_turns(3)
    assert [battle.hp(unit) for unit in "abcd"] == [80, 55, 150, 70]


def test_a_turn_ends_with_upkeep_then_expiry_then_the_event_then_the_next_turn_and_its_modifier():
    changes = always("geyser") | {
        "modifiers": {"fury": {"stat": "attack", "amount": 2}},
        "rules.modifier_chance": {"first": 100, "per_round": 0, "most": 100},
    }
    battle = Battle("a/I z", a="tide_guardian", z="phoenix", changes=changes)
    assert names(battle.end_turns(3)) == [
        "turn_ended",
        "unit_healed",
        "modifier_expired",
        "dynamic_event_struck",
        "unit_hurt",
        "turn_started",
        "modifier_granted",
    ]


def test_without_random_events_a_turn_just_passes():
    battle = Battle("a/F z/S", a="phoenix", z="stone_golem")
    assert {tuple(names(battle.end_turns())) for _ in range(38)} == {("turn_ended", "turn_started")}
