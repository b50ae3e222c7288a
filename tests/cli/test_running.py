"""up, serve and the embedded server."""

import os
import re
import shutil
import socket
import stat
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from redis import Redis

from runebus.client import BusClient
from runebus.store.embedded.server import embedded_server
from tests.support.processes import RUNEBUS, json_lines, runebus, until_ready
from tests.support.waiting import wait_until
from tests.support.wire import ANN, BOB, COMMANDS, envelope, publish


def field(process, name):
    return re.search(rf"{name}=(\S+)", process.ready)[1]


def server_process(url):
    with Redis.from_url(url) as client:
        return psutil.Process(client.info()["process_id"])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.long
async def test_a_second_command_uses_the_running_server_and_the_data_outlives_both(tmp_path):
    with until_ready(*RUNEBUS, "up", "--data", tmp_path, "--port", 0) as up:
        server = server_process(field(up, "redis"))
        async with BusClient(field(up, "redis")) as client:
            stream = await client.create_match("elementar", [ANN, BOB])
        assert stream in runebus("matches", "--data", tmp_path).stdout
        assert server_process(field(up, "redis")) == server

        up.terminate()

        assert up.wait() == 0
        assert has_ended(server)
    assert stream in runebus("matches", env={**os.environ, "RUNEBUS_DATA": str(tmp_path)}).stdout


@pytest.mark.long
def test_analytics_is_restarted_and_stops_with_the_server_when_their_parent_is_killed(tmp_path):
    def analytics():
        children = [each for each in psutil.Process(up.pid).children() if not has_ended(each)]
        return next((each for each in children if "analytics" in each.cmdline()), None)

    def is_ready():
        return httpx.get(f"{field(up, 'http')}/readyz").json()["analytics"]

    with until_ready(*RUNEBUS, "up", "--data", tmp_path, "--port", 0) as up:
        server, first = server_process(field(up, "redis")), analytics()
        assert is_ready()
        first.kill()
        wait_until(lambda: not first.is_running())
        wait_until(lambda: is_ready() and analytics())
        second = analytics()
        assert not has_ended(server)
        up.kill()
        wait_until(lambda: has_ended(server) and has_ended(second))


async def test_a_store_of_a_later_layout_is_refused(cli, redis):
    await redis.set("rb:layout", 2)
    assert "the store has layout 2" in cli("matches", status=1).stderr


def test_the_server_stays_for_as_long_as_another_command_uses_it(tmp_path):
    with (
        until_ready(*RUNEBUS, "up", "--data", tmp_path, "--port", 0) as first,
        embedded_server(tmp_path) as url,
    ):
        server = server_process(url)
        first.terminate()
        first.wait()
        assert server_process(url) == server
    assert has_ended(server)


def test_the_server_is_private_and_durable_even_in_a_long_odd_path(tmp_path):
    with embedded_server(tmp_path / ("50% of a #long name? " * 8)) as url, Redis.from_url(url) as client:
        config = client.config_get(
            "port", "appendfsync", "appendonly", "maxmemory-policy", "unixsocket", "dir"
        )
        modes = [stat.S_IMODE(Path(config.pop(name)).stat().st_mode) for name in ("unixsocket", "dir")]
    assert config == {
        "port": "0",
        "appendfsync": "always",
        "appendonly": "yes",
        "maxmemory-policy": "noeviction",
    }
    assert modes == [0o600, 0o700]


def test_a_killed_server_comes_back_with_its_data(tmp_path):
    with embedded_server(tmp_path) as url:
        with Redis.from_url(url) as client:
            client.set("kept", "yes")
        server = server_process(url)
        server.kill()
        wait_until(lambda: has_ended(server))
        with embedded_server(tmp_path) as again, Redis.from_url(again) as client:
            assert (again, client.get("kept")) == (url, b"yes")


def test_a_copy_of_a_running_directory_gets_a_server_of_its_own(tmp_path):
    with embedded_server(tmp_path / "a") as original:
        shutil.copytree(tmp_path / "a", tmp_path / "b", ignore=shutil.ignore_patterns("*.sock"))
        with embedded_server(tmp_path / "b") as copy:
            assert server_process(copy) != server_process(original)


