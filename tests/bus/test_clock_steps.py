"""The store's clock steps back an hour. Instead of setting a clock, we move on what it has stamped."""

import asyncio

from runebus.bus.clock import partition_time, store_time
from runebus.gateway.clock import now_ms
from runebus.operations.status import read_status
from runebus_contracts.ids import Partition
from tests.support.gateway import gateway_on
from tests.support.processes import worker_process
from tests.support.waiting import eventually
from tests.support.wire import COMMANDS, CREATE, add, codes, envelope, publish, stored

HOUR = 3_600_000
CLOCK = "rb:{match.0}:clock"
PARTITION = Partition("match", 0)


async def step_back(redis):
    before = await store_time(redis) + HOUR
    async with redis.pipeline() as together:
        together.execute_command("XSETID", COMMANDS, f"{before}-0")
        together.hset(CLOCK, "ticked", before)
        await together.execute()
    return before


async def test_a_new_turn_times_out_after_its_length_and_no_outage_is_counted(redis, worker):
    await publish(redis, envelope("c1", CREATE, stream="match.0.earlier"))
    await step_back(redis)

    await publish(redis, envelope("c1", {**CREATE, "turn_seconds": 1}))
    await eventually(lambda: redis.zscore("rb:{match.0}:ended", "match.0.k3f9"))

    created, *_, expiry = await stored(redis)
    assert expiry["events"][0]["type"] == "match_timed_out"
    assert expiry["at"] >= created["events"][-1]["due"]
    # A busy machine may have had a real one.
    assert all(end - start < HOUR / 60 for start, end in expiry["command"]["outages"])


async def test_commands_are_stamped_with_a_time_that_goes_on_and_nears_the_stores(redis, worker):
    await publish(redis, envelope("c1", CREATE))
    before = await step_back(redis)

    async def has_gained():
        return 0 < int(await redis.hget(CLOCK, "ahead") or 0) < first_lead - 20

    first_lead = await partition_time(redis, PARTITION) - await store_time(redis)
    await eventually(has_gained)
    await asyncio.sleep(0.5)
    (record,) = await publish(redis, envelope("c2", add()))
    assert before < record["at"] <= await partition_time(redis, PARTITION)


async def test_a_dead_workers_partition_is_taken_over_and_its_backlog_is_seen(url, redis, serving):
    with worker_process(url, lease_seconds=0.5):
        await publish(redis, envelope("c1", CREATE))
        lease, workers = "rb:{match.0}:lease:match", "rb:{workers}:match"
        name = await eventually(lambda: redis.get(lease))
    before = await step_back(redis)
    await redis.set(lease, name, px=HOUR)
    await redis.zadd(workers, {name: before})
    await redis.hset(CLOCK, "ahead", HOUR)
    await redis.xadd(COMMANDS, {"json": envelope("c2", add())})
    await asyncio.sleep(0.1)

    assert 0 < (await read_status(redis)).jobs[0].seconds < 60
    async with serving():
        assert codes(await publish(redis, envelope("c3", add()))) == ["ok"]


async def test_a_gateway_counts_down_by_the_partitions_time(url, redis, worker):
    await publish(redis, envelope("c1", CREATE))
    before = await step_back(redis)
    async with gateway_on(url, redis):
        await eventually(lambda: now_ms() >= before)
    assert now_ms() < before
