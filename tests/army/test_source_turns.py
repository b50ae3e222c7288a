"""The specification's sentences about a game and a turn, in its order."""

from collections import Counter

import pytest

from runebus.testing import Table
from runebus_domain.games.army import GAME
from runebus_domain.games.army.model.events import Shot, Struck
from runebus_domain.kernel import plain
from runebus_domain.kernel.narration import narrate
from tests.army.armies import (
    FORMATIONS,
    RANDOM,
    REDO,
    STEP,
    UNDO,
    accept,
    battle,
    deeds,
    ids,
    played_out,
    recruit,
    rigged,
    step,
    turns,
)


def first_turn(first, *armies, **options):
    """A battle whose first turn the seat `first` begins, and that turn."""
    tables = (battle(*armies, seed=seed, **options) for seed in range(50))
    return next((table, turn) for table in tables if (turn := step(table)).first == first)


def test_armies_are_first_raised_for_a_certain_sum():
    table = Table(GAME, {"budget": 200})
    assert table.play(0, STEP).code == "still_recruiting"
    assert table.play(0, recruit("mage mage infantry")).code == "over_budget"
    accept(table, recruit("mage archer archer"))
    assert [unit.kind for unit in table.state.armies[0]] == ["mage", "archer", "archer"]


@pytest.mark.parametrize("armies", [(None, None), ("knight", None), (None, "knight")])
def test_both_armies_or_one_can_be_created_automatically(armies):
    for army, listed in zip(battle(*armies, budget=1_000).state.armies, armies, strict=True):
        cost = sum(unit.cost for unit in army)
        assert cost == 90 if listed else 975 < cost <= 1_000


def test_each_turn_happens_when_the_turn_button_is_pressed():
    table = battle("knight", "knight")
    assert table.state.turn == 0
    for number, seat in enumerate((0, 1, 1), 1):
        accept(table, STEP, seat)
        assert (table.state.turn, table.state.armies[0][0].hp) == (number, 100 - 25 * number)


def test_a_turn_can_be_undone_and_redone():
    table = battle(None, None, budget=1_000)
    before = table.state
    step(table)
    after = table.state
    accept(table, UNDO, seat=1)
    assert table.state == before != after
    accept(table, REDO, seat=0)
    assert table.state == after


@pytest.mark.parametrize(
    ("armies", "message"),
    [
        (("knight", "archer"), "Ann wins (army destroyed)"),
        (("archer", "knight"), "Bob wins (army destroyed)"),
        (("tumbleweed", "tumbleweed"), "A draw (stalemate)"),
    ],
)
def test_a_win_or_a_draw_is_announced_when_an_army_is_destroyed(armies, message):
    table = battle(*armies)
    played_out(table)
    assert plain(narrate(GAME, table.finished, ("Ann", "Bob"))) == message
    assert table.play(0, STEP).code == "match_finished"


def test_the_side_that_goes_first_is_drawn_at_random():
    firsts = [turn.first for turn in turns(battle("rock", "rock", rigged()), 99)]
    assert 30 < sum(firsts) < 70
    assert firsts != [turn.first for turn in turns(battle("rock", "rock", rigged(), seed=1), 99)]


@pytest.mark.parametrize(("first", "blow"), [(0, Struck("A1", "B1", 42)), (1, Struck("B1", "A1", 10))])
def test_the_head_of_the_first_side_attacks_the_head_of_the_other(first, blow):
    _, turn = first_turn(first, "knight mage", "infantry mage")
    assert turn.deeds[0] == blow


def test_a_unit_that_survives_strikes_back():
    assert first_turn(0, "knight", "infantry")[1].deeds == (Struck("A1", "B1", 42), Struck("B1", "A1", 10))
    _, turn = first_turn(0, "knight", "infantry mage", rigged(infantry={"hp": 42}))
    assert turn.deeds == (Struck("A1", "B1", 42),)


def test_the_first_sides_units_from_the_second_on_use_their_specials_in_order():
    _, turn = first_turn(0, "archer archer archer archer", "rock", rigged("archer"))
    assert [(type(deed), deed.by) for deed in turn.deeds[2:]] == [(Shot, "A2"), (Shot, "A3"), (Shot, "A4")]


def test_a_special_works_only_with_some_probability():
    shots = deeds(turns(battle("tumbleweed" + " archer" * 10, "tumbleweed " * 30), 40), Shot)
    assert 170 < len(shots) < 230


def test_then_the_second_side_does_the_same():
    _, turn = first_turn(1, "rock archer archer", "rock archer archer", rigged("archer"))
    assert [shot.by for shot in deeds(turn, Shot)] == ["B2", "B3", "A2", "A3"]


def test_the_destroyed_leave_the_field_at_the_end_of_the_turn():
    table, turn = first_turn(0, "knight", "straw archer", rigged("archer"))
    # The archer shoots: until the turn ends, the dead unit still holds the head of the column.
    assert [(type(deed), deed.by) for deed in turn.deeds] == [(Struck, "A1"), (Shot, "B2")]
    assert ids(table, 1) == "B2"


@pytest.mark.parametrize("formation", FORMATIONS)
def test_the_whole_history_of_turns_is_kept_for_undo_and_redo(formation):
    slow = rigged("infantry", "mage", "healer", breaks=25, straw={"hp": 100})
    table = battle("knight infantry healer archer mage infantry", "straw " * 400, slow, formation=formation)
    states = [table.state]
    while len(states) <= (150 if formation == "column" else 40):
        step(table)
        states.append(table.state)
    for state in reversed(states[:-1]):
        accept(table, UNDO, seat=state.turn % 2)
        assert table.state == state
    assert table.play(0, UNDO).code == "nothing_to_undo"
    for state in states[1:]:
        accept(table, REDO)
        assert table.state == state


def test_one_army_or_both_can_be_recruited_at_random():
    tables = [battle(None, None, seed=seed) for seed in range(10)]
    assert len({kinds for table in tables for kinds in table.state.recruits}) == 20
    counts = Counter(kind for table in tables for kinds in table.state.recruits for kind in kinds)
    assert len(counts) == 6
    assert max(counts.values()) < 1.3 * min(counts.values())
    assert Table(GAME).play(0, {**RANDOM, "units": ["mage"]}).code == "bad_command"
