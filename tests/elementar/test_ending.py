from tests.elementar.boards import Battle, always, names

THREE = {"a": "frost_mage", "b": "wind_dancer", "c": "terra_shaman"}


def frail(*types):
    return {f"units.{name}.hp": 1 for name in types}


def verdict(battle):
    return battle.finished and (battle.finished.ranks, battle.finished.reason)


def test_the_last_kill_ends_the_match_at_once_and_for_good():
    battle = Battle("a z", a="phoenix", z="wind_dancer", changes=frail("wind_dancer"))
    battle.attack("a", "z")
    assert verdict(battle) == ((1, 2), "last_faction_standing")
    assert [battle.send("undo"), battle.send("end_turn")] == ["match_finished"] * 2
    assert (battle.waiting, battle.legal_moves(0)) == ((), [])


def test_the_eliminated_are_skipped_and_rank_in_the_order_of_their_fall():
    battle = Battle("a b c", **THREE, changes=frail("wind_dancer", "frost_mage"))
    battle.attack("a", "b")
    battle.end_turns()
    assert battle.waiting == (2,)
    battle.attack("c", "a")
    assert verdict(battle) == ((2, 3, 1), "last_faction_standing")


def test_a_seat_that_dies_as_its_own_turn_ends_still_passes_the_turn():
    battle = Battle("a/L b c", **THREE, changes=frail("frost_mage"))
    assert names(battle.end_turns()) == [
        "turn_ended",
        "unit_hurt",
        "unit_died",
        "seats_eliminated",
        "turn_started",
    ]
    assert battle.waiting == (1,)


def test_a_seat_that_dies_just_before_its_turn_is_skipped():
    battle = Battle("a b/I c", **THREE, changes=always("geyser") | frail("wind_dancer"))
    battle.end_turns()
    assert battle.waiting == (2,)


def test_a_death_on_lava_decides_the_match_before_an_event_could_kill_the_winner():
    changes = always("geyser") | frail("frost_mage", "wind_dancer")
    battle = Battle("a/L b/I", a="frost_mage", b="wind_dancer", changes=changes)
    assert "dynamic_event_struck" not in names(battle.end_turns())
    assert verdict(battle) == ((2, 1), "last_faction_standing")


def test_the_last_factions_draw_if_one_event_kills_them_all():
    changes = always("forest_fire") | frail("frost_mage", "wind_dancer")
    battle = Battle("a/F b/F c", **THREE, changes=changes)
    battle.send("resign", seat=2)
    battle.end_turns()
    assert verdict(battle) == ((1, 1, 3), "mutual_destruction")


def test_seats_that_fall_together_share_a_rank():
    battle = Battle("a/F b/F c", **THREE, changes=always("forest_fire") | frail("frost_mage", "wind_dancer"))
    battle.end_turns()
    assert verdict(battle) == ((2, 2, 1), "last_faction_standing")


def test_twenty_rounds_without_an_attack_are_a_draw():
    battle = Battle("a z", a="phoenix", z="stone_golem")
    battle.end_turns(39)
    assert verdict(battle) is None
    battle.end_turns()
    assert verdict(battle) == ((1, 1), "no_attacks")


def test_an_attack_starts_the_count_again_from_the_next_round():
    battle = Battle("a z", a="phoenix", z="stone_golem")
    battle.end_turns(4)
    battle.attack("a", "z")
    while not battle.finished:
        battle.end_turns()
    assert battle.state.round == 3 + 20


def test_an_undone_attack_does_not_put_off_the_draw():
    battle = Battle("a z", a="phoenix", z="stone_golem")
    battle.end_turns(38)
    battle.attack("a", "z")
    battle.send("undo")
    battle.end_turns(2)
    assert verdict(battle) == ((1, 1), "no_attacks")


def test_the_match_is_drawn_when_round_two_hundred_ends():
    battle = Battle("a z", a="tide_guardian", z="stone_golem")
    for _ in range(20):
        assert verdict(battle) is None
        battle.attack("a", "z")
        battle.end_turns(20)
    assert (verdict(battle), battle.state.round) == (((1, 1), "round_limit"), 200)


def test_only_the_survivors_share_a_draw_at_a_chosen_round_limit():
    battle = Battle("a b c", **THREE, options={"round_limit": 2})
    battle.send("resign", seat=1)
    battle.end_turns(4)
    assert verdict(battle) == ((1, 3, 1), "round_limit")


def test_resigning_in_turn_loses_the_units_and_passes_the_turn():
    battle = Battle("a b c", **THREE)
    battle.send("resign")
    assert (battle.hp("a"), battle.waiting, verdict(battle)) == (0, (1,), None)


def test_resigning_out_of_turn_leaves_the_turn_as_it_was():
    battle = Battle("a b c", **THREE)
    battle.move("a", 0, 1)
    assert names(battle.send("resign", seat=1)) == ["seat_resigned", "units_withdrew", "seats_eliminated"]
    assert battle.move("a", 0, 0) == "already_moved"
    battle.end_turns()
    assert battle.waiting == (2,)


def test_a_seat_that_is_out_cannot_resign():
    battle = Battle("a b c", **THREE)
    battle.send("resign", seat=1)
    assert battle.send("resign", seat=1) == "seat_eliminated"
    battle.send("resign", seat=2)
    assert verdict(battle) == ((1, 3, 2), "resignation")
