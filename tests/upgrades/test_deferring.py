"""What an older process does with a newer one's work, while no newer process can take it."""

from contextlib import asynccontextmanager

import msgspec
import pytest
from msgspec.structs import replace

from runebus.analytics.writing.writer import Writer
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.client import OutcomeUnknown
from runebus.errors import RunebusError
from runebus.extension import Aggregate, Reactor, SendCommand, Service, Watch, events_in
from runebus.features.matchmaking.bots import Bots
from runebus.host.deployment import Deployment
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.operations.processes import announcing
from runebus.operations.status import read_status
from runebus_contracts import clock
from runebus_contracts.clock import Wake
from runebus_contracts.ids import Partition
from runebus_contracts.match import CreateMatch
from runebus_domain.kernel import AggregateDecider, Command, Event
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, envelope, stored, stream_key
from tests.upgrades.relay import FIRST, SECOND, Step

OPERATOR = "operator.eve"


class Ring(Command, frozen=True):
    pass


class Toll(Command, frozen=True):
    pass


class Rang(Event, frozen=True):
    pass


class RangLoudly(Event, frozen=True, tag="rang"):
    volume: int


class Tolled(Event, frozen=True):
    pass


class Woke(Event, frozen=True):
    pass


def bells(answers):
    """A service that rings the bell `bell.0.echo` after any other."""
    events = [type(event) for event in answers.values()]
    decider = AggregateDecider(
        kind="bell",
        initial=0,
        commands=list(answers),
        events=events,
        decide=lambda state, command, context: [answers[type(command)]],
        evolve=lambda state, event: state + 1,
    )

    def echo(record):
        return [
            SendCommand("bell.0.echo", Ring())
            for _ in events_in(record, *events)
            if "echo" not in record.stream
        ]

    return Deployment(
        [Service("bells", aggregates=[Aggregate(decider)], reactors=[Reactor("bell", echo, events=events)])],
        {},
    )


def relay(game):
    games = {"relay": game}
    return Deployment([match_service(games), Service("bots", watches=[Watch("match", Bots)])], games)


@pytest.fixture
def bus(url, redis, tmp_path):
    return Bus(url, redis, BusSettings(), archive=str(tmp_path))


@asynccontextmanager
async def running(bus, deployment, *names):
    """Runs the jobs with these names, and announces a process that has no service of its own."""
    await deployment.release.note(bus.redis)
    jobs = [job for each in deployment.services.values() for job in jobs_of(each, bus, deployment)]
    jobs = [job for job in jobs if job.name in names]
    async with announcing(bus.redis, dict, [], deployment.release.versions()), hosting(bus, jobs):
        yield


async def has_version(redis, stream, version):
    await eventually(lambda: redis.xrange(stream_key(stream), f"{version}-0"))


async def has_logged(redis, count):
    return await redis.xlen("rb:{bell.0}:log") >= count


async def has_none_deferred(redis):
    return not await redis.exists("rb:{bell.0}:deferred:bell")


async def test_a_command_that_only_a_newer_process_knows_waits_for_it_and_holds_up_no_other(
    bus, redis, client
):
    old, new = bells({Ring: Rang()}), bells({Ring: Rang(), Toll: Tolled()})
    async with running(bus, old, "bell"):
        assert (await client.send("bell.0.a", Toll(), actor=ANN)).error.code == "unknown_type"
        async with running(bus, new):
            with pytest.raises(OutcomeUnknown, match="waits for a worker that has the rules"):
                await client.send("bell.0.a", Toll(), actor=ANN, timeout=1)
            assert (await client.send("bell.0.b", Ring(), actor=ANN)).ok
            assert [each.trace for each in (await read_status(redis)).stuck] == ["bell.0.a"]
    async with running(bus, new, "bell"):
        await has_version(redis, "bell.0.a", 1)
        await eventually(lambda: has_none_deferred(redis))
    assert [each["events"] for each in await stored(redis, "bell.0.a")] == [[{"type": "tolled"}]]
    assert not await redis.exists("rb:{bell.0}:dead")


