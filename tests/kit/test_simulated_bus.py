"""The bus that a service's tests run on, used as docs/services/testing.md shows."""

import asyncio
import sys
from dataclasses import replace
from types import ModuleType

import pytest

from runebus.extension import Reactor, RunebusError, SendCommand, Service, Watch, Watcher
from runebus.features.matchmaking import bots
from runebus.testing import NotSimulated, Scenes, SimulatedBus
from runebus_contracts import matchmaking
from runebus_domain.games.race import Add
from tests.support.docs import code_blocks

TOWN, ANN = "bell.0.town", "player.0.ann"


@pytest.fixture(scope="module")
def page():
    sys.modules["bell_page"] = module = ModuleType("bell_page")
    for block in code_blocks("docs/services/testing.md", "python"):
        exec(block, vars(module))
    yield module
    del sys.modules["bell_page"]


def test_the_pages_own_tests_pass(page):
    tests = [test for name, test in vars(page).items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test()


def test_reactions_come_with_quiet_and_alarms_only_with_time(page):
    bus = SimulatedBus(page.SERVICE)
    record = bus.send(TOWN, page.Ring(), actor=ANN)
    assert (record.version, bus.records("wallet.0.ann")) == (1, [])
    bus.run_until_quiet()
    assert len(bus.records("wallet.0.ann")) == 1
    bus.advance(59)
    assert bus.send(TOWN, {"type": "ring"}, actor=ANN).error.code == "still_ringing"
    bus.advance(1)
    assert bus.state(TOWN).until is None
    assert 60_000 <= bus.now - record.at < 61_000
    assert "FAULT" not in bus.trace


def test_an_id_that_is_sent_again_is_a_retry(page):
    bus = SimulatedBus(page.SERVICE)
    records = [bus.send(TOWN, page.Ring(), actor=ANN, id="once") for _ in range(2)]
    assert [(record.ok, record.retry) for record in records] == [(True, False), (True, True)]
    assert bus.audit() == []


async def test_a_seed_fixes_the_faults_even_inside_an_async_test(page):
    def trace(seed):
        bus = SimulatedBus(replace(page.SERVICE, scenes="bell_page:SCENES"), seed=seed, faults=True)
        assert bus.play_scenes() == []
        return bus.trace

    loop, traces = asyncio.get_running_loop(), [trace(seed) for seed in range(4)]
    assert asyncio.get_running_loop() is loop
    assert (len(set(traces)), trace(3)) == (4, traces[3])
    assert all(words in "".join(traces) for words in ("FAULT", "bell_rang"))


def test_what_a_service_calls_unfinished_fails_its_scenes(page):
    page.NEVER_DONE = Scenes({page.ring_twice: 1000}, unfinished=lambda stream, bell: "has no clapper")
    bus = SimulatedBus(replace(page.SERVICE, scenes="bell_page:NEVER_DONE"))
    assert bus.play_scenes() == [f"stuck: {TOWN} has no clapper"]
    with pytest.raises(RunebusError, match="the service bell failed to load its scenes"):
        SimulatedBus(replace(page.SERVICE, scenes="bell_page:MISSING")).play_scenes()


def rung(page, *services, **options):
    bus = SimulatedBus(page.SERVICE, *services, **options)
    bus.send(TOWN, page.Ring(), actor=ANN)
    return bus


def watching(act):
    class Acting(Watcher):
        async def on_records(self, records):
            await act(self.store, records)

    return Service("ear", watches=[Watch("bell", Acting)])


def test_the_audit_names_a_reactor_that_crashes_or_sends_to_nobody(page):
    (crash,) = rung(page, Service("ear", reactors=[Reactor("bell", lambda record: 1 / 0)])).audit()
    assert crash.startswith("crashed:")
    assert "ZeroDivisionError" in crash
    astray = Reactor("bell", lambda record: [SendCommand("bel.0.x", page.Ring())])
    assert rung(page, Service("ear", reactors=[astray])).audit() == [
        "lost: commands were sent to bel.0, whose kind no service has"
    ]


def test_a_watch_reads_the_store_and_keeps_keys_of_its_own(page):
    seen = []

    async def act(store, records):
        redis = store.redis
        await redis.hset("rb:ear", "last", records[0].version)
        await redis.zadd("rb:ear:board", {"b": 2, "a": 3})
        await asyncio.sleep(5)
        seen.append([await redis.hgetall("rb:ear"), await redis.zrange("rb:ear:board", 0, -1)])
        seen.append([(await store.load(page.BELL, TOWN)).version, await store.version(TOWN)])
        seen.append([stream async for stream in store.streams("bell")])
        seen.append((await store.now() - records[0].at) // 1000)

    assert rung(page, watching(act)).audit() == []
    assert seen == [[{b"last": b"1"}, [b"b", b"a"]], [1, 1], [TOWN], 5]


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda store, _: store.redis.pfadd("rb:ear", 1), "lacks the Redis command `pfadd`"),
        (lambda store, _: store.redis.eval("return 1", 0), "lacks a Lua script"),
        (lambda store, _: asyncio.to_thread(print), "has no threads"),
    ],
)
def test_a_watch_that_needs_more_than_the_fake_has_is_named_and_can_be_left_out(page, act, cause):
    with pytest.raises(NotSimulated, match=rf"ear.bell can't be simulated: .*{cause}.*without=\['ear'\]"):
        rung(page, watching(act)).run_until_quiet()
    assert rung(page, watching(act), without=["ear"]).audit() == []


def test_a_watch_that_always_raises_ends_the_test_with_its_error(page):
    with pytest.raises(ZeroDivisionError):
        rung(page, watching(lambda *_: 1 / 0)).run_until_quiet()


def test_a_mistake_in_a_test_is_refused_with_its_cause(page):
    bus = SimulatedBus(page.SERVICE)
    for mistake, cause in [
        (lambda: bus.send("clan.0.x", {}, actor=ANN), "no service here has the kind clan; there are: match"),
        (lambda: bus.state("town"), "'town' is not a stream id"),
        (lambda: bus.send(TOWN, page.Ring(), actor="ann smith"), "can't be sent: .*actor"),
        (lambda: SimulatedBus(page.SERVICE, without=["bel"]), "no reactor or watch is called 'bel'"),
        (lambda: SimulatedBus(page.BELL), "takes Service values"),
        (lambda: SimulatedBus(Service("ear", requires=["bell"])), "the service ear requires bell"),
    ]:
        with pytest.raises(RunebusError, match=cause):
            mistake()


def test_the_installed_services_hear_of_accounts_and_their_real_bots_and_achievements_answer():
    bus, profile = SimulatedBus(), "profile.0.ann"
    bus.announce(ANN, "named")
    assert [record.command["type"] for record in bus.records(profile)] == ["confirm_account"]
    assert bus.send(profile, matchmaking.PlayBot("race", "random"), actor=ANN).ok
    bus.run_until_quiet()
    (seating,) = bus.state(profile).playing.values()
    assert bus.send(seating.match, Add(1), actor=ANN).ok
    bus.advance(3_600)
    assert any(record.id.startswith("bots:") for record in bus.records(seating.match))
    assert f"achievements:{seating.match}" in [record.id for record in bus.records(profile)]
    assert bus.audit() == []


def test_a_bot_that_crashes_fails_the_audit_though_its_watch_only_logs_that(monkeypatch):
    monkeypatch.setattr(bots, "move_if_due", lambda *_: 1 / 0)
    bus = SimulatedBus()
    bus.send("profile.0.ann", matchmaking.PlayBot("race", "random"), actor=ANN)
    assert bus.audit()[0].startswith("crashed: a bot can't move")
