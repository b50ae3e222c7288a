"""The archive in a bucket, on a SeaweedFS server of the test's own."""

import json
import socket
import subprocess

import pytest

from runebus.archive.backup.restore import restore_backup
from runebus.archive.backup.take import take_backup
from runebus.archive.storage import MissingFile, Storage, StorageError, files
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.store.embedded.binary import Program, find_binary
from tests.archive.archives import (
    TOMBSTONES,
    differences,
    finished_match,
    finished_matches,
    history,
    sweep_all,
)
from tests.support.server import free_port
from tests.support.waiting import wait_until
from tests.support.wire import ANN, LOG, add

SEAWEEDFS = Program(
    name="SeaweedFS",
    commands=("weed",),
    oldest_major_version=4,
    package="seaweedfs >=4.18,<5",
    advice="The S3 tests need it",
)
KEY, SECRET = "test-key", "test-secret"


@pytest.fixture(scope="module", autouse=True)
def dummy_credentials(tmp_path_factory):
    """With these, no client looks anywhere else for any."""
    nothing = str(tmp_path_factory.mktemp("aws") / "none")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN"):
            patch.delenv(name, raising=False)
        for name, value in {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_CONFIG_FILE": nothing,
            "AWS_SHARED_CREDENTIALS_FILE": nothing,
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def s3_port(tmp_path_factory, dummy_credentials):
    folder = tmp_path_factory.mktemp("seaweedfs")
    identity = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{sort}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for sort in ("", ".grpc")
    }
    options = {
        **ports,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": folder,
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 32,
        "volume.minFreeSpace": "1MiB",
    }
    command = [find_binary(SEAWEEDFS), "server", *(f"-{name}={value}" for name, value in options.items())]
    storage = Storage(bucket_url(ports["s3.port"]))

    def has_a_bucket():
        assert server.poll() is None, (folder / "log").read_text()
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", ports["s3.port"])):
                return False
        storage.filesystem.mkdir("games")
        return True

    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log, cwd=folder) as server:
        try:
            wait_until(has_a_bucket)
            yield ports["s3.port"]
        finally:
            server.kill()


def bucket_url(port, prefix="runebus"):
    return f"s3://games/{prefix}?endpoint_url=http://127.0.0.1:{port}"


@pytest.mark.long
async def test_a_bucket_stores_lists_and_deletes_files(s3_port):
    storage = Storage(bucket_url(s3_port, "plain"))
    assert await storage.files() == []
    await storage.write("a/b/one", b"0123456789")
    await storage.write("ab", b"x")
    assert await storage.read("a/b/one", 2, 5) == b"234"
    assert await storage.files() == [("a/b/one", 10), ("ab", 1)]
    assert await storage.files("a") == [("a/b/one", 10)]
    await storage.delete("ab")
    with pytest.raises(MissingFile):
        await storage.read("ab")


async def test_a_store_archives_to_a_bucket_and_its_backup_restores_to_another(
    url, redis, client, serving, s3_port, tmp_path
):
    bus = Bus(url, redis, BusSettings(), archive=bucket_url(s3_port, "first"))
    async with serving():
        streams = await finished_matches(client, 3)
    before = await history(redis, streams)
    await sweep_all(bus)
    assert (await redis.hlen(TOMBSTONES), await history(redis, streams)) == (3, before)

    await take_backup(bus, tmp_path / "backup")
    await redis.flushall()
    await restore_backup(
        Bus(url, redis, BusSettings(), archive=bucket_url(s3_port, "second")), tmp_path / "backup"
    )
    assert await history(redis, streams) == before
    assert await differences(redis) == []


async def test_an_unreachable_bucket_loses_nothing_and_stops_no_play(
    url, redis, client, worker, s3_port, monkeypatch
):
    monkeypatch.setattr(files, "S3_ATTEMPTS", 1)
    reachable = bucket_url(s3_port, "outage")
    bus = Bus(url, redis, BusSettings(), archive=reachable)
    archived = await finished_match(client)
    await sweep_all(bus)

    # Bound and not listening, so the port is ours and refuses every connection.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        await redis.hset("rb:archive", "url", bucket_url(closed.getsockname()[1], "outage"))
        waiting = await finished_match(client)
        with pytest.raises(StorageError, match="can't read s3://games/outage"):
            await sweep_all(bus)
        assert (await redis.hlen(TOMBSTONES), await redis.xlen(LOG)) == (1, 6)
        with pytest.raises(StorageError):
            await client.read(archived)
        assert (await client.send(archived, add(), actor=ANN, id="m0")).error.code == "internal_error"

    await redis.hset("rb:archive", "url", reachable)
    await sweep_all(bus)
    assert [len(await client.read(stream)) for stream in (archived, waiting)] == [4, 4]
    assert (await client.send(archived, add(), actor=ANN, id="m0")).retry
    assert await differences(redis) == []
