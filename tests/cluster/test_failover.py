"""Failovers behind one address, on default settings."""

import asyncio
import json
import subprocess
from asyncio import to_thread

import pytest
from redis.exceptions import ConnectionError

from runebus.archive.backup.restore import restore_backup
from runebus.archive.backup.take import take_backup
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.client import OutcomeUnknown
from runebus.operations.exposition import exposition
from runebus.store.connection import connect, retry_read
from tests.cluster.endpoint import endpoint_for
from tests.cluster.playing import Play, served
from tests.cluster.servers import HOST, LOGIN, Node, primary_and_replica
from tests.cluster.test_replicas import second_update
from tests.support.gateway import gateway_on, new_login, talking
from tests.support.processes import RUNEBUS, runebus
from tests.support.waiting import eventually, wait_until
from tests.support.wire import BOB, CREATE, MATCH, add, stored


@pytest.fixture
def pair(tmp_path):
    with primary_and_replica(tmp_path) as nodes:
        yield nodes


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr("runebus.store.topology.fence.WAIT_MS", 200)


def url_of(node):
    return f"redis://{LOGIN}{node.name}"


def remembers(node, count):
    return f"runebus_replicas_{count}" in str(node("FUNCTION", "LIST"))


async def test_a_replica_that_was_cut_off_is_promoted_with_every_acknowledged_move(pair):
    primary, replica = pair
    async with endpoint_for(primary) as endpoint, served(endpoint.url) as (bus, client):
        play = await Play.begin(client, [0])
        primary.hold_back(replica)
        await asyncio.sleep(1)
        primary.kill()
        replica("REPLICAOF", "NO", "ONE")
        endpoint.node = replica

        await play.goes_on()
        assert await play.lost(bus.redis) == []


@pytest.mark.usefixtures("short_waits")
async def test_a_promoted_replica_is_taken_off_the_count_once(pair, tmp_path):
    primary, successor = pair
    with Node(tmp_path, f"replicaof {HOST} {primary.port}"):
        async with connect(url_of(primary)) as redis:
            await retry_read(lambda: redis.set("rb:x", 1), 60)
            await eventually(lambda: remembers(successor, 2))
        successor("REPLICAOF", "NO", "ONE")
        for _ in range(2):
            async with connect(url_of(successor)) as redis:
                with pytest.raises(ConnectionError):
                    await redis.set("rb:x", 2)
                await eventually(lambda: remembers(successor, 1) and not remembers(successor, 2))
                with pytest.raises(ConnectionError, match="0 of the 1 replicas"):
                    await redis.set("rb:x", 2)


async def test_a_replica_that_is_gone_for_good_can_be_forgotten(pair):
    primary, replica = pair
    async with endpoint_for(primary) as endpoint, served(endpoint.url) as (bus, client):
        play = await Play.begin(client, [0])
        replica.kill()

        with pytest.raises(OutcomeUnknown, match=r"0 of the 1 replicas.*`runebus replicas forget`"):
            await client.send("match.0.late", CREATE, timeout=2)
        shown = await to_thread(runebus, "replicas", "--redis", endpoint.url)
        assert "runebus replicas forget --redis" in shown.stdout
        forgotten = await to_thread(runebus, "replicas", "forget", "--json", "--redis", endpoint.url)
        assert json.loads(forgotten.stdout) == {"primaries": [{"name": "", "attached": 0, "awaited": 0}]}
        await play.goes_on()
        assert await play.lost(bus.redis) == []


@pytest.mark.usefixtures("short_waits")
@pytest.mark.parametrize("rules", [[], ["-role"]])
async def test_a_replica_that_attaches_to_an_idle_store_is_missed_even_by_a_new_process(tmp_path, rules):
    with Node(tmp_path) as primary:
        primary("ACL", "SETUSER", "runebus", *rules)
        async with connect(url_of(primary)) as early:
            assert await early.set("rb:x", 1)
            with Node(tmp_path, f"replicaof {HOST} {primary.port}") as replica:
                await eventually(lambda: remembers(primary, 1))
                primary.hold_back(replica)
                async with connect(url_of(primary)) as late:
                    for redis in (early, late):
                        with pytest.raises(ConnectionError, match="0 of the 1 replicas"):
                            await redis.set("rb:x", 2)
                        with pytest.raises(ConnectionError, match="0 of the 1 replicas"):
                            await redis.pipeline().get("rb:x").execute()
                    replica.catch_up()
                    await eventually(primary.replica_ports)
                    assert await retry_read(lambda: late.set("rb:x", 3), 60)
                    assert replica("GET", "rb:x") == b"3"


