import asyncio
from collections import Counter

import pytest

from runebus.bus.functions import LIBRARY, Library
from runebus.bus.job import Bus
from runebus.bus.leases.registry import registered_assignments
from runebus.bus.observers.observer import observe
from runebus.bus.partitions import ensure_partitions
from runebus.bus.settings import BusSettings
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus_contracts import keys
from tests.support.jobs import jobs_of
from tests.support.waiting import eventually
from tests.support.wire import CREATE


async def holders(redis, partitions):
    return await redis.mget([f"rb:{{match.{number}}}:lease:match" for number in range(partitions)])


async def shared_as(redis, *counts):
    async def is_so():
        found = await holders(redis, sum(counts))
        return None not in found and sorted(Counter(found).values()) == sorted(counts)

    await eventually(is_so)


async def test_workers_share_the_partitions_as_they_come_and_go(redis, client, serving):
    await ensure_partitions(redis, 4)
    async with serving(lease_seconds=1):
        await shared_as(redis, 4)
        async with serving(lease_seconds=1), serving(lease_seconds=1):
            await shared_as(redis, 2, 1, 1)
            for number in range(4):
                assert (await client.send(f"match.{number}.a", CREATE)).ok
        await shared_as(redis, 4)
    assert await holders(redis, 4) == [None] * 4


@pytest.mark.parametrize("moment", ["after the store granted it", "before the store released it"])
async def test_a_worker_that_stops_in_the_middle_of_a_handover_leaves_no_lease(url, redis, moment):
    is_stuck = asyncio.Event()

    class Sticking(Library):
        async def call(self, redis, name, keys, *args):
            is_awaited = name == "lease" and "match.1" in keys[0] and not is_stuck.is_set()
            if is_awaited and moment.startswith("after" if args[1] else "before"):
                if args[1]:
                    await super().call(redis, name, keys, *args)
                is_stuck.set()
                await asyncio.Event().wait()
            return await super().call(redis, name, keys, *args)

    bus = Bus(url, redis, BusSettings(lease_seconds=600), Sticking(LIBRARY.source))
    async with hosting(bus, jobs_of(match_service({}), bus)):
        await ensure_partitions(redis, 2)
        if moment.startswith("before"):
            await shared_as(redis, 2)
            await redis.zadd(keys.workers("match"), {"a newer worker": 2**50})
        await is_stuck.wait()
        assert None not in await holders(redis, 2)
    assert await holders(redis, 2) == [None, None]


async def test_a_running_worker_takes_up_an_added_partition(redis, client, worker):
    await ensure_partitions(redis, 2)
    assert (await client.send("match.1.a", CREATE)).ok


async def test_the_partition_count_never_falls(redis):
    assert [await ensure_partitions(redis, wanted) for wanted in (1, 3, 2)] == [1, 3, 3]
    assert await redis.get("rb:partitions") == b"3"


async def test_a_standby_serves_only_while_no_regular_worker_is_alive(redis, serving):
    async def holder():
        return (await holders(redis, 1))[0]

    async def held_by_another():
        return await holder() not in (None, standby)

    async with serving(standby=True, lease_seconds=1):
        standby = await holder()
        assert standby is not None
        async with serving(lease_seconds=1):
            await eventually(held_by_another)
        assert await eventually(holder) == standby


def many_jobs(bus):
    (match,) = jobs_of(match_service({}), bus)
    return [match, *(observe(bus, name, kind) for name in ("a", "b") for kind in ("match", "wallet"))]


async def test_a_process_renews_its_leases_on_a_partition_in_one_call_and_each_job_gets_its_own_answer(
    url, redis
):
    calls = []

    class Noting(Library):
        async def call(self, redis, name, keys, *args):
            calls.append((name, len(keys)))
            return await super().call(redis, name, keys, *args)

    async def all_were_joined():
        return {("heartbeat", 5), ("lease", 3), ("lease", 2)} <= set(calls)

    await redis.set("rb:{match.0}:lease:a.match", "a rival")
    bus = Bus(url, redis, BusSettings(lease_seconds=1), Noting(LIBRARY.source))
    async with hosting(bus, many_jobs(bus)):
        await eventually(all_were_joined)
        assert {assignment.job for assignment in await registered_assignments(redis)} == {
            "match",
            "b.match",
            "a.wallet",
            "b.wallet",
        }
    assert await redis.keys("*lease*") == [b"rb:{match.0}:lease:a.match"]


async def test_a_partition_whose_server_is_silent_holds_up_no_other_kinds_leases(url, redis):
    is_silent, renewals = False, []

    class Silent(Library):
        async def call(self, redis, name, keys, *args):
            if is_silent and name == "lease" and args[-1]:
                if "wallet" in keys[0]:
                    await asyncio.Event().wait()
                renewals.append(keys)
            return await super().call(redis, name, keys, *args)

    async def was_renewed_often():
        return len(renewals) >= 5

    bus = Bus(url, redis, BusSettings(lease_seconds=0.5), Silent(LIBRARY.source))
    async with hosting(bus, many_jobs(bus)):
        is_silent = True
        await eventually(was_renewed_often)
    assert await redis.keys("*lease*") == []
