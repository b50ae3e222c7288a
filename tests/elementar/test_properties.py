"""What must hold at every step of any match: see `playouts` for the matches."""

import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

from runebus_contracts.match import Redo, Resign, Undo
from runebus_domain.games.elementar import GAME
from runebus_domain.games.elementar.model.commands import Attack, EndTurn, Move
from runebus_domain.kernel import Refusal
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.moves import decide_move
from tests.elementar.playouts import digest, played, wander

SEEDS = range(24)


def test_the_playouts_cause_every_event():
    seen = {type(event) for seed in SEEDS for change in played(seed).changes for event in change.events}
    assert seen >= set(GAME.events)


@pytest.mark.parametrize("seed", SEEDS)
def test_undo_restores_the_exact_state_and_redo_the_exact_events(seed):
    before, checked = None, 0
    for table in wander(seed):
        change, after = table.changes[-1], table.state
        if table.match.history.done and table.match.history.done[-1].version == change.version:
            seat = table.waiting[0]
            table.play(seat, Undo())
            assert table.state == before
            assert table.play(seat, Redo()).events == change.events
            assert table.state == after
            checked += 1
        before = after
    assert checked


@pytest.mark.parametrize("seed", SEEDS)
def test_a_replay_and_a_snapshot_equal_the_live_match_at_every_version(seed):
    decider = MatchDecider({GAME.name: GAME})
    replayed, version = decider.initial, 0
    for table in wander(seed):
        for change in table.changes[version:]:
            replayed, version = decider.evolve(replayed, change), change.version
        assert replayed == table.match
        replayed = decider.read_snapshot(decider.write_snapshot(replayed))
        assert replayed == table.match


@pytest.mark.parametrize("seed", range(6))
def test_the_legal_moves_are_exactly_the_commands_that_are_accepted(seed):
    for table in islice(wander(seed), seed, None, 9):
        ids = [*table.state.units, "nobody"]
        commands = [
            *(Move(unit, (x, y)) for unit in ids for x in range(-1, 11) for y in range(-1, 11)),
            *(Attack(unit, target) for unit in ids for target in ids),
            *(EndTurn(), Undo(), Redo(), Resign()),
        ]
        for seat in range(len(table.state.factions)):
            outcomes = {
                each: decide_move(GAME, table.match, each, seat, table.content, 0) for each in commands
            }
            accepted = [command for command, outcome in outcomes.items() if not isinstance(outcome, Refusal)]
            assert sorted(table.legal_moves(seat), key=repr) == sorted(accepted, key=repr)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_state_is_impossible(seed):
    for table in wander(seed):
        state = table.state
        assert all(0 <= unit.hp <= table.content.units[unit.type].hp for unit in state.units.values())
        assert len(state.occupants()) == len(state.living())
        assert set(state.seats_in_play()) == {unit.seat for unit in state.living().values()}
        assert table.finished or state.active_seat in state.seats_in_play()


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_the_same_seed_and_commands_give_the_same_events_under_any_hash_seed(hash_seed):
    other = subprocess.run(
        [sys.executable, "-m", "tests.elementar.playouts"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
        check=True,
    )
    assert other.stdout.strip() == digest()
