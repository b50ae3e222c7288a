"""A log is kept for an outside consumer group until memory runs short, and the status warns well before."""

from dataclasses import replace

import pytest

from runebus.archive.archiver import groups, logs, service
from runebus.archive.status import archive_status
from runebus.client import BusClient
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from tests.archive.archives import AT_ONCE, GAMES, PARTITION, finished_match, sweep_all
from tests.support.jobs import jobs_of
from tests.support.processes import runebus
from tests.support.wire import LOG


@pytest.fixture
async def away(older, monkeypatch):
    """A store of its own, with a group that has read none of its 10 entries."""
    monkeypatch.setattr(logs, "SEGMENT_ENTRIES", 3)
    async with hosting(older, jobs_of(match_service(GAMES), older)), BusClient(older.url) as client:
        for _ in range(2):
            await finished_match(client)
    await older.redis.xgroup_create(LOG, "theirs", "0")
    # So that what the test itself uses hardly moves the share.
    await older.redis.setrange("ballast", 20_000_000, "x")
    await sweep_all(older)
    return older


async def fill_to(redis, share):
    await redis.config_set("maxmemory", int((await redis.info("memory"))["used_memory"] / share))


async def warnings(bus):
    return (await archive_status(bus.redis)).warnings


def let_time_pass(monkeypatch, seconds):
    for module in (groups, service):

        async def later(redis, partition, partition_time=module.partition_time):
            return await partition_time(redis, partition) + seconds * 1000

        monkeypatch.setattr(module, "partition_time", later)


async def test_a_group_that_is_away_for_a_week_misses_nothing_and_is_warned_of(away, monkeypatch):
    assert await warnings(away) == []
    let_time_pass(monkeypatch, 7 * 86_400)
    await sweep_all(away)
    assert await away.redis.xlen(LOG) == 10
    (warning,) = await warnings(away)
    assert "the group theirs is 604,8" in warning

    await away.redis.xreadgroup("theirs", "one", {LOG: ">"}, noack=True)
    await sweep_all(away)
    assert (await away.redis.xlen(LOG), await warnings(away)) == (1, [])


async def test_the_check_fails_well_before_memory_runs_short_and_only_then_are_entries_trimmed(away):
    await fill_to(away.redis, 0.6)
    await sweep_all(away)
    assert await away.redis.xlen(LOG) == 10
    assert "the group theirs is" in runebus("status", "--check", "--redis", away.url, status=1).stdout

    await fill_to(away.redis, 0.85)
    assert await service.sweep(away, PARTITION, AT_ONCE)
    assert await away.redis.xlen(LOG) == 8
    await fill_to(away.redis, 0.7)
    await sweep_all(away)
    assert await away.redis.xlen(LOG) == 8
    (warning,) = await warnings(away)
    assert "theirs was left behind" in warning


async def test_without_maxmemory_the_limit_comes_from_the_hosts_memory(away, monkeypatch):
    info = await away.redis.info("memory")
    monkeypatch.setattr(groups, "HOST_SHARE", info["used_memory"] / info["total_system_memory"])
    await sweep_all(away)
    assert await away.redis.xlen(LOG) == 1


async def test_a_server_on_a_unix_socket_is_held_to_the_containers_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "CONTAINER_LIMIT", tmp_path / "memory.max")
    with embedded_server(tmp_path / "data") as url:
        async with connect(url) as redis:
            groups.CONTAINER_LIMIT.write_text("max\n")
            assert await groups.memory_share(redis, LOG) < groups.WARN_SHARE
            groups.CONTAINER_LIMIT.write_text("1000000\n")
            assert await groups.memory_share(redis, LOG) > 1


async def test_a_server_that_refuses_info_is_short_of_memory_once_it_refuses_writes(away):
    await away.redis.execute_command("ACL", "SETUSER", "default", "-info")
    await sweep_all(away)
    assert await away.redis.xlen(LOG) == 10
    await away.redis.config_set("maxmemory", 1)
    await sweep_all(away)
    assert await away.redis.xlen(LOG) == 1


async def test_group_lag_seconds_trims_by_age_and_warns_halfway_there(away, monkeypatch):
    settings = replace(AT_ONCE, group_lag_seconds=1_000)
    let_time_pass(monkeypatch, 600)
    await sweep_all(away, settings)
    assert await away.redis.xlen(LOG) == 10
    assert "trimmed at 1,000 s" in (await warnings(away))[0]
    let_time_pass(monkeypatch, 600)
    await sweep_all(away, settings)
    assert await away.redis.xlen(LOG) == 1
