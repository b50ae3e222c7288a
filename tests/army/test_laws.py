import json

import pytest

from runebus.testing import check_game, check_scenario
from runebus_domain.games.army import GAME
from tests.army.armies import FORMATIONS, PLAY_OUT, accept, battle, recruit


@pytest.mark.parametrize("formation", FORMATIONS)
def test_the_army_battle_keeps_every_law(formation):
    setups = [{"formation": formation}, {"formation": formation, "archer_range": 3, "stack_ups": True}]
    coverage = check_game(GAME, setups, matches=12)
    assert coverage.secrets
    assert {"turn_played", "play_out_began", "reversed"} <= set(coverage.events)


@pytest.mark.long
def test_it_keeps_them_when_a_play_out_takes_several_pieces():
    army = "knight infantry mage healer " * 14
    table = battle(army, army)
    accept(table, PLAY_OUT)
    assert len(table.changes) > 5

    start = {"game": "army", "seed": 0, "setup": {"budget": 10_000}}
    lines = [start, {"seat": 0, **recruit(army)}, {"seat": 1, **recruit(army)}, {"seat": 0, **PLAY_OUT}]
    check_scenario(GAME, "\n".join(map(json.dumps, lines)))
