"""The audit's check must be able to fail."""

import pytest
from msgspec.structs import replace

from runebus_contracts import ledger
from runebus_contracts.matchmaking import ResultRecorded
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from tests.matchmaking.live import ANN, BOB
from tests.matchmaking.wager import Declare
from tests.matchmaking.world import World


def told(world, words):
    return any(words in cause for cause in world.differences())


@pytest.mark.parametrize(
    ("kind", "step"), [("wallet", "capturing"), ("profile", "recording"), ("pairing", ":")]
)
def test_a_settlement_that_stops_is_stuck(kind, step):
    world = World()
    match = world.match(ANN, BOB).match
    world.down.add(kind)
    world.send(match, Declare(0), ANN)
    world.run()
    assert told(world, "stuck:" if step == ":" else f"stuck at {step}")


def test_trophies_that_are_paid_twice_are_found():
    world = World()
    world.duel(ANN, BOB)
    changes = world.changes["profile.0.ann"]
    assert isinstance(changes[-1].events[0], ResultRecorded)
    changes.append(replace(changes[-1], events=(replace(changes[-1].events[0], trophies=60),)))
    assert told(world, "recorded a second time")


def test_trophies_from_nowhere_are_found():
    world = World()
    world.duel(ANN, BOB)
    changes = world.changes["profile.0.ann"]
    changes[-1] = replace(changes[-1], events=(replace(changes[-1].events[0], trophies=31),))
    assert told(world, "31 trophies, and should be 30")


def test_loot_that_is_minted_twice_is_found():
    world = World()
    match = world.duel(ANN, BOB, loot=100)
    world.send("wallet.0.ann", ledger.CreditLoot(100, match))
    assert told(world, "was paid 1,200 runes, and not 1,100")


@pytest.mark.parametrize(("kind", "words"), [("profile", "result stands"), ("wallet", "runes stand")])
def test_a_void_that_stops_halfway_is_found(kind, words):
    world = World()
    match = world.duel(ANN, BOB)
    world.down.add(kind)
    world.send(pairing_of(match), VoidMatch("cheating"))
    world.run()
    assert told(world, words)
