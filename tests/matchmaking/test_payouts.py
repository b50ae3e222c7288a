"""A result announces only what is paid, and the audit finds one that wasn't."""

import pytest
from msgspec.structs import replace

from runebus_contracts.match import CreateMatch, ForkMatch, MatchCreated, MatchFinished, Resign
from runebus_domain.kernel.narration import narrate
from tests.matchmaking import wager
from tests.matchmaking.live import ANN, BOB, CAT, DAN, content_with
from tests.matchmaking.wager import Declare
from tests.matchmaking.world import World

DIRECT = "match.0.direct"


def direct(world):
    assert world.send(DIRECT, CreateMatch("wager", (ANN, BOB), {"stake": 900})) is None
    return DIRECT


def fork(world):
    assert world.send("match.0.fork", ForkMatch(world.match(ANN, BOB).match, 1)) is None
    return "match.0.fork"


def casual(world):
    return world.match(ANN, BOB, mode="casual").match


def rewrite(world, stream, kind, **fields):
    world.changes[stream] = [
        replace(
            change, events=tuple(replace(e, **fields) if isinstance(e, kind) else e for e in change.events)
        )
        for change in world.changes[stream]
    ]


@pytest.mark.parametrize("begin", [direct, fork, casual])
def test_a_match_whose_stakes_no_wallet_holds_announces_no_runes(world, begin):
    match = begin(world)
    world.send(match, Declare(0, loot=100), ANN)
    created, finished = world.state(match).created, world.state(match).finished
    assert (finished.ranks, finished.payouts, finished.loot) == ((1, 2), (0, 0), (0, 0))
    assert "no wallet pays or is paid" in narrate(wager.GAME, created, created.seats)


def test_in_a_game_with_no_resign_of_its_own_the_others_share_the_leavers_stake(world):
    world.sources.publish("matchmaking", content_with(ladder={"min_turns": 0}))
    match = world.match(ANN, BOB, CAT, DAN, seats=4).match
    world.send(match, Resign(), ANN)
    world.run()
    assert sorted(world.result(each).runes for each in (ANN, BOB, CAT, DAN)) == [-500, 166, 167, 167]


def test_the_audit_finds_a_match_that_names_a_pairing_which_never_pays():
    world = World()
    world.send(DIRECT, CreateMatch("wager", (ANN, BOB), {"stake": 900}, pairing="pairing.0.none"))
    world.send(DIRECT, Declare(0, loot=7), ANN)
    assert world.differences() == [
        f"it announces a payout of 1,800 runes for {ANN}, who was paid 0",
        f"it announces 7 runes of loot for {ANN}, whose wallet has 0",
    ]


def test_the_audit_finds_an_unpaid_payout_of_the_first_rules_only_where_stakes_were_held():
    world = World()
    world.send(direct(world), Declare(0), ANN)
    for match in (DIRECT, world.duel(ANN, BOB)):
        rewrite(world, match, MatchCreated, kernel_rules=1, stake=0)
        rewrite(world, match, MatchFinished, payouts=(1_001, 1_001))
    assert sorted(cause.rpartition("paid ")[2] for cause in world.differences()) == ["0", "1,000"]
