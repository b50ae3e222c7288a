"""A gateway gets the records of the streams that it follows, all of them and no others."""

import asyncio
import json

import pytest

from runebus.archive.backup.parts import Keys, read_parts
from runebus.archive.backup.take import take_backup
from runebus.bus.streams import following
from runebus.gateway.subscriptions import feed
from runebus.store.connection import connect
from runebus.tasks import cancel_all
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tests.cluster.playing import served
from tests.support.gateway import code, gateway_on, new_login, talking
from tests.support.waiting import eventually
from tests.support.wire import BOB, LOG, add

FEEDS = PartitionKeys(Partition("match", 0)).feeds
FOLLOWERS = f"{FEEDS}:followers"


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    monkeypatch.setattr(feed, "KEEP_SECONDS", 0.02)


@pytest.fixture
def reads(monkeypatch):
    """`got` has each record that a feed gave. Reads wait for `may_end`, and go through `alter`."""

    class Reads:
        def __init__(self):
            self.got, self.may_end, self.alter = [], asyncio.Event(), lambda json: json

    reads, read_after = Reads(), following.read_after
    reads.may_end.set()

    async def watched(redis, key, *arguments):
        entries = await read_after(redis, key, *arguments)
        assert key != LOG
        if key.startswith(FEEDS):
            await reads.may_end.wait()
            for _, fields in entries:
                reads.got += [(each["stream"], each["version"]) for each in json.loads(fields[b"json"])]
                fields[b"json"] = reads.alter(fields[b"json"])
        return entries

    monkeypatch.setattr(following, "read_after", watched)
    return reads


async def versions_until(talk, last):
    messages = await talk.until(type="update", version=last)
    return [message["version"] for message in messages if message["type"] == "update"]


async def until_gone(redis, pattern):
    async def is_gone():
        return not await redis.keys(pattern)

    await eventually(is_gone)


async def kill(gateway):
    """As when its process dies: it says nothing more to the store."""
    await cancel_all(follower.feed.task for follower in gateway.live_streams._followers.values())


async def test_each_gateway_gets_only_what_it_follows_and_lets_go(
    reads, url, redis, gateway, client, tally, ann
):
    shared, foreign = [await client.create_match("tally", [ann.account.actor, BOB]) for _ in range(2)]

    async def move_in_all():
        await asyncio.gather(
            *(client.send(each, add(), actor=ann.account.actor) for each in (foreign, tally, shared))
        )

    async with gateway_on(url, redis) as other, talking(other, ann) as there:
        await there.ask("subscribe", subscription=1, stream=shared, after=1)
        async with talking(gateway, ann) as here:
            for number, stream in enumerate((tally, shared)):
                await here.ask("subscribe", subscription=number, stream=stream, after=1)
            await move_in_all()
            await here.until(stream=shared, version=2)
            await there.until(stream=shared, version=2)
        assert sorted(reads.got) == sorted([(tally, 2), (shared, 2), (shared, 2)])

        async def has_let_go():
            return await redis.hkeys(FOLLOWERS) == [shared.encode()]

        await eventually(has_let_go)
        reads.got.clear()
        await move_in_all()
        await there.until(stream=shared, version=3)
        assert reads.got == [(shared, 3)]
    assert (await redis.hlen(FEEDS), await redis.exists(FOLLOWERS)) == (1, 0)


async def test_a_command_to_a_stream_that_nobody_follows_gets_its_outcome(reads, redis, gateway, tally, ann):
    async with talking(gateway, ann) as talk:
        outcome = await talk.send(tally, add())
        assert (outcome["version"], outcome.get("retry"), reads.got) == (2, None, [(tally, 2)])
        await until_gone(redis, FOLLOWERS)


async def test_a_feed_keeps_only_the_last_entry_that_was_read(redis, gateway, tally, ann):
    async with talking(gateway, ann) as talk:
        for _ in range(3):
            await talk.send(tally, add())
    (key,) = await redis.keys(f"{FEEDS}:records:*")

    async def is_trimmed():
        return await redis.xlen(key) == 1

    await eventually(is_trimmed)


