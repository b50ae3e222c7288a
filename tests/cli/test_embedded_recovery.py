"""The embedded server comes back by itself, whatever has ended it, and a full disk leaves no lasting harm."""

import itertools
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from redis import Redis
from redis.exceptions import ConnectionError

from runebus.errors import RunebusError
from runebus.host.content.exporting import write_files
from runebus.host.content.folder import read_files
from runebus.store.embedded.repair import cut_torn_write
from runebus.store.embedded.server import embedded_server
from tests.support.processes import RUNEBUS, json_lines, runebus
from tests.support.waiting import wait_until

OWN_MOUNTS = ("unshare", "--user", "--map-root-user", "--mount")


def server_id(url):
    with suppress(ConnectionError), Redis.from_url(url) as client:
        client.ping()
        return client.info()["process_id"]


def kept(url):
    with Redis.from_url(url) as client:
        return sorted(client.keys())


def append_only_file(data):
    (path,) = data.glob("redis/appendonlydir/*.incr.aof")
    return path


@pytest.fixture
def data(tmp_path):
    with embedded_server(tmp_path) as url, Redis.from_url(url) as client:
        client.set("first", 1)
        client.set("second", 2)
    return tmp_path


@pytest.mark.parametrize("folder", ["short", "too long for a socket " * 6], ids=["short", "long"])
def test_the_server_comes_back_at_the_same_url_however_it_or_its_keeper_ends(tmp_path, folder):
    ends = [psutil.Process.kill, psutil.Process.terminate, lambda server: server.parent().kill()]
    with embedded_server(tmp_path / folder) as url:
        for number, end in enumerate(ends):
            with Redis.from_url(url) as client:
                client.set(number, "kept")
            end(psutil.Process(old := server_id(url)))
            wait_until(lambda old=old: server_id(url) not in (None, old))
        assert kept(url) == [b"0", b"1", b"2"]
    assert server_id(url) is None


@pytest.mark.parametrize(
    "tail",
    [
        b"*3\r\n$3\r\nSET\r\n$4\r\nto",
        b"*1\r\n$5\r\nMULTI\r\n*3\r",
        bytes(100_000),
        b"*3\r\n$3\r\nSE" + bytes(9),
    ],
    ids=["a command", "a transaction", "zeros", "a command and zeros"],
)
def test_a_torn_last_write_is_dropped_and_writes_after_it_are_kept(data, tail):
    with append_only_file(data).open("ab") as file:
        file.write(tail)
    (unfinished := data / "redis/temp-rewriteaof-123.aof").write_text("half")
    with embedded_server(data) as url, Redis.from_url(url) as client:
        client.set("third", 3)
    with embedded_server(data) as url:
        assert kept(url) == [b"first", b"second", b"third"]
    assert not unfinished.exists()


def test_a_file_cut_at_any_byte_keeps_each_whole_write_whatever_its_values_hold(tmp_path):
    def command(*words):
        return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)

    multi, execute = command(b"MULTI"), command(b"exec")
    writes = [
        command(b"SET", b"MULTI", multi),
        multi + command(b"SET", b"a", execute) + command(b"SET", b"", bytes(3)) + execute,
        command(b"DEL", b"a"),
    ]
    ends = [0, *itertools.accumulate(map(len, writes))]
    (tmp_path / "appendonlydir").mkdir()
    older, path = (tmp_path / f"appendonlydir/appendonly.aof.{number}.incr.aof" for number in (9, 10))
    older.write_bytes(b"*")
    for length, zeros in itertools.product(range(ends[-1] + 1), (0, 5)):
        path.write_bytes(b"".join(writes)[:length] + bytes(zeros))
        assert cut_torn_write(tmp_path) == (length not in ends or zeros > 0)
        assert path.stat().st_size == max(end for end in ends if end <= length)


def test_damage_before_the_end_is_refused_and_nothing_is_cut(data):
    path = append_only_file(data)
    path.write_bytes(damaged := path.read_bytes().replace(b"*3", b"\0\0", 1))
    assert "Bad file format" in runebus("matches", "--data", data, status=1).stderr
    assert path.read_bytes() == damaged


def test_a_server_that_refuses_to_start_is_tried_until_its_files_are_mended(data):
    manifest = data / "redis/appendonlydir/appendonly.aof.manifest"
    with embedded_server(data) as url:
        sound = manifest.read_bytes()
        manifest.write_text("junk\n")
        os.kill(server_id(url), signal.SIGKILL)
        wait_until(lambda: (data / "redis.log").read_text().count("Invalid AOF manifest") > 2)
        manifest.write_bytes(sound)
        wait_until(lambda: server_id(url))
        assert kept(url) == [b"first", b"second"]


