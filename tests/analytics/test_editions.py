"""A query reads whole tables, old or new, and a copy of the store leaves the live ones alone."""

import asyncio

import pytest

from runebus.analytics.stats import read_stats
from runebus.analytics.tables import lateness
from runebus.analytics.tables.editions import Tables, edition_of
from runebus.analytics.tables.engine import NotBuiltYet
from runebus.analytics.tables.query import ask
from runebus.analytics.writing import writer
from runebus.analytics.writing.catching_up import catch_up_tables, rebuild
from runebus.archive.storage import Storage, StorageError
from runebus.bus.streams.archived import table_files
from runebus_contracts import ledger
from tests.analytics.analyst import DEPLOYMENT, Analyst
from tests.archive.archives import copy_store
from tests.archive.conftest import older  # noqa: F401

LOGS = "SELECT log, count(*) FROM records GROUP BY ALL ORDER BY ALL"


@pytest.fixture
async def played(analyst, client, monkeypatch):
    monkeypatch.setattr(writer, "MAX_NEW_BYTES", 1)
    await analyst.play(9)
    await client.send("wallet.0.ann", ledger.OpenWallet())
    return analyst


async def offline(analyst):
    return [tuple(row) for row in (await ask(Tables(DEPLOYMENT, await analyst.bus.storage()), LOGS)).rows]


def after_each_change(monkeypatch, look):
    def watched(change):
        async def change_then_look(self, *arguments):
            await change(self, *arguments)
            await look()

        return change_then_look

    for name in ("write", "delete"):
        monkeypatch.setattr(Storage, name, watched(getattr(Storage, name)))


async def test_at_each_step_of_a_rebuild_a_query_gets_the_whole_old_answer_or_the_whole_new_one(
    played, monkeypatch
):
    old, seen = await played.ask(LOGS), []
    rows = writer.RowMaker.add

    async def add_twice(self, pending, entry):
        """So that the new tables differ from the old."""
        for _ in range(2):
            await rows(self, pending, entry)

    async def look():
        seen.append(await played.stored(LOGS))

    monkeypatch.setattr(writer.RowMaker, "add", add_twice)
    after_each_change(monkeypatch, look)
    await rebuild(played.bus, DEPLOYMENT, lambda: None)

    new = [("match.0", 4), ("wallet.0", 2)]
    assert old == [("match.0", 2), ("wallet.0", 1)]
    assert seen == [old] * seen.count(old) + [new] * seen.count(new)
    assert min(seen.count(old), seen.count(new)) >= 3
    assert await offline(played) == new
    assert len({edition_of(name) for name, _ in await table_files(await played.bus.storage())}) == 1


async def test_a_rebuild_that_fails_leaves_the_old_tables(played, monkeypatch):
    before = await played.ask(LOGS)

    async def fail():
        raise StorageError("no space left on device")

    with monkeypatch.context() as patch:
        after_each_change(patch, fail)
        with pytest.raises(StorageError):
            await rebuild(played.bus, DEPLOYMENT, lambda: None)
    assert await played.stored(LOGS) == await offline(played) == before


async def test_rival_rebuilds_leave_whole_tables_that_a_running_writer_goes_on_with(played):
    running = played.writer()
    await running.catch_up()
    await asyncio.gather(*(rebuild(played.bus, DEPLOYMENT, lambda: None) for _ in range(2)))
    await played.play(9)
    await running.catch_up()
    assert await played.stored(LOGS) == [("match.0", 4), ("wallet.0", 1)]


async def test_tables_that_are_being_built_for_the_first_time_say_so(played):
    with pytest.raises(NotBuiltYet, match=r"lack part of match\.0, wallet\.0"):
        await played.stored(LOGS)
    await played.writer().catch_up()
    for query in (played.stored(LOGS), offline(played)):
        with pytest.raises(NotBuiltYet, match=r"lack part of wallet\.0\."):
            await query
    assert await played.ask(LOGS) == [("match.0", 2), ("wallet.0", 1)]


async def test_the_figures_name_the_logs_that_they_are_behind_on(played, monkeypatch):
    monkeypatch.setattr(lateness, "PROMISED_MS", -1)
    await played.write()
    await played.play(9)
    assert (await read_stats(await lateness.tables_to_read(played.bus, DEPLOYMENT))).behind == ["match.0"]


@pytest.mark.parametrize("work", [catch_up_tables, rebuild])
async def test_an_older_copy_of_the_store_leaves_the_live_ones_tables_alone(played, older, work):  # noqa: F811
    then = await played.ask(LOGS)
    await copy_store(played.bus, older)
    await played.play(9)
    now, storage = await played.ask(LOGS), await played.bus.storage()
    files = await table_files(storage)

    await work(older, DEPLOYMENT, lambda: None)

    assert set(files) < set(await table_files(storage))
    assert await played.stored(LOGS) == await offline(played) == now
    assert await Analyst(older, None).stored(LOGS) == then != now
