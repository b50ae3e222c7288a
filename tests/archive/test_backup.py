import asyncio
from contextlib import asynccontextmanager

import pytest

from runebus.archive.archiver.service import archive_jobs
from runebus.archive.backup import copier, restore
from runebus.archive.backup.parts import WHAT, BackupPart
from runebus.archive.backup.restore import check_backup, restore_backup
from runebus.archive.backup.take import take_backup
from runebus.archive.storage.sealed import UnreadableFile, read_seal
from runebus.bus.job import Bus
from runebus.bus.partitions import ensure_partitions
from runebus.bus.settings import BusSettings
from runebus.client import BusClient
from runebus.errors import RunebusError
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.store.connection import connect
from tests.archive.archives import AT_ONCE, GAMES, TOMBSTONES, differences, finished_match, history, sweep_all
from tests.support.jobs import jobs_of
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, LOG, add


@pytest.fixture
def file(tmp_path):
    return tmp_path / "store.backup"


@pytest.fixture
async def new(own_server, tmp_path):
    """An empty server, with an archive of its own."""
    async with connect(own_server.url) as redis:
        yield Bus(own_server.url, redis, BusSettings(), archive=str(tmp_path / "new-archive"))


@asynccontextmanager
async def looping(*jobs):
    is_running = True

    async def loop(job):
        while is_running:
            await job()

    loops = asyncio.gather(*map(loop, jobs))
    try:
        yield
    finally:
        is_running = False
        await loops


async def test_a_backup_under_load_is_one_cut_that_passes_the_audit_and_plays_on(
    bus, redis, client, serving, new, file
):
    await ensure_partitions(redis, 3)
    ring, sent = [f"match.{number}.ring" for number in range(3)], 0

    async def pass_it_on():
        """Each step waits for the last, across partitions and an account. So a cut holds a prefix of them."""
        nonlocal sent
        await client.send(ring[sent % 3], add(), actor=ANN, id=f"r{sent}")
        sent += 1
        await redis.hset("rb:{accounts}:ann", "sent", sent)

    async with serving(snapshot_every=5), hosting(bus, archive_jobs(bus, AT_ONCE)):
        for stream in ring:
            await client.send(stream, {"type": "create_match", "game": "tally", "seats": [ANN, BOB]})
        async with looping(pass_it_on, *[lambda: finished_match(client)] * 8):
            await eventually(lambda: redis.hlen(TOMBSTONES))
            await eventually(lambda: sent > 5)
            sent_before = sent
            summary = await take_backup(bus, file)
            assert sent > sent_before, "the load went on during the backup"

    assert await restore_backup(new, file) == summary
    assert await differences(new.redis) == []
    assert await new.redis.hlen(TOMBSTONES)
    async with BusClient(new.url) as again:
        moves = [len(await again.read(stream)) - 1 for stream in ring]
        cut = sum(moves)
        assert cut >= sent_before
        assert moves == [len(range(number, cut, 3)) for number in range(3)]
        assert int(await new.redis.hget("rb:{accounts}:ann", "sent")) in (cut - 1, cut)

        async with hosting(new, jobs_of(match_service(GAMES), new)):
            assert (await again.send(ring[0], add(), actor=ANN, id="r0")).retry
            for number in range(cut, cut + 6):
                record = await again.send(ring[number % 3], add(), actor=ANN, id=f"r{number}")
                assert record.events[0]["total"] == number // 3 + 1
    assert await differences(new.redis) == []


async def contents(redis):
    readers = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": redis.smembers,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        b"stream": redis.xrange,
    }
    return {
        key: await readers[await redis.type(key)](key)
        for key in await redis.keys("rb:*")
        if key != b"rb:archive"
    }