def test_a_start_with_no_room_says_so_and_goes_on_when_there_is_room(data):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

    command = [*RUNEBUS, "matches", "--data", data]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=limit) as process:
        try:
            assert process.stderr.readline().startswith(f"Waiting for room on the disk of {data}")
        finally:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert process.returncode == 0


def test_a_log_with_no_room_loses_lines_but_tears_none_and_raises_nothing(tmp_path):
    program = """if True:
        import resource, structlog
        from runebus.cli.output.logs import configure_logs
        configure_logs("info")
        for room, event in [(100, "first"), (100, "torn"), (0, "lost"), (resource.RLIM_INFINITY, "later")]:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
            structlog.get_logger().info(event)
    """
    with (tmp_path / "log").open("w") as log:
        subprocess.run([sys.executable, "-B", "-c", program], stderr=log, check=True)
    assert [line["event"] for line in json_lines((tmp_path / "log").read_text())] == ["first", "later"]


def test_content_that_did_not_fit_leaves_a_folder_that_can_be_used_again(tmp_path):
    files = {"a/small.toml": "", "large.toml": "#" * 100}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with pytest.raises(RunebusError, match="File too large"):
            write_files(tmp_path, files)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    write_files(tmp_path, files)
    assert read_files(tmp_path) == files


def test_output_to_a_full_disk_is_an_error_of_one_line():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*RUNEBUS, "--version"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.stderr == "runebus: can't write the output: No space left on device\n"
    assert result.returncode == 1


@contextmanager
def up_on_a_small_disk(disk):
    """Its store, archive, temporary files and log share a tmpfs that only it has mounted."""
    mount = 'mount -t tmpfs -o size=24m tmpfs "$0"'
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "sh", "-c", mount, disk]).returncode:
        pytest.skip("this system doesn't let a user mount a tmpfs in a namespace")
    script = f'{mount} && TMPDIR="$0" exec "$@" 2>"$0/up.log"'
    flags = ["--data", disk / "data", "--port", "0", "--retain-seconds", "0", "--sweep-seconds", "0.2"]
    command = [*OWN_MOUNTS, "sh", "-c", script, disk, *RUNEBUS, "up", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as up:
        try:
            yield re.search(r"http=(\S+)", up.stdout.readline())[1], Path(f"/proc/{up.pid}/root{disk}")
        finally:
            up.terminate()


@pytest.mark.long
def test_up_carries_on_after_its_disk_was_full_and_has_lost_nothing(tmp_path):
    with up_on_a_small_disk(tmp_path) as (url, disk), httpx.Client(base_url=url, trust_env=False) as http:
        http.timeout = 60
        http.headers["authorization"] = f"Bearer {http.post('/v1/guests').json()['token']}"
        versions = {}

        def send(id, stream="album", **command):
            answer = http.post("/v1/commands", json={"id": id, "stream": stream, "command": command})
            if answer.status_code == 200:
                assert versions.setdefault(id, answer.json()["version"]) == answer.json()["version"]
            return answer.status_code == 200

        def buy(id):
            return send(id, type="buy_materials", material="smithing_stone")

        def files(pattern):
            return set((disk / "data/archive").rglob(pattern))

        assert buy("before")
        assert os.statvfs(disk).f_blocks * os.statvfs(disk).f_frsize == 24 * 2**20
        with (disk / "filler").open("wb", buffering=0) as filler:
            # The archive and analytics give back what they had begun to write, so it is filled again.
            def is_refused():
                with suppress(OSError):
                    filler.write(bytes(24 * 2**20))
                return not buy(f"during-{len(versions)}")

            wait_until(is_refused)
            assert http.get("/readyz").status_code == 503
            archived, tables = files("*.seal"), files("*.parquet")
        (disk / "filler").unlink()

        wait_until(lambda: buy("after"))
        assert all(wait_until(lambda id=id: buy(id)) for id in list(versions))
        assert len(set(versions.values())) == len(versions)
        wait_until(lambda: http.get("/readyz").status_code == 200)
        wait_until(lambda: files("*.seal") - archived and files("*.parquet") - tables)
        wait_until(lambda: not files("*.partial"))
        assert all(json.loads(line)["event"] for line in (disk / "up.log").read_text().splitlines()[1:])
