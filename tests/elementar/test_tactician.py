from itertools import permutations

import pytest

from runebus.testing import Table
from runebus_domain.games.elementar import GAME
from tests.elementar.boards import FACTIONS, Battle, names


def take_turn(battle):
    seat = battle.state.active_seat
    events = ()
    while battle.waiting == (seat,):
        events += battle.play(seat, battle.bot_move(seat, "tactician")).events
    return events


def test_it_is_the_default_opponent():
    assert next(iter(GAME.bots)) == "tactician"


@pytest.mark.long
@pytest.mark.parametrize("factions", list(permutations(FACTIONS, 2)), ids="-".join)
def test_it_beats_the_random_bot_from_either_side_of_the_same_match(factions):
    for seed in range(2):
        for bots, ranks in ((["tactician", "random"], (1, 2)), (["random", "tactician"], (2, 1))):
            assert Table(GAME, {"factions": factions}, seed=seed).play_out(bots).ranks == ranks


@pytest.mark.long
@pytest.mark.parametrize("seats", [2, 3, 4])
def test_tacticians_fight_to_the_end(seats):
    reasons = {
        Table(GAME, seed=seed, seats=seats).play_out(["tactician"] * seats).reason for seed in range(6)
    }
    assert reasons == {"last_faction_standing"}


def test_it_walks_away_from_the_enemy_to_get_around_a_wall():
    battle = Battle(
        """
        . a I z
        . I I .
        . . . .
        """,
        a="stone_golem",
        z="frost_mage",
    )
    for _ in range(3):
        assert "unit_attacked" not in names(take_turn(battle))
        battle.end_turns()
    assert "unit_attacked" in names(take_turn(battle))


def test_it_takes_a_kill_over_a_bigger_hit():
    changes = {"units.wave_rider.hp": 3}
    battle = Battle("y a z", a="inferno_warrior", y="frost_mage", z="wave_rider", changes=changes)
    take_turn(battle)
    assert (battle.hp("y"), battle.hp("z")) == (60, 0)


def test_it_steps_onto_lava_before_it_strikes():
    battle = Battle(
        """
        a z
        . L
        """,
        a="inferno_warrior",
        z="wind_dancer",
    )
    take_turn(battle)
    assert (battle.state.units["a"].at, battle.hp("z")) == ((1, 1), 56)


def test_the_beginners_opponent_fights_and_loses_to_plain_play():
    setup = {"factions": ["fire", "earth"], "random_events": False}
    for seed in range(5):
        table = Table(GAME, setup, seed=seed)
        assert table.play_out(["tactician", GAME.teaching.beginner_bot]).ranks == (1, 2)
        assert sum(unit.hp for unit in table.state.army(0).values()) < 250
