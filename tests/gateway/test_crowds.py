"""What a gateway puts off so that a crowd slows no move. Gaps are made endless, so nothing is timed."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from websockets.asyncio.client import connect

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.gateway.socket import write_batching
from runebus.gateway.socket.frames import FEW_SOCKETS
from runebus.gateway.socket.write_batching import CROWD_WRITES_A_TURN, WriteBatcher
from runebus.gateway.submit.gathering import Gathering
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.turns import Turns
from tests.support.gateway import code, games, new_login, talking
from tests.support.jobs import jobs_of
from tests.support.waiting import eventually
from tests.support.wire import add


class Socket:
    def __init__(self, name, flushed):
        self.flush = lambda: flushed.append(name)


async def test_a_crowd_is_written_to_a_few_at_a_time_and_after_anyone_else(monkeypatch):
    monkeypatch.setattr(write_batching, "CROWD_GAP_SECONDS", 3_600)
    batcher, flushed, crowd = WriteBatcher(), [], range(3 * CROWD_WRITES_A_TURN)
    for number in crowd:
        batcher.add_to_crowd(Socket(number, flushed))
    batcher.add(Socket("mover", flushed))
    while len(flushed) < 2:
        await asyncio.sleep(0)
    assert flushed == ["mover", *range(CROWD_WRITES_A_TURN)]
    batcher.add(Socket("opponent", flushed))
    batcher.add_to_crowd(Socket("too soon", flushed))
    await eventually(lambda: crowd[-1] in flushed)
    await asyncio.sleep(0.01)
    assert flushed[CROWD_WRITES_A_TURN:] == [
        crowd[CROWD_WRITES_A_TURN - 1],
        "opponent",
        *crowd[CROWD_WRITES_A_TURN:],
    ]


async def test_those_who_join_a_crowd_while_it_is_written_to_are_not_forgotten():
    batcher, flushed = WriteBatcher(), []
    first = Socket("first", flushed)
    first.flush = lambda: batcher.add_to_crowd(Socket("late", flushed))
    batcher.add_to_crowd(first)
    await eventually(lambda: flushed)
    batcher.add_to_crowd(Socket("later", flushed))
    await eventually(lambda: "later" in flushed)
    assert flushed == ["late", "later"]


async def test_a_seat_never_waits_with_a_crowd_that_gets_the_same_updates(
    gateway, address, client, matches, ann, bob, monkeypatch
):
    monkeypatch.setattr(write_batching, "CROWD_GAP_SECONDS", 3_600)
    seats = [ann.account.actor, bob.account.actor]
    stream = await client.create_match("race", seats)
    request = json.dumps({"type": "subscribe", "subscription": 1, "stream": stream, "after": 1})
    async with AsyncExitStack() as stack:
        sockets = []
        for login in [*[await new_login(gateway) for _ in range(3 * FEW_SOCKETS)], *[ann, bob] * 3]:
            sockets.append(socket := await stack.enter_async_context(connect(f"ws{address[4:]}/v1/socket")))
            await socket.send(json.dumps({"type": "hello", "token": login.token}))
            await socket.send(request)
            assert [json.loads(await socket.recv())["type"] for _ in range(2)] == ["welcome", "subscribed"]
        for version, actor in enumerate(seats * 2, 2):
            assert (await client.send(stream, {"type": "add", "amount": 1}, actor=actor)).ok
            async with asyncio.timeout(30):
                assert {json.loads(await seat.recv())["version"] for seat in sockets[-6:]} == {version}
        assert len(gateway.write_batcher._crowd) == 2 * FEW_SOCKETS


async def test_a_move_is_decided_while_the_other_services_wait_for_their_turn(url, redis, client, ann, bob):
    class Held(Turns):
        is_held = True

        def _next_slice(self, left, others):
            return 0 if self.is_held else super()._next_slice(left, others)

    bus = Bus(url, redis, BusSettings(), turns=(turns := Held()))
    turns._left = 0
    running = [match_service(games()), find_deployment().services["ledger"]]
    async with hosting(bus, [job for service in running for job in jobs_of(service, bus)]):
        credit = {"type": "credit", "amount": 5, "reason": "test"}
        credited = asyncio.ensure_future(client.send("wallet.0.ann", credit, actor="operator.test"))
        await eventually(turns.longest_wait)
        stream = await client.create_match("tally", [ann.account.actor, bob.account.actor])
        assert (await client.send(stream, add(), actor=ann.account.actor)).ok
        assert not credited.done()
        turns.is_held = False
        assert (await credited).stream == "wallet.0.ann"


async def test_a_version_that_the_feed_has_yet_to_bring_is_busy_and_not_unknown(
    gateway, client, tally, ann, monkeypatch
):
    follower = await gateway.live_streams.follower_of(tally)
    async with talking(gateway, ann) as talk:
        await talk.say("subscribe", subscription=1, stream=tally)
        await talk.until(type="update")
        monkeypatch.setattr(type(follower.live_streams[tally]), "take", lambda self, record: None)
        assert (await client.send(tally, add(), actor=ann.account.actor)).version == 2
        early = await talk.ask("subscribe", subscription=2, stream=tally, after=2)
        unknown = await talk.ask("subscribe", subscription=3, stream=tally, after=3)
    assert (code(early), code(unknown)) == ("busy", "unknown_version")
    assert early["retry_after"]


@pytest.mark.parametrize(
    ("streams", "commands", "gap_ms"), [(1, 500, 0.1), (10, 2_000, 1), (250, 250, 25), (500, 8_000, 1)]
)
def test_writes_are_kept_apart_only_where_many_matches_move_and_batches_are_small(streams, commands, gap_ms):
    gathering = Gathering()
    for number in range(3 * commands):
        gathering.note_write({str(number % streams)}, now := 1 + number / commands)
    assert 1_000 * (gathering.next_write_at - now) == pytest.approx(gap_ms, rel=0.02)
