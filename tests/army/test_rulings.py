"""What the specification leaves open."""

import msgspec
import pytest
from msgspec.structs import replace

from runebus.matches.table import SetupRefused
from runebus.testing import Table
from runebus_domain.games.army import GAME
from runebus_domain.games.army.model.events import Cloned, Shot
from runebus_domain.games.army.rules.battle import damage
from runebus_domain.kernel import plain
from runebus_domain.kernel.viewer import visible_events
from tests.army.armies import (
    CONTENT,
    FORMATIONS,
    PLAY_OUT,
    RANDOM,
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
    wound,
)


@pytest.mark.parametrize(("attack", "defence", "dealt"), [(50, 15, 42), (50, 100, 5), (1, 80, 1), (0, 0, 0)])
def test_defence_takes_a_share_of_a_blow_up_to_a_cap(attack, defence, dealt):
    assert damage(attack, defence, CONTENT) == dealt


@pytest.mark.parametrize(
    ("kinds", "code"),
    [
        ("", "empty_army"),
        ("knight " * 12, "over_budget"),
        ("infantry " * 501, "army_too_large"),
        ("knight dragon", "unknown_unit"),
    ],
)
def test_a_bad_army_is_refused_by_name_and_can_be_corrected(kinds, code):
    table = Table(GAME)
    assert table.play(0, recruit(kinds)).code == code
    accept(table, RANDOM)
    assert table.play(0, RANDOM).code == "already_recruited"


@pytest.mark.parametrize("budget", [-1, 0, 24, 10_001, 10**18])
def test_an_absurd_budget_is_refused_by_name(budget):
    with pytest.raises(SetupRefused, match="bad_budget: the budget is 25 to 10,000"):
        Table(GAME, {"budget": budget})


@pytest.mark.parametrize(
    "setup", [{"formation": "wedge"}, {"budget": "1000"}, {"archer_range": 0}, {"size": 3}]
)
def test_a_bad_setup_is_refused(setup):
    with pytest.raises(SetupRefused, match=f"bad_setup: .*{next(iter(setup))}"):
        Table(GAME, setup)


@pytest.mark.parametrize("viewer", [1, None])
def test_an_army_is_hidden_until_both_are_in(viewer):
    def seen(kinds):
        table = Table(GAME)
        events = visible_events(GAME, accept(table, recruit(kinds)).events, viewer)
        return table, msgspec.json.encode((events, table.view(viewer), table.legal_moves(1)))

    table, shown = seen("mage mage")
    assert shown == seen("knight")[1]
    assert len(table.view(0).armies[0]) == 2
    revealed = visible_events(GAME, accept(table, recruit("knight"), 1).events, viewer)[-1]
    assert revealed.armies == table.view(viewer).armies == table.state.armies


def test_the_order_of_recruiting_changes_nothing():
    table = Table(GAME, {"budget": 10_000})
    for seat in (1, 0):
        accept(table, RANDOM, seat)
    assert table.state == battle(None, None).state


def test_the_dead_neither_act_nor_are_targeted():
    for seed in range(10):
        content = rigged("archer", archer={"hp": 1})
        turn = step(battle("rock" + " archer" * 6, "rock" + " archer" * 6, content, seed=seed))
        dead = set()
        for shot in deeds(turn, Shot):
            assert not {shot.by, shot.target} & dead
            dead |= {shot.target} - {"A1", "B1"}
        assert dead == {fallen.unit.id for fallen in turn.fallen} != set()


def test_a_clone_has_a_new_id_and_the_originals_health_and_joins_the_back():
    table = wound(battle("rock archer mage knight", "rock", rigged("mage")), hp=37)
    turns(table, 2)
    assert ids(table) == "A1 A2 A3 A4 A5 A6"
    assert table.state.armies[0][4] == replace(table.state.armies[0][1], id="A5", hp=37)


def test_an_army_holds_at_most_500():
    table = battle("rock" + " infantry mage" * 70, "rock", rigged("mage"))
    assert len(deeds(turns(table, 8), Cloned)) == 500 - 141
    assert len(table.state.armies[0]) == 500


@pytest.mark.parametrize("formation", FORMATIONS)
def test_two_tumbleweeds_end_in_a_draw(formation):
    table = battle("tumbleweed", "tumbleweed", formation=formation)
    assert len(played_out(table)) == 100
    assert (table.finished.ranks, table.finished.reason) == ((1, 1), "stalemate")


