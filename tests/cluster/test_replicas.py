"""Waiting for replicas, and Sentinel."""

import asyncio
import signal
from contextlib import ExitStack

import pytest

from runebus.bus.cursor import CommitConflict
from runebus.bus.job import Bus
from runebus.bus.observers.observer import RecordFilter, RecordHandler, observe
from runebus.bus.settings import BusSettings
from runebus.bus.streams.log import LogCursor
from runebus.client import BusClient
from runebus.host.running import hosting
from runebus.operations.status import read_status
from runebus.store.connection import connect
from runebus.store.topology.fence import WAIT_MS
from runebus_contracts.ids import Partition
from tests.cluster.playing import Play, served
from tests.cluster.servers import ADMIN, HASTY_MS, HOST, LOGIN, Node, primary_and_replica
from tests.support.gateway import code, gateway_on, new_login, talking
from tests.support.waiting import eventually
from tests.support.wire import BOB, LOG, add, stored


@pytest.fixture
def pair(tmp_path):
    with primary_and_replica(tmp_path) as nodes:
        yield nodes


async def second_update(talk, stream):
    """A subscription that is told `busy` is made again, as the clients do."""
    while (message := await talk.hear())["type"] != "update":
        if code(message) == "busy":
            await talk.say("subscribe", subscription=1, stream=stream, after=1)
    return message


async def test_nobody_passes_on_a_record_that_the_replica_lacks(pair):
    """The worker doesn't wait here, so the record is there for each of the others to hold back."""
    primary, replica = pair
    url, observed = f"redis://{LOGIN}{primary.name}", []
    plain = f"{url}?replicas=0"

    async def note(records):
        observed.extend(record.version for record in records)

    async with served(plain) as (hasty, _), connect(url) as redis, BusClient(url, timeout=60) as client:
        bus = Bus(url, redis, BusSettings())
        async with (
            gateway_on(url, redis) as gateway,
            hosting(bus, [observe(bus, "notes", "match", RecordHandler(RecordFilter(), note))]),
        ):
            login = await new_login(gateway)
            stream = await client.create_match("tally", [login.account.actor, BOB])
            async with talking(gateway, login) as talk:
                await talk.say("subscribe", subscription=1, stream=stream)
                await talk.until(type="update", version=1)
                await eventually(lambda: observed)

                primary.hold_back(replica)
                waiting = [
                    asyncio.ensure_future(each)
                    for each in (
                        client.send(stream, add(), actor=BOB),
                        anext(client.follow(stream, after=1)),
                        second_update(talk, stream),
                        eventually(lambda: 2 in observed),
                    )
                ]

                async def is_committed():
                    return len(await stored(hasty.redis, stream)) == 2

                await eventually(is_committed)
                done, _ = await asyncio.wait(waiting, timeout=WAIT_MS / 1000 + 0.5)
                assert not done
                assert "0 of the 1 replicas" in " ".join((await read_status(redis)).warnings)

                replica.catch_up()
                outcome, followed, *_ = await asyncio.gather(*waiting)
                assert outcome.version == followed.version == 2
        assert "a failover can lose" in " ".join((await read_status(hasty.redis)).warnings)


async def test_a_reader_refuses_a_record_that_was_decided_anew_under_the_same_id(pair):
    url = f"redis://{LOGIN}{pair[0].name}"
    async with connect(url) as redis:
        cursor = LogCursor(Bus(url, redis, BusSettings()), "notes", Partition("match", 0), None)
        await redis.xadd(LOG, {"json": "a six"}, id="1-0")
        assert await cursor.confirmed(kept := [(b"1-0", {b"json": b"a six"})]) == kept
        with pytest.raises(CommitConflict):
            await cursor.confirmed([(b"1-0", {b"json": b"a one, from the lost primary"})])


async def test_every_attached_replica_is_waited_for_however_few_were_asked_for(pair, tmp_path):
    primary, _ = pair
    with Node(tmp_path, f"replicaof {HOST} {primary.port}") as second:
        await eventually(lambda: len(primary.replica_ports()) == 2)
        async with connect(f"redis://{LOGIN}{primary.name}?replicas=1") as redis:
            second("CLIENT", "PAUSE", 60_000, "WRITE")
            with pytest.raises(Exception, match="only 1 of 2 replicas"):
                await redis.set("rb:x", 1)


@pytest.mark.parametrize("fate", ["killed", "frozen"])
@pytest.mark.long
async def test_matches_play_on_through_a_sentinel_failover_and_lose_nothing(pair, tmp_path, fate):
    primary, replica = pair
    with Node(tmp_path, sentinel=primary) as sentinel, ExitStack() as stack:
        await eventually(lambda: sentinel.admin.sentinel_slaves("games"))
        # The first sentinel is away.
        hosts = f"{HOST}:{Node(tmp_path).port},{sentinel.name}"
        url = f"redis+sentinel://{LOGIN}{hosts}/games?sentinel_password={ADMIN}"
        async with served(url) as (bus, client):
            play = await Play.begin(client, [0])
            primary.hold_back(replica)
            await asyncio.sleep(0.5)
            primary.process.send_signal(signal.SIGKILL if fate == "killed" else signal.SIGSTOP)
            sentinel("SENTINEL", "SET", "games", "down-after-milliseconds", HASTY_MS)
            await eventually(lambda: replica.is_primary)
            # The old primary stays away, so a spare takes the promoted replica's place.
            stack.enter_context(Node(tmp_path, f"replicaof {HOST} {replica.port}"))
            await play.goes_on()
            assert await play.lost(bus.redis) == []
