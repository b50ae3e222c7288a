"""An archived match reads, and answers commands, as a live one does."""

import asyncio

import pytest

from runebus.archive.archiver.service import sweep
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.bus.content.store import ContentStore
from runebus.bus.cursor import CommitConflict
from runebus.bus.streams import reading as streams
from runebus.bus.worker.reading import AggregateReader
from runebus.bus.worker.worker import Worker
from runebus.matches.listing import newest_matches
from runebus_domain.kernel.match_decider import MatchDecider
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
from tests.support.wire import ANN, BOB, COMMANDS, CREATE, LOG, add, envelope, stream_key


async def keys_of(redis, stream):
    return await redis.keys(f"*{stream}")


async def test_finished_matches_leave_only_tombstones_and_running_ones_stay(bus, redis, client, serving):
    async with serving(snapshot_every=2):
        done, running = await finished_matches(client, 3), await client.create_match("tally", [ANN, BOB])
    before = await history(redis, [*done, running]), [match async for match in newest_matches(redis)]
    await sweep_all(bus)

    assert [await keys_of(redis, stream) for stream in done] == [[], [], []]
    assert await redis.xlen(stream_key(running)) == 1
    assert (await redis.hlen(TOMBSTONES), await redis.xlen(LOG), await redis.xlen(COMMANDS)) == (3, 1, 1)
    assert (
        await history(redis, [*done, running]),
        [match async for match in newest_matches(redis)],
    ) == before
    assert [match.stream async for match in newest_matches(redis, archived=False)] == [running]
    assert await differences(redis) == []


async def test_nothing_leaves_within_the_retention_time(bus, redis, client, worker):
    stream = await finished_match(client)
    await sweep_all(bus, ArchiveSettings())
    assert [await redis.xlen(key) for key in (stream_key(stream), LOG, COMMANDS)] == [4, 5, 5]


async def test_clients_read_follow_load_and_fork_it_without_bringing_it_back(bus, redis, client, worker):
    stream = await finished_match(client)
    records = await client.read(stream)
    await sweep_all(bus)

    assert await client.read(stream) == records
    assert await client.read(stream, after=1, until=3) == records[1:3]
    assert await client.read(stream, after=4) == []
    following = client.follow(stream, after=2)
    assert [await anext(following), await anext(following)] == records[2:]
    assert (await AggregateReader(redis).load(MatchDecider(GAMES), stream)).state.finished is not None
    fork = await client.fork_match(stream, 3)
    assert (await client.send(fork, add(), actor=ANN)).events[0]["total"] == 3
    assert await keys_of(redis, stream) == []


async def test_its_id_stays_taken_and_a_late_retry_gets_its_first_outcome(bus, redis, client, worker):
    stream = await finished_match(client)
    first = (await client.read(stream))[2]
    for command, id, code, is_retry in [
        (add(), "m1", None, True),
        (add(0), "refused", "bad_amount", True),
        (add(5), "m1", "id_reused", False),
        (CREATE, "again", "match_exists", False),
        (add(), "late", "match_finished", False),
        (add(), "late", "match_finished", True),
    ]:
        await sweep_all(bus)
        assert await keys_of(redis, stream) == []
        record = await client.send(stream, command, actor=ANN, id=id)
        assert (record.error and record.error.code, record.retry) == (code, is_retry)
        assert code or (record.version, record.events) == (first.version, first.events)
    assert await differences(redis) == []


async def test_a_batch_decided_before_its_match_was_archived_is_not_committed(bus, redis, client, serving):
    async with serving():
        stream = await finished_match(client)
    worker = Worker(bus, MatchDecider(GAMES), ContentStore(redis), PARTITION)
    position, load = await worker.cursor.resume(), worker.aggregates.load

    async def load_then_archive(streams):
        loaded = await load(streams)
        await sweep_all(bus)
        return loaded

    worker.aggregates.load = load_then_archive
    await redis.xadd(COMMANDS, {"json": envelope("m1", add(), stream=stream)})
    with pytest.raises(CommitConflict, match="archived"):
        await worker.handle(await redis.xrange(COMMANDS, f"({position}"))


async def test_a_read_that_the_archiver_overtakes_has_no_gap(bus, redis, client, worker, monkeypatch):
    stream = await finished_match(client, moves=7)
    monkeypatch.setattr(streams, "PAGE", 3)
    entries = streams.read_entries(redis, stream)
    first = await anext(entries)
    await sweep_all(bus)
    assert [first[0], *[entry async for entry, _ in entries]] == [b"%d-0" % n for n in range(1, 9)]


async def test_a_damaged_stream_stays_in_redis_and_holds_up_no_other(bus, redis, client, worker):
    damaged, sound = await finished_match(client), await finished_match(client)
    await redis.xdel(stream_key(damaged), "2-0")
    await sweep_all(bus)
    assert (await redis.xlen(stream_key(damaged)), await keys_of(redis, sound)) == (3, [])


@pytest.mark.long
async def test_retries_that_race_the_archiver_all_get_their_first_outcomes(bus, redis, client, worker):
    matches = await finished_matches(client, 4)
    swept = 0

    async def retry(stream):
        while swept < 60:
            record = await client.send(stream, add(), actor=ANN, id="m2")
            assert (record.retry, record.error, record.version, len(record.events)) == (True, None, 4, 2)
            await asyncio.sleep(0.01)

    retrying = asyncio.gather(*map(retry, matches))
    while swept < 60:
        # Not `sweep_all`: on a busy machine, the retries would give it more to copy for ever.
        await sweep(bus, PARTITION, AT_ONCE)
        await asyncio.sleep(0.005)
        swept += 1
    await retrying
    assert await differences(redis) == []


@pytest.mark.parametrize("reads_before", [1, 2])
async def test_a_listing_has_a_match_that_returns_from_the_archive_as_it_is_read(
    bus, redis, client, worker, monkeypatch, reads_before
):
    stream = await finished_match(client)
    wanted = [match async for match in newest_matches(redis)]
    await sweep_all(bus)
    make_pipeline = redis.pipeline

    def interrupted(transaction):
        pipeline = make_pipeline(transaction)

        async def execute(raise_on_error):
            answers = []
            for arguments, options in pipeline.command_stack:
                if len(answers) == reads_before:
                    assert not (await client.send(stream, add(), actor=ANN)).ok
                answers.append(await redis.execute_command(*arguments, **options))
            return answers

        pipeline.execute = execute
        return pipeline

    monkeypatch.setattr(redis, "pipeline", interrupted)
    assert [match async for match in newest_matches(redis)] == wanted
    assert await redis.hlen(TOMBSTONES) == 0