def test_a_death_restarts_the_count_toward_a_draw():
    assert len(played_out(battle("archer", "straw rock", rigged(straw={"hp": 150})))) == 10 + 100


def test_a_battle_is_drawn_at_the_turn_limit():
    table = battle("knight", "straw " * 9, replace(rigged(), rules=replace(CONTENT.rules, turn_limit=5)))
    assert len(played_out(table)) == 5
    assert (table.finished.ranks, table.finished.reason) == ((1, 1), "turn_limit")


def test_two_empty_armies_are_a_draw():
    assert GAME.result(replace(battle("mage", "mage").state, armies=((), ()))).ranks == (1, 1)


@pytest.mark.parametrize("formation", FORMATIONS)
@pytest.mark.parametrize("seed", range(5))
def test_stepping_undoing_and_playing_out_give_the_same_battle(formation, seed):
    stepped, at_once = (battle(None, None, seed=seed, budget=1_500, formation=formation) for _ in range(2))
    for expected in played_out(at_once):
        before = stepped.state
        assert step(stepped) == expected
        if stepped.finished is None:
            accept(stepped, UNDO, seat=1)
            assert stepped.state == before
            assert step(stepped) == expected
    assert (stepped.state.armies, stepped.finished) == (at_once.state.armies, at_once.finished)


def test_a_match_may_have_no_undo():
    table = battle("knight", "knight", undo=False)
    step(table)
    assert table.play(0, UNDO).code == "undo_disabled"


@pytest.mark.parametrize("formation", FORMATIONS)
def test_an_ordinary_battle_is_played_out_in_one_record(formation):
    for armies in [(None, None), ("infantry " * 40,) * 2]:
        table = battle(*armies, budget=1_000, formation=formation)
        accept(table, PLAY_OUT)
        assert table.finished is not None
        assert len(table.changes) == 4


def test_seats_that_run_out_of_time_get_random_armies_and_then_the_battle_is_played_out():
    table = Table(GAME, turn_seconds=10)
    accept(table, recruit("knight"))
    table.time_out()
    assert [len(army) > 1 for army in table.state.armies] == [False, True]
    table.time_out()
    assert (table.finished.ranks, table.finished.reason) == ((2, 1), "army_destroyed")


def test_traits_are_what_was_recruited_even_after_it_has_fallen():
    table = battle("archer mage archer", "knight " * 9, formation="wall")
    played_out(table)
    assert GAME.traits(table.state, 0) == {"unit": ["archer", "mage"], "formation": ["wall"]}


@pytest.mark.parametrize("formation", FORMATIONS)
def test_the_general_beats_a_random_army(formation):
    results = [
        Table(GAME, {"formation": formation}, seed=n).play_out(["general", "random"]) for n in range(20)
    ]
    assert sum(result.ranks == (1, 2) for result in results) >= 18


@pytest.mark.parametrize("formation", FORMATIONS)
def test_even_a_random_army_beats_the_beginners_opponent(formation):
    bots = ["random", GAME.teaching.beginner_bot]
    results = [Table(GAME, {"formation": formation}, seed=n).play_out(bots) for n in range(20)]
    assert sum(result.ranks == (1, 2) for result in results) >= 16
    poorest = Table(GAME, {"budget": 25})
    accept(poorest, poorest.bot_move(0, bots[1]))


@pytest.mark.parametrize("setup", [{"budget": 25}, {"budget": 99}, {"budget": 10_000}, {"archer_range": 2}])
def test_the_general_recruits_a_legal_army_on_any_terms(setup):
    table = Table(GAME, setup)
    accept(table, table.bot_move(0, "general"))
    assert table.state.terms.budget - sum(unit.cost for unit in table.state.armies[0]) < 25


@pytest.mark.parametrize("formation", FORMATIONS)
def test_the_largest_armies_fit_on_a_screen(formation):
    table = battle("infantry " * 400, "knight infantry " * 80, formation=formation)
    turn = step(table)
    board = plain(GAME.render(table.view(0), CONTENT))
    assert {"A1", "B1", "><"} <= set(board.split())
    assert max(map(len, board.splitlines())) <= 80
    assert len(board.splitlines()) + len(plain(GAME.describe(turn)).splitlines()) < 60
