"""`runebus up` and the commands on a cluster, as the manual's ACL user, waiting for replicas."""

import asyncio
import json
import os
from contextlib import suppress

import httpx
import pytest
from structlog.testing import capture_logs

from runebus.analytics.tables.engine import NotBuiltYet
from runebus.archive.backup.take import take_backup
from runebus.cli.main import build_app
from runebus.client import BusClient
from runebus.errors import RunebusError
from tests.cluster.playing import Play, served
from tests.support.gateway import gateway_process
from tests.support.processes import runebus
from tests.support.waiting import wait_until
from tests.support.wire import ANN, BOB, LOG


@pytest.fixture
def run(cluster, capfd, monkeypatch, tmp_path):
    """Through the real parser, in this process."""
    for name, value in {"REDIS": cluster.url, "BY": "eve", "DATA": tmp_path}.items():
        monkeypatch.setenv(f"RUNEBUS_{name}", str(value))

    def command(*words):
        capfd.readouterr()
        with capture_logs():
            status = build_app(words[0])(list(map(str, words)))
        printed = capfd.readouterr().out
        assert not status, printed
        return json.loads(printed) if "--json" in words else printed

    return command


async def duel(url, stream):
    async with BusClient(url, timeout=60) as client:
        create = {"type": "create_match", "game": "elementar", "seats": [ANN, BOB]}
        assert (await client.send(stream, create)).ok
        assert (await client.send(stream, {"type": "resign"}, actor=ANN)).ok


@pytest.mark.timeout(400)
@pytest.mark.long
def test_every_service_outlives_a_primary_and_a_backup_restores(cluster, run, tmp_path):
    environment = {**os.environ, "RUNEBUS_RETAIN_SECONDS": "0", "RUNEBUS_SWEEP_SECONDS": "0.5"}
    with gateway_process(cluster.url, "--partitions", 2, command=["up"], env=environment) as up:
        assert "p%40ss" not in up.ready
        run("content", "export", "elementar", tmp_path / "draft")
        with next((tmp_path / "draft").glob("*.toml")).open("a") as file:
            file.write("\n# A comment.\n")
        run("content", "publish", "elementar", tmp_path / "draft", "--why", "a test of the cluster")
        assert "a test of the cluster" in run("content", "history", "elementar")

        with httpx.Client(base_url=up.url, timeout=60) as http:
            actor = http.post("/v1/guests").raise_for_status().json()["account"]["actor"]
        assert run("shop", "pull", actor, "--json")["balance"] == 5_000
        primary = cluster.primary_of(f"rb:{{wallet.{actor.split('.')[1]}}}:log")
        cluster.fail_over(primary, cluster.replica_of(primary))
        assert run("shop", "pull", actor, "--json")["balance"] == 0
        assert "is erased" in run("player", "erase", actor)
        for stream in ("match.0.a", "match.1.b"):
            asyncio.run(duel(cluster.url, stream))
        assert len(run("matches", "--json")) == 2

        def matches_in_tables():
            with suppress(NotBuiltYet):
                return run("sql", "SELECT count(*) FROM matches").split()[-1]

        wait_until(lambda: matches_in_tables() == "2")

        def archived():
            return sum(each["streams_archived"] for each in run("archive", "status", "--json")["partitions"])

        wait_until(lambda: archived() >= 2)
        status = run("status", "--json")
        assert (status["warnings"], status["dead_letters"]) == ([], {})
        names = sorted(node.name for node in cluster.primaries())
        assert [(each["name"], each["replicas"]) for each in status["primaries"]] == [(n, 1) for n in names]
        assert all(name in run("status") for name in names)
        shown = {each["partition"]: each for each in run("partitions", "--json")["partitions"]}
        assert shown["match.0"]["primary"] == cluster.primary_of(LOG).name
        assert f"-{up.pid}-" in shown["match.1"]["worker"]
        assert cluster.primary_of(LOG).name in run("partitions")
        run("backup", tmp_path / "backup")
    before = run("audit", "--grace-seconds", 0, "--json")
    assert before["figures"]["runes_in_shop"] == 10_000

    with pytest.raises(RunebusError, match="isn't empty"):
        run("restore", tmp_path / "backup")
    cluster.empty()
    run("restore", tmp_path / "backup")
    assert run("audit", "--grace-seconds", 0, "--json")["figures"] == before["figures"]
    assert "resign" in run("replay", "match.1.b")
    assert [node("ACL", "LOG") for node in cluster.nodes] == [[]] * 6


async def test_a_backup_under_load_is_one_cut_across_the_primaries(cluster, own_server, tmp_path):
    """A writer counts up on each primary in turn, so at any one moment the counts are in step."""
    keys = {cluster.primary_of(key): key for key in (f"rb:{{{number}}}:count" for number in range(20))}
    async with served(cluster.url) as (bus, client):

        async def count():
            while True:
                for key in keys.values():
                    await bus.redis.incr(key)

        counting, play = asyncio.create_task(count()), await Play.begin(client, [0])
        await take_backup(bus, tmp_path / "backup", pause_seconds=4)
        counting.cancel()
        assert await play.lost(bus.redis) == []
    runebus("restore", tmp_path / "backup", "--redis", own_server.url)
    async with served(own_server.url) as (bus, _):
        first, second, third = map(int, await bus.redis.mget(list(keys.values())))
    assert first >= second >= third >= first - 1 > 0


async def test_a_backup_fails_if_a_slot_moves_meanwhile(cluster, tmp_path):
    moves = [LOG]

    def progress(stage, *_):
        if stage == "Copying keys" and moves:
            cluster.migrate_at_once(moves.pop())

    async with served(cluster.url) as (bus, _):
        with pytest.raises(RunebusError, match="slot moved"):
            await take_backup(bus, tmp_path / "backup", progress)
    assert not (tmp_path / "backup").exists()


def test_a_cluster_under_a_plain_url_is_named(cluster):
    elsewhere = next(node for node in cluster.nodes if not node.is_primary)
    plain = f"redis://runebus:p%40ss%2Fword@{elsewhere.name}"
    assert "redis+cluster://" in runebus("partitions", "--redis", plain, status=1).stderr
