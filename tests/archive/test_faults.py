"""Whatever befalls the archiver or its storage, history reads as it did before."""

import asyncio
import errno
import os
import shutil

import pytest

from runebus.archive.archiver import claims as turn
from runebus.archive.archiver import logs, packs
from runebus.archive.archiver.service import archive_jobs, sweep
from runebus.archive.inventory import verify
from runebus.archive.moving import move_archive
from runebus.archive.status import archive_status
from runebus.archive.storage import Storage, StorageError
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.streams.reading import DamagedStream, stream_version
from runebus.client import BusClient
from runebus.errors import RunebusError
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.store.connection import connect
from runebus.tasks import cancel_all
from tests.archive.archives import (
    AT_ONCE,
    GAMES,
    PARTITION,
    TOMBSTONES,
    differences,
    finished_match,
    finished_matches,
    history,
    sweep_all,
)
from tests.support.jobs import jobs_of
from tests.support.load import Load
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, LOG, add, stream_key


class Killed(BaseException):
    pass


@pytest.mark.long
async def test_an_archiver_that_dies_before_or_after_any_step_loses_nothing(
    bus, redis, client, serving, folder, monkeypatch
):
    """Each store call and each file operation is a step. The next archiver finishes the job."""
    monkeypatch.setattr(logs, "SEGMENT_ENTRIES", 6)
    monkeypatch.setattr(packs, "PACK_STREAMS", 1)
    async with serving():
        streams = await finished_matches(client, 2)
    before = await history(redis, streams)
    saved = {key: await redis.dump(key) for key in await redis.keys()}
    steps_left = None

    def mortal(step):
        async def perhaps_the_last(*args, **options):
            nonlocal steps_left
            result = await step(*args, **options)
            if steps_left is not None and (steps_left := steps_left - 1) == 0:
                raise Killed
            return result

        return perhaps_the_last

    monkeypatch.setattr(redis, "execute_command", mortal(redis.execute_command))
    monkeypatch.setattr(Storage, "_do", mortal(Storage._do))
    deaths = 0
    while True:
        steps_left = deaths + 1
        try:
            await sweep_all(bus)
            break
        except Killed:
            deaths, steps_left = deaths + 1, None
        assert await history(redis, streams) == before
        await sweep_all(bus)
        assert (await redis.hlen(TOMBSTONES), await redis.xlen(LOG)) == (2, 1)
        assert await history(redis, streams) == before

        shutil.rmtree(folder)
        reset = redis.pipeline().flushall()
        for key, value in saved.items():
            reset.restore(key, 0, value)
        await reset.execute()
    assert deaths > 50


@pytest.mark.long
async def test_real_archivers_killed_under_load_lose_nothing(url, redis, client, worker, folder):
    env = {**os.environ, "RUNEBUS_RETAIN_SECONDS": "0", "RUNEBUS_SWEEP_SECONDS": "0"}
    command = (*RUNEBUS, "serve", "archive", "--redis", url, "--archive", folder, "--lease-seconds", 0.3)
    told = {}

    async def play():
        while True:
            stream = await finished_match(client)
            told[stream] = await client.read(stream)

    players = [asyncio.create_task(play()) for _ in range(4)]
    for _ in range(3):
        goal = await redis.hlen(TOMBSTONES) + 10

        async def has_archived_more(goal=goal):
            return await redis.hlen(TOMBSTONES) >= goal

        with until_ready(*command, env=env):
            await eventually(has_archived_more)
    await cancel_all(players)
    assert {len(records) for records in told.values()} == {4}
    assert {stream: await client.read(stream) for stream in list(told)} == told
    assert await differences(redis) == []


async def test_a_full_disk_is_reported_and_loses_nothing(bus, redis, client, worker, folder, monkeypatch):
    streams = await finished_matches(client, 2)
    before = await history(redis, streams)
    await bus.storage()

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async def warnings():
        return (await archive_status(redis)).warnings

    async def has_recovered():
        return await redis.hlen(TOMBSTONES) == 2 and not await warnings()

    monkeypatch.setattr(os, "fsync", full)
    async with hosting(bus, archive_jobs(bus, AT_ONCE)) as host:
        assert "No space left on device" in (await eventually(warnings))[0]
        assert (await redis.xlen(LOG), await redis.hlen(TOMBSTONES)) == (10, 0)
        assert host.health() == {"archive": True}
        monkeypatch.undo()
        await eventually(has_recovered)
    assert await history(redis, streams) == before
    assert not list(folder.rglob("*.partial"))


async def test_a_file_that_reads_back_wrong_frees_nothing(bus, redis, client, worker, monkeypatch):
    await finished_match(client)
    await bus.storage()
    write = Storage.write
    monkeypatch.setattr(Storage, "write", lambda self, name, data: write(self, name, data[:-1]))
    with pytest.raises(StorageError, match="doesn't read back"):
        await sweep_all(bus)
    assert await redis.xlen(LOG) == 5