async def test_keys_of_every_type_come_back_as_they_were_after_changes_in_mid_copy(
    bus, redis, new, file, monkeypatch
):
    monkeypatch.setattr(copier, "PAGE", 7)
    monkeypatch.setattr(copier, "SCORES_PAGE", 7)
    many = {b"\xff%d" % number: number // 3 for number in range(600)}
    fill = (
        redis.pipeline()
        .set("rb:text", b"\0\xfe")
        .set("rb:brief", 1, ex=500)
        .set("other", 1)
        .set("rb:gone", 1)
    )
    fill.hset("rb:hash", mapping=many).sadd("rb:set", *many).rpush("rb:list", *many).zadd("rb:zset", many)
    fill.zadd("rb:{match.0}:streams", many)
    for number in range(1, 21):
        fill.xadd(LOG, {"json": number}, id=f"{number}-0").xadd(
            "rb:{match.0}:dead", {"a": 1}, id=f"{number}-0"
        )
    await fill.xgroup_create(LOG, "theirs", "9-0").xreadgroup("theirs", "one", {LOG: ">"}, count=2).execute()
    copy = copier.Copier.copy

    async def copy_then_change(self, keys):
        await copy(self, keys)
        monkeypatch.setattr(copier.Copier, "copy", copy)
        change = redis.pipeline().delete("rb:gone").hdel("rb:hash", b"\xff1").xdel("rb:{match.0}:dead", "5-0")
        change.xadd(LOG, {"json": 21}, id="21-0").xtrim(LOG, minid="4-0", approximate=False)
        await change.zadd("rb:{match.0}:streams", {"a": 199, "b": 200}).set("rb:late", 1).execute()

    monkeypatch.setattr(copier.Copier, "copy", copy_then_change)
    summary = await take_backup(bus, file)
    await restore_backup(new, file)
    restored = await contents(new.redis)
    assert restored == await contents(redis)
    assert summary.keys == len(restored) == 10
    assert not await new.redis.exists("other")
    assert 400 < await new.redis.ttl("rb:brief") <= 500
    assert (await new.redis.xinfo_groups(LOG))[0]["last-delivered-id"] == b"9-18446744073709551615"


@pytest.fixture
async def backed_up(bus, redis, client, serving, file):
    async with serving():
        archived = await finished_match(client)
        await sweep_all(bus)
        streams = [archived, await finished_match(client)]
    await (await bus.storage()).write("analytics/v1/match.0/part.parquet", b"rows")
    await take_backup(bus, file)
    return streams


async def test_a_restore_that_was_cut_short_can_be_run_again(redis, backed_up, new, file, monkeypatch):
    write = restore._write

    async def write_then_fail(redis, copies):
        await write(redis, copies)
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(restore, "_write", write_then_fail)
        with pytest.raises(ConnectionError):
            await restore_backup(new, file)
    await restore_backup(new, file)
    assert await history(new.redis, backed_up) == await history(redis, backed_up)
    assert await (await new.storage()).read("analytics/v1/match.0/part.parquet") == b"rows"


async def test_a_restore_refuses_a_store_or_an_archive_that_is_in_use(bus, redis, backed_up, file):
    with pytest.raises(RunebusError, match="the store isn't empty"):
        await restore_backup(bus, file)
    await redis.flushall()
    with pytest.raises(RunebusError, match="holds an archive already"):
        await restore_backup(bus, file)
    assert await redis.keys() == []


async def test_a_damaged_backup_is_refused_before_anything_is_written(url, redis, backed_up, file):
    data, ends = file.read_bytes(), []
    with file.open("rb") as opened:
        while opened.tell() < len(data):
            read_seal(opened, "", WHAT, BackupPart)
            ends.append(opened.tell())
    await redis.flushall()
    for damaged, cause in [
        (data[:-1] + bytes([data[-1] ^ 1]), "checksum is wrong"),
        (data[: ends[-2]], "cut short"),
        (data[: ends[0]] + data[ends[1] :], "part 1 is missing"),
        (data + b"\n", "goes on after its end"),
        (b"REDIS0011", "not a Runebus backup"),
    ]:
        file.write_bytes(damaged)
        with pytest.raises(UnreadableFile, match=cause):
            await restore_backup(Bus(url, redis, BusSettings()), file)
        assert await redis.keys() == []


async def test_a_backup_names_a_damaged_archive_file_and_leaves_no_file(bus, backed_up, file, folder):
    with pytest.raises(RunebusError, match="exists already"):
        await take_backup(bus, file)
    assert (await check_backup(file))[1].files == 3
    file.unlink()
    (pack,) = (folder / "streams").rglob("*.seal")
    pack.write_bytes(b"")
    with pytest.raises(UnreadableFile, match=pack.name):
        await take_backup(bus, file)
    assert [path.name for path in file.parent.iterdir()] == ["archive"]


async def test_without_the_pause_a_busy_store_gives_an_error_and_never_a_torn_backup(new, file, monkeypatch):
    await new.redis.execute_command("ACL", "SETUSER", "default", "-client|pause")
    copy = copier.Copier.copy

    async def copy_then_change(self, keys):
        await copy(self, keys)
        await new.redis.incr("rb:busy")

    monkeypatch.setattr(copier.Copier, "copy", copy_then_change)
    with pytest.raises(RunebusError, match="refuses CLIENT PAUSE"):
        await take_backup(new, file)
    assert not file.exists()


@pytest.mark.parametrize("place", [".", "backups", "analytics", "analytics/v1/match.0"])
async def test_a_backup_inside_the_archives_folder_takes_in_no_earlier_one(bus, backed_up, folder, place):
    summaries = [await take_backup(bus, folder / place / f"{day}.backup") for day in ("monday", "tuesday")]
    assert [summary.files for summary in summaries] == [3, 3]
