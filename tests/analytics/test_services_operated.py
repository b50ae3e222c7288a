"""A studio's service is archived, backed up, traced and audited, and can be switched off."""

import json
import os
from contextlib import asynccontextmanager

import pytest

from runebus.analytics.service import analytics_jobs
from runebus.archive.archiver.logs import reader_positions
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus.operations.processes import announcing
from runebus.operations.status import read_status
from runebus_contracts.ids import Partition
from tests.analytics import polls
from tests.analytics.analyst import MATCHES, RESIGN
from tests.analytics.test_services import ENDINGS, TURNS, deployed
from tests.archive.archives import sweep_all
from tests.support.processes import ROOT, json_lines, runebus
from tests.support.waiting import eventually

POLLS = Partition("poll", 0)
WITH_BOTH, WITHOUT = deployed(polls.SERVICE, ENDINGS), deployed()


@asynccontextmanager
async def running_polls(bus):
    async with hosting(bus, jobs_of(polls.SERVICE, bus, WITH_BOTH)):
        yield


async def until_votes(redis, count):
    async def are_cast():
        return await redis.zcard("rb:{poll.0}:streams") == count

    await eventually(are_cast)


async def test_a_service_that_is_switched_off_keeps_no_log_and_catches_up(analyst, bus, redis):
    analyst.deployment = WITH_BOTH
    own_tables = [job for job in analytics_jobs(bus, WITH_BOTH) if job.on_behalf_of in ("polls", "endings")]
    async with running_polls(bus), hosting(bus, own_tables):
        await analyst.play(RESIGN)
        await until_votes(redis, 1)
    for _ in range(2):
        await analyst.play(RESIGN)

    async with announcing(redis, dict, WITH_BOTH.names):
        await sweep_all(bus)
        assert set(await reader_positions(redis, MATCHES)) == {"polls.match", "analytics.endings.match"}
        assert await redis.xlen("rb:{match.0}:log") >= 4
    async with announcing(redis, dict, WITHOUT.names):
        await sweep_all(bus)
        assert (await redis.xlen("rb:{match.0}:log"), await reader_positions(redis, POLLS)) == (1, {})
        jobs = [lag.job for lag in (await read_status(redis)).jobs]
        assert [job for job in jobs if "poll" in job or "endings" in job] == []

    async with running_polls(bus):
        await until_votes(redis, 3)
    assert await analyst.ask(TURNS) == [(1,)] * 3


@pytest.mark.long
async def test_the_commands_cover_a_service_that_is_only_installed(
    analyst, bus, redis, url, own_server, tmp_path
):
    (package := tmp_path / "polls-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: polls\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[runebus.services]\npolls = tests.analytics.polls:SERVICE\n")

    def cli(*arguments, store=url, without=""):
        variables = {**os.environ, "PYTHONPATH": f"{tmp_path}:{ROOT}", "RUNEBUS_WITHOUT": without}
        flags = ("--redis", store, "--data", tmp_path / "data", "--json")
        return json_lines(runebus(*arguments, *flags, env=variables).stdout)[-1]

    async with running_polls(bus):
        match = await analyst.client.create_match("elementar", ["player.0.a", "player.0.b"])
        await analyst.client.send(match, RESIGN, actor="player.0.a")
        await until_votes(redis, 1)
    await sweep_all(bus, partition=POLLS)
    assert await redis.hlen("rb:{poll.0}:tombstones") == 1
    assert "polls.match" in [lag.job for lag in (await read_status(redis)).jobs]

    cli("backup", tmp_path / "store.backup")
    restored = own_server.url
    cli("restore", tmp_path / "store.backup", store=restored)
    assert "a secret" in json.dumps(cli("trace", match, store=restored))
    assert cli("stats", store=restored)["votes"] == 1
    whole, partial = cli("audit", store=restored), cli("audit", store=restored, without="polls")
    assert (whole["ok"], whole["streams"], whole["left_out"]) == (True, 2, [])
    assert (partial["ok"], partial["streams"], partial["left_out"]) == (True, 1, ["polls"])
