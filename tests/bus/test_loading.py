"""How a worker gets its state: the cache, snapshots, content, and streams that can't be read."""

import json

import pytest
from msgspec.structs import replace

from runebus.bus.content.store import ContentStore
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.worker.cache import AggregateCache
from runebus.bus.worker.worker import Worker
from runebus_contracts.ids import Partition
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.wire import COMMANDS, CREATE, add, codes, envelope, publish, rewrite, stream_key

OTHER = "match.0.other"


def adds(count):
    return [envelope(f"add{number}", add()) for number in range(count)]


def counting(folded, **changes):
    def evolve(state, event):
        folded.append(event)
        return tally.evolve(state, event)

    return replace(tally.GAME, evolve=evolve, **changes)


async def test_the_cache_keeps_to_its_size_and_an_evicted_match_plays_on(url, redis):
    bus = Bus(url, redis, BusSettings(cache_size=3))
    worker = Worker(bus, MatchDecider({"tally": tally.GAME}), ContentStore(redis), Partition("match", 0))
    for number, command in enumerate([CREATE, add(2), add(3)]):
        cursor = await worker.cursor.resume()
        for match in range(10):
            await redis.xadd(COMMANDS, {"json": envelope(f"c{number}", command, stream=f"match.0.m{match}")})
        await worker.handle(await redis.xrange(COMMANDS, f"({cursor}"))
        assert len(worker.aggregates) == 3

    for match in range(10):
        ((_, last),) = await redis.xrevrange(stream_key(f"match.0.m{match}"), count=1)
        assert json.loads(last[b"json"])["events"][0]["total"] == 5


async def test_a_long_match_loads_from_its_snapshot_with_its_undo_history(redis, serving):
    async with serving(snapshot_every=50):
        await publish(redis, envelope("c1", CREATE), *adds(200))
    folded = []
    async with serving([counting(folded)]):
        undo, move = await publish(redis, envelope("u", {"type": "undo"}), envelope("m", add(5)))

    assert undo["undoes"] == 201
    assert move["events"][0]["total"] == 204
    assert len(folded) < 10


@pytest.mark.parametrize(
    "snapshot", [b"junk", b"9999 tally x {}", None], ids=["junk", "too new", "other rules"]
)
async def test_a_snapshot_that_cannot_be_used_is_ignored(redis, serving, snapshot):
    async with serving(snapshot_every=10):
        await publish(redis, envelope("c1", CREATE), *adds(30))
    if snapshot:
        await redis.set(stream_key(name="snapshot"), snapshot)
    folded = []
    async with serving([counting(folded, **({} if snapshot else {"rules": 2, "takes_over_rules": (1,)}))]):
        (move,) = await publish(redis, envelope("m", add(5)))

    assert move["events"][0]["total"] == 35
    assert len(folded) > 30


async def hold_a_string(redis, name):
    await redis.set(stream_key(name=name), "oops")


DAMAGE = {
    "an unknown event": (lambda raw: raw.replace(b'"added"', b'"doubled"'), "doubled"),
    "an unknown event field": (lambda raw: raw.replace(b'"total"', b'"bonus":1,"total"'), "bonus"),
    "an unknown record field": (lambda raw: raw.replace(b'"at"', b'"zone":1,"at"'), "zone"),
    "a newer format": (lambda raw: raw.replace(b'"format":1', b'"format":2,"zone":1'), "format 2"),
    "a gap": (lambda raw: None if b'"version":2' in raw else raw, "version 3 in its place"),
    "stream": (None, "another type"),
    "seen": (None, "another type"),
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_stream_that_cannot_be_folded_holds_up_no_other(redis, serving, damage):
    change, cause = DAMAGE[damage]
    async with serving():
        await publish(redis, envelope("c1", CREATE), *adds(3))
    await (rewrite(redis, stream_key(), change) if change else hold_a_string(redis, damage))
    async with serving():
        records = await publish(redis, envelope("m", add()), envelope("c1", CREATE, stream=OTHER))

    assert codes(records) == ["internal_error", "ok"]
    ((_, letter),) = await redis.xrange("rb:{match.0}:dead")
    assert cause in letter[b"error"].decode()


@pytest.mark.parametrize("name", ["stream", "seen"])
async def test_a_key_that_changes_type_under_a_worker_leaves_nothing_half_written(redis, worker, name):
    await publish(redis, envelope("c1", CREATE))
    await hold_a_string(redis, name)

    records = await publish(redis, envelope("c1", CREATE, stream=OTHER), envelope("m", add()))

    assert codes(records) == ["ok", "internal_error"]
    assert await redis.xlen("rb:{match.0}:log") == 3


async def test_a_retry_is_answered_even_when_its_game_has_been_uninstalled(redis, serving):
    async with serving():
        await publish(redis, envelope("c1", CREATE), envelope("c2", add()))
    async with serving(games=[]):
        retry, new = await publish(redis, envelope("c2", add()), envelope("c3", add()))

    assert (retry["retry"], retry["version"]) == (True, 2)
    assert codes([retry, new]) == ["ok", "deferred"]
    assert await redis.xlen("rb:{match.0}:dead") == 0


async def test_a_reply_key_of_another_type_stops_nothing(redis, worker):
    await redis.set("rb:{match.0}:reply:me", "oops")
    assert codes(await publish(redis, envelope("c1", CREATE, reply="me"))) == ["ok"]


async def test_a_worker_goes_on_after_handled_commands_are_trimmed_away(redis, worker):
    await publish(redis, envelope("c1", CREATE), *adds(3))
    await redis.xtrim(COMMANDS, maxlen=0, approximate=False)

    (move,) = await publish(redis, envelope("m", add()))

    assert move["version"] == 5


async def test_a_stream_that_a_failover_shortens_while_it_is_loaded_is_not_taken_for_damaged(
    url, redis, serving, monkeypatch
):
    async with serving():
        await publish(redis, envelope("c1", CREATE), envelope("c2", add(2)))
    read_headers, headers = AggregateCache._read_headers, []

    async def first_with_a_record_that_is_then_lost(cache, streams):
        headers.append(found := await read_headers(cache, streams))
        return {stream: [length + (len(headers) == 1), *rest] for stream, (length, *rest) in found.items()}

    monkeypatch.setattr(AggregateCache, "_read_headers", first_with_a_record_that_is_then_lost)
    async with serving():
        assert codes(await publish(redis, envelope("c3", add(3)))) == ["ok"]