@pytest.mark.parametrize("noticed_by", ["a commit", "another gateway"])
async def test_a_killed_gateway_leaves_nothing(url, redis, gateway, client, tally, ann, noticed_by):
    async with talking(gateway, ann) as talk:
        await talk.ask("subscribe", subscription=1, stream=tally, after=1)
        await kill(gateway)
        (key,) = await redis.keys(f"{FEEDS}:records:*")
        assert 0 < await redis.pttl(key) <= feed.LIFETIME_MS
        await redis.pexpire(key, 0)
    if noticed_by == "a commit":
        await client.send(tally, add(), actor=ann.account.actor)
    else:
        async with gateway_on(url, redis) as other:
            await other.live_streams.follower_of(tally)
            await until_gone(redis, FOLLOWERS)
    assert await redis.keys(f"{FEEDS}*") == []


async def expire(redis, key):
    await redis.pexpire(key, 0)


async def forget_the_last_change(redis, key):
    async with redis.pipeline() as rollback:
        await rollback.delete(FOLLOWERS).hincrby(FEEDS, key.rpartition(b":")[2], -1).execute()


async def overwrite(redis, key):
    await redis.set(key, "oops")


@pytest.mark.parametrize("fault", [expire, forget_the_last_change, overwrite])
async def test_a_last_move_arrives_though_the_store_has_lost_the_feed(
    redis, gateway, client, tally, ann, fault
):
    async with talking(gateway, ann) as talk:
        await talk.ask("subscribe", subscription=1, stream=tally, after=1)
        await fault(redis, *await redis.keys(f"{FEEDS}:records:*"))
        await client.send(tally, add(), actor=ann.account.actor)
        assert await versions_until(talk, 2) == [2]
        await talk.say("send", id="c1", stream=tally, command=add())
        assert await versions_until(talk, 3) == [3]


async def test_a_gateway_that_falls_far_behind_reads_on_from_the_stream(
    reads, gateway, client, tally, ann, monkeypatch
):
    monkeypatch.setattr(feed, "MAX_UNREAD_COMMITS", 3)
    async with talking(gateway, ann) as talk:
        await talk.ask("subscribe", subscription=1, stream=tally, after=1)
        reads.may_end.clear()
        for _ in range(3):
            await client.send(tally, add(), actor=ann.account.actor)
        assert await versions_until(talk, 4) == [2, 3, 4]
        assert reads.got == []


async def test_a_record_that_a_feed_garbles_is_read_from_the_stream(reads, gateway, client, tally, ann):
    reads.alter = lambda json: json.replace(b'"version":2', b'"version":"2"')
    async with talking(gateway, ann) as talk:
        await talk.ask("subscribe", subscription=1, stream=tally, after=1)
        for _ in range(3):
            await client.send(tally, add(), actor=ann.account.actor)
        assert await versions_until(talk, 4) == [2, 3, 4]


async def test_a_last_move_arrives_though_the_log_is_trimmed_while_the_gateway_stalls(
    reads, redis, gateway, client, tally, ann
):
    async with talking(gateway, ann) as talk:
        await talk.ask("subscribe", subscription=1, stream=tally, after=1)
        reads.may_end.clear()
        for _ in range(2):
            await client.send(tally, add(), actor=ann.account.actor)
        await redis.xtrim(LOG, 0, approximate=False)
        reads.may_end.set()
        assert await versions_until(talk, 3) == [2, 3]


async def test_a_full_store_takes_a_subscriber_and_a_backup_has_no_feed(own_server, tmp_path):
    async with served(own_server.url) as (bus, client), connect(own_server.url) as redis:
        stream = await client.create_match("tally", [BOB, "bot.idle"])
        async with (
            gateway_on(own_server.url, redis) as gateway,
            talking(gateway, await new_login(gateway)) as talk,
        ):
            await redis.config_set("maxmemory", 1)
            assert code(await talk.ask("subscribe", subscription=1, stream=stream, after=1)) == "ok"
            await redis.config_set("maxmemory", 0)
            await client.send(stream, add(), actor=BOB)
            assert await versions_until(talk, 2) == [2]
            await take_backup(bus, tmp_path / "backup")
    parts = [part.holds for part, _ in read_parts(tmp_path / "backup") if isinstance(part.holds, Keys)]
    keys = {copy.key.decode() for part in parts for copy in part.copies}
    assert LOG in keys
    assert not [key for key in keys if key.startswith(FEEDS)]
