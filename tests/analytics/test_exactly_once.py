import asyncio
import random
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from fsspec.implementations.local import LocalFileSystem

from runebus.analytics.service import analytics_jobs
from runebus.analytics.tables import engine
from runebus.analytics.tables.engine import QueryError
from runebus.analytics.tables.file_names import cover
from runebus.analytics.tables.query import ask
from runebus.analytics.writing import compaction, writer
from runebus.analytics.writing.catching_up import catch_up_tables
from runebus.archive.storage import Storage, StorageError
from runebus.bus.partitions import ensure_partitions
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.host.running import hosting
from runebus.operations.audit import audit
from runebus.tasks import cancel_all
from runebus_contracts import gacha, ledger
from runebus_contracts.players import stream_of
from tests.analytics.analyst import DEPLOYMENT, RESIGN, UNDO
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, LOG, publish, rewrite

READER = "rb:{match.0}:reader:analytics"
ENTRIES = "SELECT entry FROM records WHERE log = 'match.0' ORDER BY time, split_part(entry, '-', 2)::INT"


async def logged(redis):
    return [(entry.decode(),) for entry, _ in await redis.xrange(LOG)]


async def passed_everything(redis):
    async def is_so():
        for key in [key async for key in redis.scan_iter("rb:*:log")]:
            cursor = await redis.hget(key.removesuffix(b"log") + b"reader:analytics", "cursor")
            if cursor != (await redis.xrevrange(key, count=1))[0][0]:
                return False
        return True

    await eventually(is_so)


async def files_of_one_match_each(analyst, count):
    for _ in range(count):
        await analyst.play(9)
        await analyst.writer().catch_up()


async def keep_busy(client):
    """Matches, pulls and runes in escrow, over both partitions."""
    for number in range(10**6):
        player = f"player.{number % 2}.p{number}"
        match = await client.create_match(
            "elementar", [player, BOB], setup={"factions": ["air", "water"]}, seed=7
        )
        for command in ({"type": "move", "unit": "A1", "to": [2, 0]}, UNDO, UNDO, RESIGN):
            await client.send(match, command, actor=player)
        await client.send(stream_of(player, "album"), gacha.OpenAlbum(), actor=player)
        await client.send(stream_of(player, "album"), gacha.Pull("standard", "s"), actor=player)
        await client.send(
            stream_of(player, "wallet"), ledger.Debit(7, ledger.escrow_of(match), "stake", match)
        )
        await asyncio.sleep(0.1)


@pytest.mark.long
async def test_after_kills_and_restarts_the_tables_equal_a_rebuild_and_the_supply_is_the_ledgers(
    analyst, bus, client, redis
):
    await ensure_partitions(redis, 2)
    dice = random.Random(8)
    serve = (
        *RUNEBUS,
        "serve",
        "analytics",
        "--redis",
        bus.url,
        "--lease-seconds",
        "0.5",
        "--log-level",
        "error",
    )
    load = asyncio.create_task(keep_busy(client))
    for _ in range(4):
        with ExitStack() as stack:
            before = len(await analyst.parts())
            await asyncio.to_thread(stack.enter_context, until_ready(*serve))

            async def has_written(before=before):
                return len(await analyst.parts()) > before

            # It is killed among its other logs' writes, and often between a file and its cursor.
            await eventually(has_written)
            await asyncio.sleep(dice.random() / 20)
    await cancel_all([load])

    async def is_settled():
        if await analyst.stored("SELECT count(DISTINCT order_id) FROM pulls") != await analyst.stored(
            "SELECT count(*) FROM events WHERE type = 'pull_requested'"
        ):
            return False
        await passed_everything(redis)
        return True

    async with hosting(bus, analytics_jobs(bus, DEPLOYMENT)):
        await passed_everything(redis)
        await eventually(is_settled)
    live = await analyst.everything()

    assert await analyst.stored(ENTRIES) == await logged(redis)
    assert {"matches", "undone_moves", "traits", "pulls", "pull_odds", "supply"} <= {
        table for table, _ in live
    }
    assert live == await analyst.rebuilt()
    service = LEDGER_SERVICE
    books = (await audit(redis, service.deciders, checks=[check() for check in service.checks])).figures
    assert books["runes_in_escrow"] > 0
    assert await analyst.stored(
        "SELECT supply, in_wallets, in_escrow FROM supply ORDER BY day DESC LIMIT 1"
    ) == [
        (books["runes_minted"] - books["runes_in_shop"], books["runes_in_wallets"], books["runes_in_escrow"])
    ]


async def test_rivals_and_compaction_never_show_a_reader_an_entry_twice_or_a_gap(analyst, redis, monkeypatch):
    monkeypatch.setattr(compaction, "GRACE_MS", 1_000)
    monkeypatch.setattr(compaction, "FEWEST_TO_MERGE", 3)
    match, seen = await analyst.play(goal=10**6), []
    await analyst.write()

    async def work(pause):
        rival = analyst.writer()
        while not playing.done():
            await rival.catch_up()
            await rival.compact()
            await asyncio.sleep(pause)

    async def play():
        while len(seen) < 8 or len({len(each) for each in seen}) < 5:
            await analyst.play(1, stream=match)
            await asyncio.sleep(0.005)

    async def read():
        while not playing.done():
            began = time.monotonic()
            try:
                seen.append(await analyst.stored(ENTRIES))
            except QueryError as error:
                # On a busy machine a query can outlast the grace, which is minutes when it isn't cut.
                is_late = 1000 * (time.monotonic() - began) > compaction.GRACE_MS
                if not (is_late and "No such file" in str(error)):
                    raise

    playing = asyncio.create_task(play())
    await asyncio.gather(playing, work(0), work(0.03), read())
    log = await logged(redis)
    assert all(each == log[: len(each)] for each in seen)
    assert await analyst.ask(ENTRIES) == log


