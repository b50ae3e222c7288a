"""Queues spread over the partitions, and adding partitions doesn't keep a queue's players apart."""

import random

import pytest

from runebus.bus.content.sources import RecordedSources, StoreSources, until_loaded
from runebus.bus.partitions import ensure_partitions
from runebus_contracts import matchmaking as m
from runebus_contracts.ids import partition_of
from runebus_contracts.matchmaking_lobbies import queue_of
from tests.matchmaking.live import ANN, BOB, CAT, DAN
from tests.matchmaking.test_parties import partner, party, queue

PARTITIONS = 16


def waiting(world):
    return {
        stream: state.waiting.players
        for stream, state in world.states.items()
        if stream.startswith("queue.") and state.waiting.players
    }


def keep(world, *players):
    for player in players:
        world.ask(player, m.KeepTicket())
    world.run()


def test_queues_spread_evenly_and_one_partition_has_them_all():
    names = [(f"game{number}", mode, 2) for number in range(200) for mode in ("casual", "ladder")]
    numbers = [partition_of(queue_of(*name, 4)).number for name in names]
    assert all(70 < numbers.count(number) < 130 for number in range(4))
    assert queue_of("tcg", "ladder", 2) == "queue.0.tcg-ladder-2"


def test_a_waiting_ticket_follows_its_queue_and_keeps_its_place(world):
    old, new = (queue_of("wager", "ladder", 2, count) for count in (1, PARTITIONS))
    assert old != new
    queue(world, ANN, party=False, game="wager")
    since = world.profile(ANN).open.ticket.since
    world.sources.partition_count = PARTITIONS
    queue(world, BOB, party=False, game="wager")
    world.wait(30)
    assert waiting(world) == {old: 1, new: 1}

    keep(world, ANN, BOB, ANN)
    assert (waiting(world), world.state(new).waiting.tickets[ANN].since) == ({new: 2}, since)
    assert len(world.events("profile.", m.TicketMoved)) == 1
    world.wait(30)
    assert world.profile(ANN).playing.keys() == world.profile(BOB).playing.keys() != set()


def test_a_waiting_party_follows_its_queue(world):
    old, new = (queue_of("tug", "ladder", 4, count) for count in (1, PARTITIONS))
    party(world, ANN, BOB)
    queue(world, ANN, BOB)
    world.sources.partition_count = PARTITIONS
    queue(world, CAT, DAN, party=False)
    assert waiting(world) == {old: 2, new: 2}

    keep(world, ANN, BOB)
    assert waiting(world) == {new: 4}
    world.wait(60)
    assert (partner(world, ANN), partner(world, CAT)) == (BOB, DAN)


@pytest.mark.parametrize("seed", range(12))
def test_a_move_that_races_a_pairing_gives_each_player_one_match(world, seed):
    dice, players = random.Random(seed), (ANN, BOB, CAT, DAN)
    party(world, ANN, BOB)
    queue(world, ANN, BOB)
    queue(world, CAT, DAN, party=False)
    world.sources.partition_count = PARTITIONS
    world.at = min(due for stream, due in world.alarms.items() if stream.startswith("queue."))
    world.ring()
    keeping = dice.sample(players, 4)
    while (steps := world.steps()) or keeping:
        if keeping and (not steps or dice.random() < 0.3):
            player = keeping.pop()
            world.post(player.replace("player", "profile"), m.KeepTicket(), player)
        else:
            step, kind = dice.choice(steps)
            step(kind)
    for _ in range(3):
        keep(world, *players)
        world.wait(40)
    seated = [(each.seat, each.match) for each in world.events("profile.", m.TicketMatched)]
    assert sorted(seated) == [(seat, world.matches()[0]) for seat in range(4)]
    assert (len(world.matches()), waiting(world), world.differences()) == (1, {}, [])


async def test_the_count_of_partitions_is_recorded_for_the_audit(redis):
    live, recorded = StoreSources(redis, None), RecordedSources(redis, None)
    assert (await until_loaded(live.partitions), live.inputs, recorded.partitions()) == (1, None, 1)
    await ensure_partitions(redis, 3)
    live.forget()
    assert await until_loaded(live.partitions) == 3
    live.entropy()
    recorded.inputs = live.inputs
    assert recorded.partitions() == 3