async def test_a_full_redis_is_emptied_by_the_archiver(own_server, folder):
    async with connect(own_server.url) as redis, BusClient(own_server.url) as client:
        bus = Bus(own_server.url, redis, BusSettings(), archive=str(folder))
        async with hosting(bus, jobs_of(match_service(GAMES), bus)):
            await finished_match(client)
            await sweep_all(bus)
            stream = await finished_match(client)
        await redis.config_set("maxmemory", 1)
        await sweep_all(bus)
        assert await redis.hlen(TOMBSTONES) == 2
        # Only Redis 7.0 refuses to queue a read when it is full, so do the same on any server.
        await redis.execute_command("ACL", "SETUSER", "default", "-multi")
        assert len(await client.read(stream)) == await stream_version(redis, stream) == 4
        assert [partition.streams_archived for partition in (await archive_status(redis)).partitions] == [2]


async def test_an_archiver_that_a_rival_has_overtaken_commits_nothing(
    bus, redis, client, worker, monkeypatch
):
    streams = [await finished_match(client)]
    store = turn.FileClaim.store

    async def slow_store(self, name, data):
        monkeypatch.undo()
        streams.append(await finished_match(client))
        await sweep_all(bus)
        await store(self, name, data)

    monkeypatch.setattr(turn.FileClaim, "store", slow_store)
    await sweep_all(bus)
    assert await redis.xlen("rb:{match.0}:segments") == 1
    assert len((await history(redis, streams))[1]) == 10


async def test_a_copy_of_what_a_rolled_back_store_has_lost_is_not_committed(
    bus, redis, client, serving, monkeypatch
):
    async with serving():
        await finished_match(client)
    store = turn.FileClaim.store

    async def store_then_roll_back(self, name, data):
        await store(self, name, data)
        await redis.delete("rb:{match.0}:archive")

    monkeypatch.setattr(turn.FileClaim, "store", store_then_roll_back)
    await sweep_all(bus)
    assert (await redis.xlen(LOG), await redis.exists("rb:{match.0}:segments")) == (5, 0)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "a changed bit": flip_a_bit,
    "a shortened file": lambda path: path.write_bytes(path.read_bytes()[:200]),
    "an empty file": lambda path: path.write_bytes(b""),
    "a missing file": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_file_is_named_and_never_misread(bus, redis, client, worker, folder, damage):
    stream = await finished_match(client)
    await sweep_all(bus)
    files = sorted(folder.rglob("*.seal"))
    sound = [path.read_bytes() for path in files]
    segment, pack = map(str, files)
    for path in files:
        DAMAGE[damage](path)

    with pytest.raises(DamagedStream, match=pack):
        await client.read(stream)
    for faults in (await differences(redis), (await verify(redis, await bus.storage()))[1]):
        assert sorted((segment in fault, pack in fault) for fault in faults) == [(False, True), (True, False)]
    # A command must not take it for a match that never was.
    assert (await client.send(stream, add(), actor=ANN, id="m1")).error.code == "internal_error"
    assert not await redis.exists(stream_key(stream))

    for path, data in zip(files, sound, strict=True):
        path.write_bytes(data)
    assert (await client.send(stream, add(), actor=ANN, id="m1")).retry


async def test_a_sound_file_in_the_place_of_another_is_named(bus, redis, client, worker, folder):
    streams = []
    for _ in range(2):
        streams.append(await finished_match(client))
        await sweep_all(bus)
    for one, other in (sorted((folder / name).rglob("*.seal")) for name in ("log", "streams")):
        data = one.read_bytes()
        one.write_bytes(other.read_bytes())
        other.write_bytes(data)
    found = await differences(redis)
    assert len(found) == 3
    assert all(".seal is damaged" in fault for fault in found)


async def test_the_store_follows_a_moved_archive_only_if_the_copy_is_whole(
    bus, redis, client, worker, folder
):
    stream = await finished_match(client)
    await sweep_all(bus)
    copy = shutil.copytree(folder, folder.with_name("copy"), ignore=shutil.ignore_patterns("streams"))
    away = (folder / "streams").rename(folder.with_name("away"))
    with pytest.raises(RunebusError, match="isn't whole"):
        await move_archive(redis, str(copy))
    away.rename(copy / "streams")
    await move_archive(redis, str(copy))
    shutil.rmtree(folder)
    assert len(await client.read(stream)) == 4


async def test_running_matches_play_on_while_their_log_is_trimmed_to_its_last_entry(
    bus, redis, client, worker
):
    load = Load(client, [await client.create_match("tally", [ANN, BOB]) for _ in range(5)])
    for _ in range(10):
        await load.progress(20)
        await sweep(bus, PARTITION, AT_ONCE)
    await load.stop()
    for stream, told in load.told.items():
        assert [record.events for record in await client.read(stream, after=1)] == [r.events for r in told]
    assert await redis.xlen("rb:{match.0}:segments") == 10
    assert await differences(redis) == []