async def test_a_file_that_will_not_open_is_named_in_one_line(analyst, monkeypatch):
    await analyst.play()
    await analyst.write()
    [part], tables = await analyst.parts(), await analyst.tables()

    def refuse(self, path, *arguments, **options):
        raise PermissionError(13, "Permission denied", path)

    monkeypatch.setattr(LocalFileSystem, "_open", refuse)
    with pytest.raises(
        QueryError, match=r"\Aa file of the tables can't be read: PermissionError.*\Z"
    ) as caught:
        await ask(tables, ENTRIES)
    assert part.name in str(caught.value)


async def test_a_file_that_overlaps_another_is_read_from_where_that_one_ends(analyst, redis, monkeypatch):
    """As rivals leave them: entries 1 to 3 in one file, and 2 to 5 in another."""
    storage = await analyst.bus.storage()
    match = await analyst.play()
    await analyst.writer().catch_up()
    [first] = await analyst.parts()
    await analyst.play(1, 1, stream=match)
    data = await storage.read(first.name)
    await analyst.clear()
    await analyst.writer().catch_up()
    [longer] = await analyst.parts()
    longer_data = await storage.read(longer.name)
    await storage.delete(longer.name)
    await storage.write(first.name, data)
    await analyst.play(1, 9, stream=match)
    await analyst.writer().catch_up()
    await storage.write(longer.name, longer_data)

    assert [piece.after == piece.part.after for piece in cover(await analyst.parts())] == [True, False]
    assert await analyst.stored(ENTRIES) == await logged(redis)
    before = await analyst.everything()
    monkeypatch.setattr(writer, "worth_merging", lambda pieces: pieces if len(pieces) > 1 else [])
    await analyst.writer().compact()
    assert len(cover(await analyst.parts())) == 1
    assert await analyst.everything() == before


async def test_a_query_whose_files_are_compacted_away_starts_again(analyst, redis, monkeypatch):
    monkeypatch.setattr(compaction, "GRACE_MS", 0)
    await files_of_one_match_each(analyst, compaction.FEWEST_TO_MERGE)
    list_covers = engine._covers

    async def list_then_compact(tables):
        covers = await list_covers(tables)
        await analyst.writer().compact()
        await analyst.writer().compact()
        return covers

    monkeypatch.setattr(engine, "_covers", list_then_compact)
    assert await analyst.stored(ENTRIES) == await logged(redis)
    assert len(await analyst.parts()) == 1


async def test_the_cursor_stays_put_while_files_cannot_be_written(analyst, bus, redis, monkeypatch):
    await bus.storage()
    await analyst.play(1, 9)
    write, refused = Storage.write, []

    async def full_disk(self, name, data):
        refused.append(name)
        raise StorageError("no space left on device")

    monkeypatch.setattr(Storage, "write", full_disk)
    async with hosting(bus, analytics_jobs(bus, DEPLOYMENT)):
        await eventually(lambda: len(refused) >= 2)
        assert await redis.hget(READER, "cursor") is None
        monkeypatch.setattr(Storage, "write", write)
        await passed_everything(redis)
    assert await analyst.stored(ENTRIES) == await logged(redis)


async def test_a_lost_file_is_named_as_a_gap_and_then_written_again(analyst):
    await files_of_one_match_each(analyst, 3)
    before = await analyst.everything()
    await (await analyst.bus.storage()).delete(cover(await analyst.parts())[1].part.name)
    with pytest.raises(QueryError, match=r"the tables lack match\.0's log after entry"):
        await analyst.stored(ENTRIES)
    await analyst.write()
    assert await analyst.everything() == before


async def test_a_damaged_file_is_named(analyst):
    await files_of_one_match_each(analyst, 2)
    path = Path((await analyst.bus.storage()).path(cover(await analyst.parts())[1].part.name))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(QueryError, match=rf"{path.name}.*runebus tables rebuild"):
        await analyst.stored(ENTRIES)


@pytest.mark.parametrize("redecided", [False, True])
async def test_rows_of_records_that_a_failover_lost_leave_the_tables(analyst, redis, redecided):
    await files_of_one_match_each(analyst, 1)
    await publish(redis, b"junk")
    await analyst.write()
    again = (lambda raw: raw.replace(b"bad_json", b"too_deep")) if redecided else (lambda raw: None)
    await rewrite(redis, LOG, lambda raw: again(raw) if b"bad_json" in raw else raw)

    assert (
        await analyst.ask("SELECT error FROM records WHERE error IS NOT NULL") == [("too_deep",)] * redecided
    )
    assert await analyst.stored(ENTRIES) == await logged(redis)


async def test_a_long_history_is_cut_into_files_that_give_the_same_tables(analyst, monkeypatch):
    await analyst.play(1, UNDO, 2, 9, seats=(ANN, BOB))
    whole = await analyst.rebuilt()
    monkeypatch.setattr(writer, "MAX_NEW_BYTES", 1)
    assert await analyst.rebuilt() == whole
    assert len(await analyst.parts()) == 5


async def test_a_record_of_a_newer_format_is_named_and_holds_up_only_its_own_log(analyst, bus, client, redis):
    await analyst.play(9)
    await client.send("wallet.0.ann", ledger.OpenWallet())
    await rewrite(redis, LOG, lambda raw: raw.replace(b'"format":1', b'"format":99'))

    [fault] = await catch_up_tables(bus, DEPLOYMENT, lambda: None)
    assert "format 99" in fault
    assert await analyst.stored("SELECT DISTINCT log FROM records") == [("wallet.0",)]
    assert await redis.keys("*reader:analytics") == []
