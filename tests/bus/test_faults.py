"""Real processes under real faults. Then the same scenarios with a check taken out, which must fail."""

import shutil
import signal
from contextlib import ExitStack

import pytest
from redis.exceptions import OutOfMemoryError

from runebus.client import BusClient
from runebus.store.connection import connect
from tests.support.load import Violation, checked_load, require
from tests.support.processes import RUNEBUS, until_ready, worker_process
from tests.support.waiting import eventually
from tests.support.wire import ANN, COMMANDS, CREATE, LOG, MATCH, add, codes, envelope, publish

# Small batches and frequent snapshots put more commits and loads in each fault's way.
SMALL = {"batch_size": 8, "snapshot_every": 7, "cache_size": 15, "lease_seconds": 0.6}


async def kill_the_worker(url, kills=3, **options):
    with ExitStack() as stack:
        worker = stack.enter_context(worker_process(url, **SMALL, **options))
        async with checked_load(url) as load:
            for _ in range(kills):
                successor = stack.enter_context(worker_process(url, **SMALL, **options))
                await load.progress(100)
                worker.kill()
                worker = successor
                await load.progress(100)


async def raise_before_the_handler(url, **options):
    with worker_process(url, raise_on=[30, 45, 46, 70], **SMALL, **options):
        async with checked_load(url):
            pass


async def roll_the_store_back(url, **options):
    """The worker's connections stay open, so nothing but the commit can tell it."""
    with worker_process(url, **options):
        async with connect(url) as redis:
            await publish(redis, envelope("c1", CREATE), envelope("c2", add(1)))
            saved = {
                key: await redis.dump(key)
                for key in await redis.keys("rb:{match.0}:*")
                if b"lease" not in key
            }
            await publish(redis, envelope("c3", add(5)), envelope("c4", add(5)))
            rollback = redis.pipeline()
            for key, value in saved.items():
                rollback.restore(key, 0, value, replace=True)
            await rollback.execute()

            (record,) = await publish(redis, envelope("c5", add(2), expect=2))

            from_the_store = [{"type": "added", "amount": 2, "total": 3}]
            require(record["events"] == from_the_store, "the worker carries on from the store")
            (again,) = await publish(redis, envelope("c3", add(5)))
            require(
                (again["version"], "retry" in again) == (4, False), "a rolled-back command can be sent again"
            )


async def test_kill_9_of_the_worker_loses_and_doubles_nothing(url):
    await kill_the_worker(url)


async def test_kill_9_of_redis_loses_and_doubles_nothing(own_server):
    with worker_process(own_server.url, **SMALL):
        async with checked_load(own_server.url) as load:
            for _ in range(3):
                own_server.kill()
                own_server.start()
                await load.progress()


async def test_dropped_connections_lose_and_double_nothing(url, redis):
    with worker_process(url, **SMALL):
        async with checked_load(url) as load:
            for _ in range(3):
                await redis.client_kill_filter(_type="normal", skipme=True)
                await load.progress(100)


@pytest.mark.long
async def test_a_worker_paused_past_its_lease_does_no_harm_when_it_wakes(url, redis):
    lease = "rb:{match.0}:lease:match"

    async def holder_is(name):
        return await redis.get(lease) == name

    with worker_process(url, **SMALL) as sleeper, worker_process(url, **SMALL):
        async with checked_load(url) as load:
            for _ in range(2):
                name = await redis.get(lease)
                assert f"-{sleeper.pid}-".encode() in name
                sleeper.send_signal(signal.SIGSTOP)
                await load.progress()
                assert not await holder_is(name)
                sleeper.send_signal(signal.SIGCONT)
                await eventually(lambda name=name: holder_is(name))
                await load.progress()


@pytest.mark.long
async def test_two_workers_on_one_partition_lose_and_double_nothing(url, tmp_path):
    with (
        (tmp_path / "log").open("w") as log,
        worker_process(url, log, leases=False, **SMALL),
        worker_process(url, log, leases=False, **SMALL),
    ):
        async with checked_load(url) as load:
            await load.progress(1_000)
    assert "CommitConflict" in (tmp_path / "log").read_text()


async def test_a_batch_that_raises_before_its_handler_is_not_skipped(url):
    await raise_before_the_handler(url)


async def test_a_skipped_batch_is_read_again_even_when_no_other_follows_it(url, redis):
    with worker_process(url, raise_on=[1]):
        assert codes(await publish(redis, envelope("c1", CREATE))) == ["ok"]


async def test_a_worker_carries_on_from_a_store_that_was_rolled_back_under_it(url):
    await roll_the_store_back(url)


async def test_a_worker_carries_on_from_a_server_that_came_back_with_older_files(own_server, tmp_path):
    with worker_process(own_server.url):
        async with BusClient(own_server.url, actor=ANN) as client:
            await client.send(MATCH, CREATE)
            shutil.copytree(own_server.folder, tmp_path / "older")
            await client.send(MATCH, add(5))
            own_server.kill()
            own_server.folder = tmp_path / "older"
            own_server.start()

            record = await client.send(MATCH, add(2))

    assert (record.version, record.events[0]["total"]) == (2, 2)


async def test_a_full_store_takes_nothing_by_halves_and_service_resumes(own_server):
    with worker_process(own_server.url, **SMALL):
        async with connect(own_server.url) as redis, checked_load(own_server.url):
            await redis.config_set("maxmemory", 1)
            with pytest.raises(OutOfMemoryError):
                await redis.xadd(COMMANDS, {"json": envelope("c1", CREATE)})
            length = await redis.xlen(LOG)

            async def commits_were_refused():
                return (await redis.info("errorstats"))["errorstat_OOM"]["count"] > 5

            await eventually(commits_were_refused)
            assert await redis.xlen(LOG) == length
            await redis.config_set("maxmemory", 0)


async def test_without_the_token_check_a_worker_answers_from_its_stale_cache(url):
    with pytest.raises(Violation, match="carries on from the store"):
        await roll_the_store_back(url, without=["token"])


async def test_without_the_cursor_check_a_failed_batch_is_skipped(url):
    with pytest.raises(Violation, match="one record for each command entry"):
        await raise_before_the_handler(url, without=["follows"])


async def test_without_the_retry_check_a_command_is_applied_twice(url):
    with pytest.raises(Violation, match="no command is applied twice"):
        await kill_the_worker(url, kills=1, without=["seen"])


async def test_a_service_can_start_on_a_full_store(own_server):
    async with connect(own_server.url) as redis:
        with until_ready(*RUNEBUS, "serve", "match", "--redis", own_server.url):
            await redis.config_set("maxmemory", 1)
        with until_ready(*RUNEBUS, "serve", "match", "--redis", own_server.url):
            await redis.config_set("maxmemory", 0)
            assert codes(await publish(redis, envelope("c1", add()))) == ["unknown_match"]