def test_a_server_that_cannot_start_says_why(tmp_path):
    (tmp_path / "redis/appendonlydir").mkdir(parents=True)
    (tmp_path / "redis/appendonlydir/appendonly.aof.manifest").write_text("junk\n")
    assert "manifest" in runebus("matches", "--data", tmp_path, status=1).stderr
    assert "data directory" in runebus("matches", "--data", tmp_path / "redis.log", status=1).stderr


def test_the_probes_fail_while_the_store_is_away_and_metrics_say_so(own_server):
    with (
        until_ready(*RUNEBUS, "serve", "match", "--redis", own_server.url, "--port", 0) as service,
        httpx.Client(base_url=field(service, "http"), trust_env=False) as http,
    ):

        def answers(is_up):
            probes = [http.get(path) for path in ("/healthz", "/readyz")]
            found = [(probe.status_code, probe.json()["match"]) for probe in probes]
            has_metric = f"runebus_store_up {is_up:.1f}" in http.get("/metrics").text
            return has_metric and found == [(200 if is_up else 503, is_up)] * 2

        wait_until(lambda: answers(True))
        assert http.get("/metrics", headers={"x-forwarded-for": "127.0.0.1"}).status_code == 403
        own_server.kill()
        wait_until(lambda: answers(False))
        own_server.start()
        wait_until(lambda: answers(True))


async def test_a_dead_subscriber_fails_the_health_check_and_logs_have_the_correlation(url, redis, tmp_path):
    command = (*RUNEBUS, "serve", "match", "--redis", url, "--port", 0, "--log-level", "debug")
    with (tmp_path / "log").open("w") as log, until_ready(*command, stderr=log) as service:
        await publish(redis, envelope("c1", {"type": "secret_word"}, correlation="saga@1"))
        await redis.set(COMMANDS, "not a stream")
        for path in ("/healthz", "/readyz"):
            wait_until(
                lambda path=path: httpx.get(field(service, "http") + path, trust_env=False).status_code == 503
            )

    text = (tmp_path / "log").read_text()
    (line,) = [line for line in json_lines(text) if line["event"] == "command"]
    assert (line["correlation"], line["code"], "secret_word" in text) == ("saga@1", "unknown_match", False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("serve", "bakery"), "no service is called 'bakery'"),
        (("up", "--otlp", "collector"), "--otlp takes an http"),
        (("up", "--batch-size", 0), "batch-size must be from 1"),
        (("up", "--partitions", 999), "partitions must be from 1 to 256"),
    ],
)
def test_a_bad_setting_is_named(cli, arguments, cause):
    assert cause in cli(*arguments, status=1).stderr


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "can't listen" in cli("up", "--port", taken.getsockname()[1], status=1).stderr


def test_nothing_slow_is_imported_before_ctrl_c_is_handled():
    script = "import sys, runebus.cli.main; print({'cyclopts', 'structlog', 'msgspec'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_mistyped_data_directory_is_pointed_out_and_is_not_backed_up(tmp_path):
    first = runebus("backup", tmp_path / "monday", "--data", tmp_path / "typo", status=1).stderr

    assert f"Made a new, empty store in {tmp_path / 'typo'}" in first
    assert "the store is empty" in first
    assert not (tmp_path / "monday").exists()
    assert runebus("matches", "--data", tmp_path / "typo").stderr == ""


def test_help_is_a_command_too():
    assert "Usage: runebus sim" in runebus("help", "sim").stdout


@pytest.mark.parametrize("words", [["--help"], ["ledger", "--help"], ["tables"]])
def test_a_reader_that_has_gone_is_no_failure(words):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as gone:
        result = subprocess.run([*RUNEBUS, *words], stdout=gone, stderr=subprocess.PIPE)
    assert (result.returncode, b"BrokenPipe" in result.stderr) == (0, False)
