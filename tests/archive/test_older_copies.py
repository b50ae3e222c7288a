"""A copy of the store that points at the live one's archive deletes nothing that the live one needs."""

import json
from dataclasses import replace

import pytest

from runebus.analytics.writing.writer import Writer
from runebus.archive.archiver import claims as turn
from runebus.archive.inventory import verify
from runebus.cli.commands.archive import prune_archive
from runebus.client import BusClient
from runebus.errors import RunebusError
from runebus.host.running import hosting
from runebus.matches.service import match_service
from tests.archive.archives import GAMES, PARTITION, copy_store, finished_match, sweep_all
from tests.support.jobs import deployment_with, jobs_of
from tests.support.processes import runebus
from tests.support.wire import ANN, add


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


async def forget_what_was_written(redis, folder):
    """Leaves the store and the archive as 0.1.0 has them."""
    await redis.delete("rb:{match.0}:written")
    await redis.hdel("rb:{match.0}:archive", "noted")
    (folder / "last-commit/match.0").unlink()


async def prune(bus):
    await prune_archive(bus, delete=True)


async def bring_back(bus, stream):
    """A late command takes the match out of its pack."""
    async with hosting(bus, jobs_of(match_service(GAMES), bus)), BusClient(bus.url) as client:
        await client.send(stream, add(), actor=ANN)


@pytest.mark.parametrize("by_0_1_0", [False, True])
@pytest.mark.parametrize("copy_archives_too", [False, True])
async def test_an_older_copy_refuses_to_prune(
    bus, older, client, worker, folder, by_0_1_0, copy_archives_too
):
    await finished_match(client)
    await bus.storage()
    await copy_store(bus, older)
    await sweep_all(bus)
    if by_0_1_0:
        await forget_what_was_written(bus.redis, folder)
    if copy_archives_too:
        await sweep_all(older)
    before = files_in(folder)
    with pytest.raises(RunebusError, match=r"nothing was deleted: .* older copy"):
        await prune(older)
    assert files_in(folder) == before
    assert await verify(bus.redis, await bus.storage()) == (2, [])


@pytest.mark.parametrize("copy_archives_too", [False, True])
async def test_so_does_one_made_between_a_files_write_and_its_commit(
    bus, older, client, worker, monkeypatch, copy_archives_too
):
    await finished_match(client)
    store = turn.FileClaim.store

    async def store_then_copy(self, name, data):
        await store(self, name, data)
        await copy_store(bus, older)

    with monkeypatch.context() as patch:
        patch.setattr(turn.FileClaim, "store", store_then_copy)
        await sweep_all(bus)
    if copy_archives_too:
        await sweep_all(older)
    with pytest.raises(RunebusError, match="no record of streams/"):
        await prune(older)


async def test_the_tables_give_it_away_before_the_live_archiver_has_written_anything(
    bus, older, client, worker
):
    stream = await finished_match(client)
    await sweep_all(bus)
    await copy_store(bus, older)
    await finished_match(client)
    await Writer(bus, deployment_with(GAMES), PARTITION).catch_up()
    await bring_back(older, stream)
    for _ in ("on the live one's tables", "on a branch of its own"):
        with pytest.raises(RunebusError, match="no record of analytics/"):
            await prune(older)
        await Writer(older, deployment_with(GAMES), PARTITION).catch_up()
    assert len(await client.read(stream)) == 4


async def test_the_command_says_why_and_deletes_once_told_that_no_other_copy_is_left(
    bus, older, client, worker
):
    await bus.storage()
    await copy_store(bus, older)
    await finished_match(client)
    await sweep_all(bus)
    command = ("archive", "prune", "--delete", "--redis", older.url)
    assert "run this on the live one" in runebus(*command, status=1).stderr
    assert await verify(bus.redis, await bus.storage()) == (2, [])
    assert len(json.loads(runebus(*command, "--only-copy", "--json").stdout)["files"]) == 2


async def test_an_upgraded_store_prunes_a_pack_of_0_1_0_once_it_is_done_with_it(bus, client, serving, folder):
    async with serving():
        stream = await finished_match(client)
    await sweep_all(bus)
    await forget_what_was_written(bus.redis, folder)
    (pack,) = folder.glob("streams/*/*")
    await sweep_all(replace(bus, archive=None))
    await bring_back(bus, stream)
    await prune(bus)
    assert not pack.exists()
    assert await bus.redis.hlen("rb:{match.0}:written") == 0
