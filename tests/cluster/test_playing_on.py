"""Matches play on while a cluster of three primaries changes under them."""

import asyncio
import time
from asyncio import to_thread

import pytest

from runebus.bus.functions import LIBRARY
from runebus.bus.partitions import ensure_partitions
from runebus.bus.streams.reading import stream_version
from runebus.bus.worker.commit import Commit, CommitRow
from runebus.client.gateway import GatewayClient
from runebus.store.connection import CONNECTION_ERRORS, connect
from runebus.store.topology.fence import WAIT_MS
from runebus.tasks import cancel_all
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tests.cluster.playing import Play, served
from tests.support.gateway import gateway_on, listening, new_login
from tests.support.processes import runebus
from tests.support.waiting import eventually
from tests.support.wire import LOG


@pytest.mark.parametrize("setting", ["", "?replicas=0"])
async def test_matches_play_on_through_both_kinds_of_migration(cluster, setting):
    async with (
        served(cluster.url + setting) as (bus, client),
        gateway_on(bus.url, bus.redis) as gateway,
        listening(gateway) as address,
        GatewayClient(address, login=await new_login(gateway)) as spectator,
    ):
        await ensure_partitions(bus.redis, 3)
        play = await Play.begin(client, range(3))
        watched, seen = "match.0.m0", []

        async def watch():
            async for update in spectator.follow(watched, after=0):
                seen.append(update.version)

        watching = asyncio.create_task(watch())
        await eventually(lambda: seen)
        await to_thread(cluster.migrate_at_once, LOG)
        await play.goes_on()

        def migrate_slowly():
            with cluster.migrating_key_by_key(LOG):
                time.sleep(1)

        await to_thread(migrate_slowly)
        await play.goes_on()
        assert await play.lost(bus.redis) == []
        last = await stream_version(bus.redis, watched)
        await eventually(lambda: len(seen) >= last)
        await cancel_all([watching])
        assert seen[:last] == list(range(1, last + 1))


async def test_an_added_partition_is_played_on_beside_the_others(cluster):
    async with served(cluster.url) as (bus, client):
        old = await Play.begin(client, [0])
        added = await to_thread(runebus, "partitions", "add", 2, "--redis", cluster.url)
        assert "Partitions: 3, up from 1" in added.stdout
        new = await Play.begin(client, [1, 2])
        await old.goes_on()
        assert await old.lost(bus.redis) + await new.lost(bus.redis) == []


@pytest.mark.parametrize(("setting", "loses"), [("", False), ("?replicas=0", True)])
@pytest.mark.long
async def test_a_lost_primary_takes_acknowledged_moves_only_if_the_risk_was_asked_for(
    cluster, setting, loses
):
    async with served(cluster.url + setting) as (bus, client):
        await ensure_partitions(bus.redis, 3)
        play = await Play.begin(client, range(3))
        primary = cluster.primary_of(LOG)
        replica = cluster.replica_of(primary)
        primary.hold_back(replica)
        await (play.goes_on() if loses else asyncio.sleep(WAIT_MS / 1000 + 0.5))
        await to_thread(cluster.fail_over, primary, replica)
        await play.goes_on()
        assert bool(await play.lost(bus.redis)) is loses


async def test_matches_play_on_while_the_old_primary_hangs(cluster):
    """It is the first node in the URL too, which a client may be tempted to ask about the others."""
    primary = cluster.primary_of(LOG)
    async with served(cluster.url.replace("@", f"@{primary.name},")) as (bus, client):
        await ensure_partitions(bus.redis, 3)
        play = await Play.begin(client, range(3))
        try:
            await to_thread(cluster.freeze, primary)
            await play.goes_on()
        finally:
            await to_thread(cluster.thaw, primary)
        await play.goes_on()
        assert await play.lost(bus.redis) == []


async def test_no_commit_begins_in_a_slot_that_is_moving_key_by_key(cluster):
    """Even if all its keys are still there: one that it emptied could not be written to again."""
    keys = PartitionKeys(Partition("match", 0))
    commit = Commit(keys, ArchiveKeys(keys))
    commit.rows.append(CommitRow("1-0", "match.0.a", "", "{}"))
    async with connect(cluster.url) as redis:
        await LIBRARY.call(redis, "lease", [keys.lease("x")], "x", 0)
        for key in (keys.position, keys.commands, keys.log, keys.dead_letters, keys.streams, keys.alarms):
            await redis.set(key, "")
        await redis.set(ArchiveKeys(keys).ended, "")
        with cluster.migrating_key_by_key(LOG, share=0), pytest.raises(CONNECTION_ERRORS, match="TRYAGAIN"):
            await commit.store(redis, LIBRARY, "")


async def test_a_write_whose_answer_is_lost_is_not_sent_again(cluster):
    primary = cluster.primary_of(LOG)
    async with connect(cluster.url) as redis:
        await redis.xadd(LOG, {"n": 1})
        primary("CLIENT", "PAUSE", 60_000, "WRITE")
        try:
            write = asyncio.ensure_future(redis.xadd(LOG, {"n": 2}))
            await eventually(lambda: primary.admin.info("clients")["blocked_clients"])
            primary("CLIENT", "KILL", "USER", "runebus")
        finally:
            primary("CLIENT", "UNPAUSE")
        with pytest.raises(CONNECTION_ERRORS):
            await write
        assert await redis.xlen(LOG) == 1


async def test_a_pipeline_spans_the_primaries_and_follows_a_slot_that_has_moved(cluster):
    keys = [f"rb:{{match.{number}}}:log" for number in range(8)]
    assert len({cluster.primary_of(key) for key in keys}) == 3
    async with connect(cluster.url) as redis:
        await redis.set(LOG, "first")
        await to_thread(cluster.migrate_at_once, LOG)
        pipeline = redis.pipeline(transaction=False)
        for key in keys:
            pipeline.append(key, key).get(key)
        assert (await pipeline.execute())[1::2] == [f"first{LOG}".encode(), *map(str.encode, keys[1:])]
        with pytest.raises(Exception, match="DBSIZE names no key"):
            await redis.dbsize()
