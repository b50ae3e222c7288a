"""The rulebook's sections 1, 2, 4, 5, 10 and 11: the goal, the field, the turn and the runes."""

import pytest

from runebus.testing import SetupRefused, Table
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.commands import Plan
from runebus_domain.games.tcg.model.state import Order
from tests.tcg.duels import CARDS, CONTENT, Duel, of, side, unit


def test_the_wager_is_each_players_life():
    assert [each.life for each in Table(GAME).state.sides] == [2000, 2000]
    assert [each.life for each in Table(GAME, {"stake": 7777}).state.sides] == [7777, 7777]
    assert (GAME.stakes.minimum(CONTENT), GAME.stakes.cap_percent(CONTENT)) == (500, 75)


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        ({"stake": 499}, "at least 500"),
        ({"stake": 0}, "stake"),
        ({"stake": 10**13}, "stake"),
        ({"decks": ["academy", "caelid"]}, "no deck is called 'caelid'; there are stormveil"),
        ({"decks": ["academy", []]}, "the deck of seat 1: a deck has 20 to 40 cards, not 0"),
        ({"decks": ["academy"]}, "decks"),
    ],
)
def test_a_bad_setup_is_refused_by_name(setup, words):
    with pytest.raises(SetupRefused, match=words):
        Table(GAME, setup)


def test_the_coin_marika_or_radagon_picks_who_starts():
    tables = [Table(GAME, seed=seed) for seed in range(12)]
    tosses = {(of(events.DuelOpened, each.changes[0].events)[0].coin, each.waiting) for each in tables}
    assert tosses == {("marika", (0,)), ("radagon", (1,))}


def test_each_player_has_five_slots_a_support_slot_a_deck_and_an_erdtree():
    for each in Table(GAME).view(None).sides:
        assert (each.field, each.support, each.erdtree) == ((None,) * 5, None, ())
        assert each.deck_size > 0


def test_each_player_starts_with_five_cards_and_draws_two_a_turn():
    table = Table(GAME)
    first = table.state.lead
    assert [len(table.state.sides[seat].hand) for seat in (first, 1 - first)] == [7, 5]
    table.play(first, Plan())
    assert [len(each.hand) for each in table.state.sides] == [7, 7]


def test_the_hand_has_no_limit_and_an_empty_deck_draws_nothing():
    duel = Duel()
    for _ in range(20):
        duel.round()
    assert [(len(each.hand), each.deck) for each in duel.state.sides] == [(30, ())] * 2


def test_one_fighter_may_be_summoned_each_turn():
    duel = Duel(side(hand=["Imp", "Hero"]))
    duel.summon("Imp", 0)
    assert duel.summon("Hero", 1) == "no_summon_left"
    duel.round()
    duel.turn_to(0)
    assert duel.summon("Hero", 0) == "slot_occupied"
    assert duel.summon("Troll", 1) == "not_in_hand"
    assert of(events.UnitSummoned, duel.summon("Hero", 1))


def test_each_unit_selects_one_action():
    duel = Duel({2: "Hero"})
    assert duel.plan("2:dodge 2:light:2") == "one_action"
    assert duel.plan("3:dodge") == "slot_empty"


@pytest.mark.parametrize(
    "order", ["", "dodge", "5:dodge", "2:dance", "2:dodge:1", "2:light:-1", "2:arm", "\u0662:dodge"]
)
def test_an_order_that_means_nothing_is_refused(order):
    assert Duel({2: "Hero"}).send(Plan((order,))) == "bad_order"


def test_actions_are_recorded_and_not_carried_out_until_the_opponent_has_had_its_turn():
    duel = Duel({2: "Hero"}, {2: "Troll"})
    duel.plan("2:light:2")
    assert (duel.state.sides[0].plan, duel.wounds(1)) == ((Order(2, "light", 2),), {})
    assert (duel.state.active, duel.send(Plan(), seat=0)) == (1, "not_your_turn")
    duel.plan()
    assert list(duel.wounds(1)) == [2]


def test_who_starts_alternates_each_round():
    duel, turns = Duel(), []
    for _ in range(6):
        turns.append(duel.state.active)
        duel.plan()
    assert turns == [0, 1, 1, 0, 0, 1]


