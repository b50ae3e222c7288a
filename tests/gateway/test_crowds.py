"""What a gateway puts off so that a crowd slows no move. Gaps are made endless, so nothing is timed."""

import asyncio
import itertools
import json
import random
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from websockets.asyncio.client import connect

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.gateway.access.matches import MatchKind
from runebus.gateway.socket import write_batching
from runebus.gateway.socket.frames import FEW_SOCKETS
from runebus.gateway.socket.write_batching import CROWD_WRITES_A_TURN, WriteBatcher
from runebus.gateway.submit.gathering import Gathering
from runebus.gateway.subscriptions.crowd import Crowd
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.turns import Turns
from tests.support.gateway import code, games, new_login, talking
from tests.support.jobs import jobs_of
from tests.support.waiting import eventually
from tests.support.wire import add


class Sockets:
    """One socket, or a crowd of them. `flushed` gets the names of those that are written to."""

    def __init__(self, names, flushed):
        self.flush = lambda: flushed.extend(names)
        self.writes = lambda: ((SimpleNamespace(put_shared=flushed.append), name) for name in names)


async def test_a_crowd_is_written_to_a_few_at_a_time_and_after_anyone_else(monkeypatch):
    monkeypatch.setattr(write_batching, "CROWD_GAP_SECONDS", 3_600)
    batcher, flushed, crowd = WriteBatcher(), [], range(3 * CROWD_WRITES_A_TURN)
    batcher.add_crowd(Sockets(crowd[:7], flushed))
    batcher.add_crowd(Sockets(crowd[7:], flushed))
    batcher.add(Sockets(["mover"], flushed))
    while len(flushed) < 2:
        await asyncio.sleep(0)
    assert flushed == ["mover", *range(CROWD_WRITES_A_TURN)]
    batcher.add(Sockets(["opponent"], flushed))
    batcher.add_crowd(Sockets(["too soon"], flushed))
    await eventually(lambda: crowd[-1] in flushed)
    await asyncio.sleep(0.01)
    assert flushed[CROWD_WRITES_A_TURN:] == [
        crowd[CROWD_WRITES_A_TURN - 1],
        "opponent",
        *crowd[CROWD_WRITES_A_TURN:],
    ]


async def test_a_crowd_that_falls_due_while_another_is_written_to_is_not_forgotten():
    batcher, flushed = WriteBatcher(), []
    write = SimpleNamespace(put_shared=batcher.add_crowd), Sockets(["late"], flushed)
    batcher.add_crowd(SimpleNamespace(writes=lambda: iter([write])))
    await eventually(lambda: flushed)
    batcher.add_crowd(Sockets(["later"], flushed))
    await eventually(lambda: "later" in flushed)
    assert flushed == ["late", "later"]


class Spectator:
    def __init__(self, version):
        self.versions = [version]

    def put(self, text):
        self.versions.append(int(text))

    def put_shared(self, frames):
        self.versions += map(int, frames.texts)


@pytest.mark.parametrize("seed", range(5))
def test_whenever_they_join_and_leave_a_crowd_each_gets_every_version_once(seed):
    chance, rounds, writes = random.Random(seed), [], iter(())
    crowd = Crowd(SimpleNamespace(add_crowd=rounds.append), None, 0, None)

    def leave(spectator):
        crowd.leave(spectator)
        assert spectator.versions == [*range(spectator.versions[0], crowd.version + 1)]
        gone[spectator] = [*spectator.versions]

    gone = {}
    for _ in range(1_000):
        step, version = chance.choice(["move", "join", "join", "leave", *["write"] * 9]), crowd.version
        if step == "move":
            made = None, b"%d" % (version + 1)
            moment = SimpleNamespace(version=version + 1)
            crowd.on_moment(SimpleNamespace(moment=moment, after=lambda form, before, made=made: made))
        elif step == "join":
            assert not crowd.admit(Spectator(version - 1), None, version - 1, None)
            assert crowd.admit(Spectator(version), None, version, None)
        elif step == "leave" and crowd.members:
            leave(chance.choice([*crowd.members]))
        elif step == "write" and (write := next(writes, None)):
            Spectator.put_shared(*write)
        elif step == "write" and rounds:
            writes = rounds.pop().writes()
    for spectator in [*crowd.members]:
        leave(spectator)
    assert len(gone) > 100
    assert gone == {spectator: spectator.versions for spectator in gone}


async def test_spectators_who_come_at_any_time_share_a_crowd_and_go_on_after_a_reset(
    gateway, client, tally, ann, bob
):
    follower, seats = await gateway.live_streams.follower_of(tally), itertools.cycle([ann, bob])
    request = {"subscription": 1, "stream": tally, "include": ["view"], "deltas": True}
    async with AsyncExitStack() as stack:
        talks = []
        for version in range(1, 3 * FEW_SOCKETS):
            talks.append(talk := await stack.enter_async_context(talking(gateway, await new_login(gateway))))
            await talk.ask("subscribe", **request, **{"after": version} if version % 2 else {})
            if version == 2 * FEW_SOCKETS:
                follower.on_loss()
            assert (await client.send(tally, add(), actor=next(seats).account.actor)).ok
        for first, talk in enumerate(talks, 1):
            await talk.until(type="update", version=version + 1)
            heard = [each["version"] for each in map(json.loads, talk.heard) if each["type"] == "update"]
            assert heard == [*range(first + first % 2, version + 2)]
        await client.send(tally, add(), actor=next(seats).account.actor)
        await talk.until(type="update")
        live = follower.live_streams[tally]
        assert ([len(crowd.members) for crowd in live.crowds.values()], live.watchers) == (
            [len(talks)],
            set(),
        )
    assert tally not in follower.live_streams


async def test_a_view_that_fails_ends_each_subscription_of_a_crowd(gateway, client, tally, ann, monkeypatch):
    async with AsyncExitStack() as stack:
        talks = [
            await stack.enter_async_context(talking(gateway, await new_login(gateway)))
            for _ in range(2 * FEW_SOCKETS)
        ]
        for talk in talks:
            await talk.ask("subscribe", subscription=1, stream=tally, after=1)
        monkeypatch.setattr(MatchKind, "show", lambda *_: 1 / 0)
        await client.send(tally, add(), actor=ann.account.actor)
        assert {code(await talk.hear()) for talk in talks} == {"internal_error"}
        assert len(gateway.live_streams) == 0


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
        (crowd,) = gateway.write_batcher._crowds
        assert len(crowd.members) == 3 * FEW_SOCKETS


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
