import asyncio
import itertools
from contextlib import suppress

import pytest

from runebus.bus.job import Bus
from runebus.bus.observers import shared_log
from runebus.bus.observers.observer import RecordFilter, RecordHandler, observe
from runebus.bus.settings import BusSettings
from runebus.extension import Watch, Watcher
from runebus.extension.service import Reactor, Service
from runebus.host.running import hosting
from runebus_domain.kernel.reaction import SendCommand, events_in
from tests.support import tally
from tests.support.jobs import job_of, jobs_of
from tests.support.waiting import eventually
from tests.support.wire import ANN, CREATE, LOG, MATCH, add, envelope, publish, stored

MIRROR = "match.0.mirror"


@pytest.fixture
def bus(url, redis, worker):
    return Bus(url, redis, BusSettings(batch_size=1))


def collecting(bus, seen, name="test", before=None, **options):
    async def on_records(records):
        if before:
            await before()
        seen.extend(record.id for record in records)

    return observe(bus, name, "match", RecordHandler(RecordFilter(**options), on_records))


async def caught_up(redis, name="test"):
    async def is_so():
        return (
            await redis.hget(f"rb:{{match.0}}:reader:{name}", "cursor")
            == (await redis.xrevrange(LOG, count=1))[0][0]
        )

    await eventually(is_so)


async def test_an_observer_gets_all_history_in_order_though_batches_fail_and_then_resumes(bus, redis):
    await publish(redis, envelope("c", CREATE), *(envelope(f"a{n}", add()) for n in range(9)))
    seen, calls = [], itertools.count()

    async def fail_twice():
        assert next(calls) not in (1, 3)

    async with hosting(bus, [collecting(bus, seen, before=fail_twice, events=[tally.Added])]):
        await caught_up(redis)
    await publish(redis, envelope("late", add()))
    async with hosting(bus, [collecting(bus, seen, events=[tally.Added])]):
        await caught_up(redis)

    assert seen == [*(f"a{n}" for n in range(9)), "late"]


async def test_an_observer_passes_over_the_streams_that_it_ignores_and_wakes_from_a_doze(bus, redis):
    seen = []
    async with hosting(bus, [collecting(bus, seen, ignores=lambda stream: stream == MATCH.encode())]):
        for number, command in enumerate([CREATE, *[add()] * (shared_log.IDLE_PAGES + 2)]):
            await publish(redis, envelope(f"dull{number}", command))
            await caught_up(redis)
        await publish(redis, envelope("wanted", CREATE, stream=MIRROR))
        await caught_up(redis)
    assert seen == ["wanted"]


async def test_observers_share_one_reading_and_a_stuck_one_holds_up_no_other_and_misses_nothing(
    bus, redis, monkeypatch
):
    monkeypatch.setattr(shared_log, "MAX_GATHERED", 3)
    readings, new_pages = [], shared_log.new_pages
    monkeypatch.setattr(shared_log, "new_pages", lambda *args: readings.append(1) or new_pages(*args))
    quick, stuck, idle, freed = [], [], [], asyncio.Event()
    jobs = [
        collecting(bus, quick, "quick"),
        collecting(bus, stuck, "stuck", before=freed.wait),
        collecting(bus, idle, "idle", events=[]),
    ]
    ids = ["c", *(f"a{n}" for n in range(9))]
    async with hosting(bus, jobs):
        for id in ids:
            await publish(redis, envelope(id, CREATE if id == "c" else add()))
            await caught_up(redis, "quick")
        await caught_up(redis, "idle")
        assert (quick, stuck) == (ids, [])
        freed.set()
        await caught_up(redis, "stuck")
    assert (stuck, idle, readings) == (ids, [], [1])


@pytest.mark.parametrize("last_words", [[(b"1-0", {})], ConnectionError()])
async def test_a_reading_that_swallows_its_cancellation_leaves_the_next_one_alone(
    redis, monkeypatch, last_words
):
    reading, replaced = asyncio.Event(), asyncio.Event()

    async def pages(*where):
        if reading.is_set():
            await asyncio.Future()
        reading.set()
        while not replaced.is_set():
            with suppress(asyncio.CancelledError):
                await replaced.wait()
        if isinstance(last_words, Exception):
            raise last_words
        yield last_words

    monkeypatch.setattr(shared_log, "new_pages", pages)
    log = shared_log.SharedLog(redis, LOG)
    first, second = (shared_log.LogShare(log, "0-0", 1, bool) for _ in range(2))
    await log.join(first)
    await reading.wait()
    leaving = asyncio.create_task(log.leave(first))
    await asyncio.sleep(0)
    await log.join(second)
    replaced.set()
    await leaving
    assert (second.gathered, second._error) == ([], None)
    await log.leave(second)


async def test_only_final_refusals_are_passed_on_and_only_once(bus, redis):
    refused, crash = envelope("refused", add(0)), envelope("crash", {"type": "crash"})
    await publish(redis, envelope("c", CREATE), refused, refused, crash, b"junk", envelope("c", CREATE))
    seen = []
    async with hosting(bus, [collecting(bus, seen, events=[], refusals=True)]):
        await caught_up(redis)
    assert seen == ["refused"]


def mirror(record):
    for added in events_in(record, tally.Added) if record.stream == MATCH else ():
        yield SendCommand(MIRROR, tally.Add(9 // (added.amount - 1)), actor=ANN)


async def test_a_reactor_that_repeats_itself_applies_nothing_twice_and_passes_over_a_crash(bus, redis):
    commands = [envelope(f"a{amount}", add(amount)) for amount in (2, 1, 4)]
    await publish(redis, envelope("c", CREATE), envelope("c", CREATE, stream=MIRROR), *commands)
    for _ in range(2):
        await redis.delete("rb:{match.0}:reader:mirror")
        async with hosting(bus, [job_of(bus, Reactor("match", mirror, events=[tally.Added], name="mirror"))]):
            await caught_up(redis, "mirror")
        await publish(redis, b"a marker, answered after all before it")

    mirrored = [
        (record["command"]["amount"], record["correlation"]) for record in (await stored(redis, MIRROR))[1:]
    ]
    assert mirrored == [(9, f"{MATCH}@2"), (3, f"{MATCH}@4")]
    _, letter = (await redis.xrange("rb:{match.0}:dead"))[0]
    assert (letter[b"reader"], b"ZeroDivisionError" in letter[b"error"]) == (b"mirror", True)


def test_a_service_reads_each_log_once_whether_or_not_it_has_a_reactor_there(bus):
    watches = [Watch("match", Watcher), Watch("wallet", Watcher)]
    service = Service("mirror", reactors=[Reactor("match", mirror)], watches=watches)
    assert [job.name for job in jobs_of(service, bus)] == ["mirror.match", "mirror.wallet"]