@pytest.mark.parametrize("order", ["2:light:2", "2:magic", "2:item"])
def test_nobody_attacks_in_the_first_round(order):
    assert Duel({2: unit("Hero", "Fire Pot", "Poison Mist")}, round=1).plan(order) == "too_early"


def test_every_rune_that_a_player_loses_is_won_by_the_opponent_and_heals_nobody():
    duel = Duel({2: "Hero"})
    duel.round("2:light:2")
    blow = CARDS["Hero"].stats.attack
    assert (duel.lives, duel.state.sides[0].winnings) == ((2000, 2000 - blow), blow)


def test_a_player_whose_runes_reach_zero_loses_and_never_loses_more_than_remain():
    duel = Duel({2: "Hero"}, side(life=7))
    duel.round("2:light:2")
    assert (duel.result.ranks, duel.result.reason, duel.result.payouts) == ((1, 2), "runes", (2007, 0))


def test_a_player_with_no_card_in_deck_or_hand_loses_at_once_and_hands_over_all_its_runes():
    duel = Duel(side(hand=["Hero"], deck=[]))
    duel.summon("Hero", 2)
    assert (duel.result.ranks, duel.result.reason, duel.result.payouts) == ((2, 1), "cards", (0, 4000))


def test_both_losing_at_once_is_a_draw():
    duel = Duel(side({0: "Hero"}, life=5), side({4: "Hero"}, life=9))
    duel.round("0:light:0", "4:light:4")
    assert (duel.result.ranks, duel.result.payouts) == ((1, 1), (9, 5))


@pytest.mark.parametrize(("life", "ranks"), [(1999, (2, 1)), (2000, (1, 1))])
def test_after_round_fifty_the_higher_life_wins_and_no_more_runes_change_hands(life, ranks):
    duel = Duel(side(life=life), round=49)
    duel.round()
    assert duel.result is None
    duel.round()
    assert (duel.result.ranks, duel.result.reason, duel.result.payouts) == (
        ranks,
        "round_limit",
        (life, 2000),
    )


@pytest.mark.parametrize("seat", [0, 1])
def test_resigning_hands_over_the_remaining_stake_on_either_turn(seat):
    table = Table(GAME, {"stake": 600})
    table.play(seat, {"type": "resign"})
    assert (table.finished.payouts[seat], table.finished.payouts[1 - seat]) == (0, 1200)


def test_a_turn_that_runs_out_plans_nothing_and_three_in_a_row_forfeit():
    table = Table(GAME, turn_seconds=30)
    idle = table.state.lead
    assert of(events.PlanMade, table.time_out().events) == [events.PlanMade(idle)]
    while table.finished is None:
        table.time_out() if table.waiting == (idle,) else table.play(1 - idle, Plan())
    assert (table.finished.reason, table.state.round, table.finished.payouts[1 - idle]) == (
        "timeout",
        3,
        4000,
    )


@pytest.mark.parametrize(("stake", "lost"), [(500, 48), (2000, 190), (50_000, 4750)])
def test_damage_to_a_player_is_scaled_by_the_stake(stake, lost):
    duel = Duel({2: "Hero"}, stake=stake)
    duel.round("2:light:2")
    assert duel.lives[1] == stake - lost


def test_defeating_a_unit_gives_loot_that_is_not_life_and_is_capped_at_the_stake():
    duel = Duel(
        {0: "Hero", 4: "Hero"}, {0: unit("Imp", hp=1), 4: unit("Godrick the Grafted", hp=1)}, stake=500
    )
    duel.round("0:light:0")
    assert (duel.state.sides[0].loot, duel.lives) == (67, (500, 500))
    duel.round("4:light:4")
    assert duel.state.sides[0].loot == 500


def test_the_erdtree_takes_defeated_units_with_their_gear_and_used_cards():
    duel = Duel({2: unit("Hero", "Fire Pot")}, {2: unit("Samurai", "Club", "Buckler", hp=1)})
    duel.round("2:item")
    assert (duel.pile(0, "erdtree"), duel.pile(1, "erdtree")) == (
        ["Fire Pot"],
        ["Buckler", "Club", "Samurai"],
    )
