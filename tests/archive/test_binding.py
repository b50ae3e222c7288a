"""A store is bound only to a place that works, and can be pointed at another."""

import asyncio
import shutil
from dataclasses import replace

import pytest

from runebus.analytics.writing.writer import Writer
from runebus.archive.moving import move_archive, use_archive_at
from runebus.archive.storage import Storage, StorageError
from runebus.archive.storage.location import location_of
from runebus.bus.streams.archived import table_files
from runebus.errors import RunebusError
from tests.archive.archives import GAMES, PARTITION, finished_match, history, sweep_all
from tests.support.jobs import deployment_with
from tests.support.processes import RUNEBUS, runebus, until_ready


@pytest.fixture
def unwritable(tmp_path):
    """Even to root."""
    (tmp_path / "file").touch()
    return str(tmp_path / "file/archive")


async def bind_as_0_1_0_did(redis, url):
    await redis.hset("rb:archive", mapping={"url": url, "id": "0123456789ab", "new": 1})


async def test_a_place_that_cannot_be_written_binds_nothing(bus, redis, folder, monkeypatch):
    async def refuse(self, name, data):
        raise StorageError("read-only file system")

    with monkeypatch.context() as patch:
        patch.setattr(Storage, "write", refuse)
        with pytest.raises(StorageError):
            await replace(bus, archive=str(folder.with_name("wrong"))).storage()
    assert await redis.keys() == []
    assert (await bus.storage()).url == str(folder)


async def test_a_service_refuses_to_start_on_such_a_place_and_starts_on_the_next(
    url, redis, folder, unwritable
):
    command = ("serve", "archive", "--redis", url, "--archive")
    assert f"can't write {unwritable}" in runebus(*command, unwritable, status=1).stderr
    await bind_as_0_1_0_did(redis, unwritable)
    for place in (folder.with_name("mistyped"), folder):
        with until_ready(*RUNEBUS, *command, place):
            assert (await location_of(redis)).url == str(place)


async def test_without_the_flag_a_place_that_0_1_0_never_wrote_to_is_kept_only_if_it_works(
    bus, redis, folder, unwritable, tmp_path
):
    plain = replace(bus, archive=None, data=tmp_path / "data")
    await bind_as_0_1_0_did(redis, str(folder))
    assert (await plain.storage()).url == str(folder)
    await bind_as_0_1_0_did(redis, unwritable)
    assert (await plain.storage()).url == str(tmp_path / "data/archive/0123456789ab")


async def test_processes_that_start_together_agree_on_one_archive(bus, folder):
    opened = await asyncio.gather(*(bus.storage() for _ in range(8)))
    assert {storage.url for storage in opened} == {str(folder)}


@pytest.mark.parametrize("is_gone", [False, True])
async def test_a_store_with_only_tables_there_is_pointed_elsewhere(
    bus, redis, client, worker, folder, unwritable, is_gone
):
    await finished_match(client)
    await Writer(bus, deployment_with(GAMES), PARTITION).catch_up()
    tables = await table_files(await bus.storage())
    if is_gone:
        shutil.rmtree(folder)
    with pytest.raises(StorageError):
        await use_archive_at(redis, unwritable)
    assert (await location_of(redis)).url == str(folder)

    await use_archive_at(redis, right := str(folder.with_name("right")))
    assert (await bus.storage()).url == right
    assert await table_files(await bus.storage()) == ([] if is_gone else tables)


async def test_history_is_carried_along_by_a_move_and_never_left_behind(bus, redis, client, worker, folder):
    streams = [await finished_match(client)]
    await sweep_all(bus)
    before, right = await history(redis, streams), str(folder.with_name("right"))
    with pytest.raises(RunebusError, match="runebus archive move"):
        await use_archive_at(redis, right)
    await move_archive(redis, right)
    shutil.rmtree(folder)
    assert await history(redis, streams) == before


async def test_a_store_is_never_pointed_at_another_stores_archive(bus, older, folder):
    await bus.storage()
    await replace(older, archive=str(theirs := folder.with_name("theirs"))).storage()
    with pytest.raises(StorageError, match="another store"):
        await use_archive_at(bus.redis, str(theirs))
