"""A log is trimmed only behind its readers, and any reader can get all of it."""

from dataclasses import replace

import pytest

from runebus.archive.archiver import logs
from runebus.archive.archiver.logs import forget_reader
from runebus.archive.status import archive_status
from runebus.bus.cursor import CommitConflict
from runebus.bus.observers.observer import RecordFilter, RecordHandler, observe
from runebus.bus.streams.log import LogCursor, read_log
from runebus.errors import RunebusError
from runebus.host.running import hosting
from tests.archive.archives import AT_ONCE, PARTITION, finished_match, sweep_all, whole_log
from tests.support.waiting import eventually
from tests.support.wire import LOG, stream_key

READER = "rb:{match.0}:reader:counter"


@pytest.fixture(autouse=True)
def small_segments(monkeypatch):
    monkeypatch.setattr(logs, "SEGMENT_ENTRIES", 3)


async def observe_to_the_end(bus):
    seen = []

    async def on_records(records):
        seen.extend((record.stream, record.version) for record in records)

    async with hosting(bus, [observe(bus, "counter", "match", RecordHandler(RecordFilter(), on_records))]):
        last = (await bus.redis.xrevrange(LOG, count=1))[0][0]

        async def is_at_the_end():
            return await bus.redis.hget(READER, "cursor") == last

        await eventually(is_at_the_end)
    return seen


def versions(*streams):
    return [(stream, version) for stream in streams for version in (1, 2, 3, 4)]


async def test_the_log_reads_from_every_position_through_the_archive_into_redis(bus, redis, client, worker):
    await finished_match(client, moves=6)
    entries = await redis.xrange(LOG)
    await sweep_all(bus)
    await finished_match(client)
    entries += (await redis.xrange(LOG))[1:]
    assert (len(entries), await redis.xlen("rb:{match.0}:segments")) == (13, 3)
    for number, (entry, _) in enumerate(entries, 1):
        assert [each async for each in read_log(redis, PARTITION, entry.decode())] == entries[number:]


async def test_an_observer_that_starts_late_or_is_rebuilt_sees_all_history_once(bus, redis, client, worker):
    old = await finished_match(client)
    await sweep_all(bus)
    new = await finished_match(client)
    assert await observe_to_the_end(bus) == versions(old, new)
    await sweep_all(bus)
    await redis.delete(READER)
    assert await observe_to_the_end(bus) == versions(old, new)


async def test_a_stopped_observer_keeps_the_log_and_its_matches_until_it_is_forgotten(
    bus, redis, client, worker
):
    await finished_match(client)
    await observe_to_the_end(bus)
    unread = await finished_match(client)
    await sweep_all(bus)
    assert (await redis.xlen(LOG), await redis.xlen(stream_key(unread))) == (6, 4)

    with pytest.raises(RunebusError, match=r"there are: counter\.match"):
        await forget_reader(redis, "counter")
    await forget_reader(redis, "counter.match")
    await sweep_all(bus)
    assert (await redis.xlen(LOG), await redis.xlen(stream_key(unread))) == (1, 0)
    assert await observe_to_the_end(bus) == versions(unread)


async def test_a_new_reader_that_a_trim_overtakes_cannot_skip_what_went(bus, redis, client, worker):
    await finished_match(client)
    cursor = LogCursor(bus, "counter", PARTITION, None)
    assert await cursor.resume() == "0-0"
    await sweep_all(bus)
    ((entry, _),) = await redis.xrange(LOG)
    with pytest.raises(CommitConflict, match="begins in the archive"):
        await cursor.advance(entry, entry)


async def test_an_outside_group_is_waited_for_then_reported_with_what_it_missed(bus, redis, client, worker):
    await finished_match(client)
    ids = [entry for entry, _ in await redis.xrange(LOG)]
    await redis.xgroup_create(LOG, "theirs", "0")
    await redis.xreadgroup("theirs", "one", {LOG: ">"}, count=3)
    await redis.xack(LOG, "theirs", ids[0], ids[2])

    await sweep_all(bus)
    assert [entry for entry, _ in await redis.xrange(LOG)] == ids[1:]
    assert (await archive_status(redis)).warnings == []

    await sweep_all(bus, replace(AT_ONCE, group_lag_seconds=0))
    assert await redis.xlen(LOG) == 1
    (warning,) = (await archive_status(redis)).warnings
    assert f"archive log match.0 --first {ids[1].decode()} --last {ids[-1].decode()}" in warning
    assert [entry for entry, _ in await whole_log(redis)] == ids