async def test_each_of_two_replicas_is_missed_unless_one_was_asked_for(pair, tmp_path):
    primary, _ = pair
    async with connect(url_of(primary)) as redis, connect(f"{url_of(primary)}?replicas=1") as content:
        with Node(tmp_path, f"replicaof {HOST} {primary.port}"):
            await eventually(lambda: remembers(primary, 2))
        await eventually(lambda: len(primary.replica_ports()) == 1)
        with pytest.raises(ConnectionError, match="1 of the 2 replicas"):
            await redis.set("rb:x", 1)
        assert await retry_read(lambda: content.set("rb:x", 1), 60)


async def test_a_lone_server_is_never_asked_to_wait(tmp_path):
    with Node(tmp_path) as server:
        async with served(url_of(server)) as (bus, client):
            assert await (await Play.begin(client, [0])).lost(bus.redis) == []
        assert "cmdstat_wait" not in server.admin.info("commandstats")


async def test_a_backup_carries_no_count_of_replicas_to_a_lone_server(pair, tmp_path, own_server):
    async with served(url_of(pair[0])) as (bus, client):
        assert (await client.send(MATCH, CREATE)).ok
        await take_backup(bus, tmp_path / "backup")
    async with connect(own_server.url) as redis:
        await restore_backup(Bus(own_server.url, redis, BusSettings(), data=tmp_path), tmp_path / "backup")
        assert len(await stored(redis, MATCH)) == 1


@pytest.mark.parametrize("setting", ["", "?replicas=0"])
async def test_every_connection_leaves_a_demoted_primary(pair, setting):
    """The old primary hears nothing from the new one, so a reader that stayed would wait for ever."""
    old, new = pair
    async with endpoint_for(old) as endpoint:
        url = endpoint.url + setting
        async with served(url) as (bus, client), gateway_on(url, bus.redis) as gateway:
            login = await retry_read(lambda: new_login(gateway), 60)
            stream = await client.create_match("tally", [login.account.actor, BOB])
            async with talking(gateway, login) as talk:
                await talk.say("subscribe", subscription=1, stream=stream)
                await talk.until(type="update", version=1)
                followed = asyncio.ensure_future(anext(client.follow(stream, after=1)))
                await eventually(lambda: new("XLEN", f"rb:{{match.0}}:stream:{stream}"))

                new("REPLICAOF", "NO", "ONE")
                old("CONFIG", "SET", "masterauth", "wrong")
                old("REPLICAOF", HOST, new.port)
                assert b"runebus_store_up 0.0" in await exposition(bus.redis, {})

                endpoint.node = new
                with Node(new.folder, f"replicaof {HOST} {new.port}"):
                    async with asyncio.timeout(60):
                        assert (await client.send(stream, add(), actor=BOB)).version == 2
                        assert (await followed).version == 2
                        assert (await second_update(talk, stream))["version"] == 2
                    assert b"runebus_store_up 1.0" in await exposition(bus.redis, {})


@pytest.mark.parametrize("setting", ["", "?replicas=0"])
async def test_a_client_that_only_reads_leaves_a_demoted_primary(pair, setting):
    old, new = pair
    async with endpoint_for(old) as endpoint, connect(endpoint.url + setting) as redis:
        await retry_read(lambda: asyncio.gather(*(redis.get("rb:x") for _ in range(3))), 60)
        new("REPLICAOF", "NO", "ONE")
        new("SET", "rb:x", "new")
        endpoint.node = new
        old("CONFIG", "SET", "masterauth", "wrong")
        old("REPLICAOF", HOST, new.port)
        with Node(new.folder, f"replicaof {HOST} {new.port}"):

            async def has_moved():
                return await retry_read(lambda: redis.get("rb:x"), 60) == b"new"

            await eventually(has_moved)


async def test_connections_leave_a_primary_that_was_replaced_and_never_told(pair):
    old, new = pair
    async with endpoint_for(old) as endpoint, served(endpoint.url) as (bus, client):
        play = await Play.begin(client, [0])
        new("REPLICAOF", "NO", "ONE")
        endpoint.node = new
        with Node(new.folder, f"replicaof {HOST} {new.port}"):
            await play.goes_on()
            assert await play.lost(bus.redis) == []


def test_a_service_that_starts_waits_for_a_missing_replica_and_says_so(pair, tmp_path):
    primary, replica = pair
    runebus("partitions", "add", "--redis", url_of(primary))
    wait_until(lambda: remembers(primary, 1))
    primary.hold_back(replica)
    command = [*RUNEBUS, "serve", "gateway", "--redis", url_of(primary), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as gateway:
        try:
            assert "runebus replicas forget" in gateway.stdout.readline()
            replica.catch_up()
            assert any(line.startswith("ready") for line in gateway.stdout)
        finally:
            gateway.kill()