async def test_a_deferred_command_is_overtaken_by_other_senders_but_not_by_its_own_or_the_clock(bus, redis):
    old, new = bells({Ring: Rang(), Wake: Woke()}), bells({Ring: Rang(), Wake: Woke(), Toll: Tolled()})
    sent = [
        ("first", {"type": "toll"}, ANN),
        ("second", {"type": "ring"}, ANN),
        ("alarm", {"type": "wake", "due": 1}, clock.ACTOR),
        ("other", {"type": "ring"}, BOB),
    ]
    async with running(bus, old, "bell"), running(bus, new):
        for each in sent:
            await redis.xadd("rb:{bell.0}:commands", {"json": envelope(*each, stream="bell.0.a")})
        await eventually(lambda: has_logged(redis, len(sent)))
    async with running(bus, new, "bell"):
        await has_version(redis, "bell.0.a", len(sent))
    assert [each["id"] for each in await stored(redis, "bell.0.a")] == ["other", "first", "second", "alarm"]


@pytest.mark.parametrize("event", [Tolled(), RangLoudly(3)], ids=["a new event", "a new field"])
async def test_a_services_stream_with_an_unknown_event_waits_for_a_newer_worker_and_reactor(
    bus, redis, client, event
):
    old, new = bells({Ring: Rang()}), bells({Ring: event})
    await old.release.note(redis)
    async with running(bus, new, "bell"):
        await client.send("bell.0.a", Ring(), actor=ANN)
    async with running(bus, old, "bell", "bells.bell"):
        later = envelope("later", {"type": "ring"}, stream="bell.0.a")
        await redis.xadd("rb:{bell.0}:commands", {"json": later})
        await client.send("bell.0.b", Ring(), actor=ANN)
        await has_version(redis, "bell.0.echo", 1)
        assert await redis.xlen(stream_key("bell.0.a")) == 1
    assert not await redis.exists("rb:{bell.0}:dead")

    both = bells(
        {Ring: Rang(), Toll: event}
        if isinstance(event, Tolled)
        else {Ring: msgspec.defstruct("Rang", [("volume", int, 0)], bases=(Event,))()}
    )
    async with running(bus, both, "bell", "bells.bell"):
        await has_version(redis, "bell.0.echo", 3)
    assert not await redis.exists("rb:{bell.0}:dead")


async def test_an_older_process_leaves_a_bots_move_to_a_newer_one_and_plays_its_other_bots(
    bus, redis, client
):
    create = CreateMatch("relay", ("bot.random.0", ANN), bots=("random", None))
    async with running(bus, relay(FIRST), "match"):
        await client.send("match.0.old", create, actor=OPERATOR)
    async with running(bus, relay(SECOND), "match"):
        await client.send("match.0.new", create, actor=OPERATOR)
        async with running(bus, relay(FIRST), "bots.match"):
            await has_version(redis, "match.0.old", 2)
            await client.send("match.0.old", Step(), actor=ANN)
            await has_version(redis, "match.0.old", 4)
        async with running(bus, relay(SECOND), "bots.match"):
            await has_version(redis, "match.0.new", 2)


async def test_bots_leave_a_match_with_an_event_that_was_added_under_the_same_rules(bus, redis, client):
    added = replace(
        FIRST,
        events=(*FIRST.events, Tolled),
        setup=lambda options, opening: [Tolled()],
        evolve=lambda state, event: state,
    )
    async with running(bus, relay(added), "match"), running(bus, relay(FIRST), "bots.match"):
        await client.send(
            "match.0.a", CreateMatch("relay", ("bot.random.0", ANN), bots=("random", None)), actor=OPERATOR
        )
        await eventually(lambda: redis.exists("rb:{match.0}:deferred:bots.match"))


async def test_older_analytics_waits_at_a_newer_match_and_skips_no_row(bus, redis, client):
    old, new = relay(FIRST), relay(SECOND)
    await old.release.note(redis)
    async with running(bus, new, "match"):
        match = await client.create_match("relay", [ANN, BOB])
    with pytest.raises(RunebusError, match=f"{match} version 1 needs newer rules"):
        await Writer(bus, old, Partition("match", 0)).catch_up()
    written = []
    await Writer(bus, new, Partition("match", 0)).catch_up(lambda: written.append(1))
    assert written == [1]
