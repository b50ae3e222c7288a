"""A stream that may rest goes to the archive when it is idle, and all of it comes back."""

import asyncio
import json
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

from runebus.archive.archiver import packs, survey
from runebus.archive.archiver.claims import FileClaim
from runebus.archive.backup.restore import restore_backup
from runebus.archive.backup.take import take_backup
from runebus.archive.inventory import verify
from runebus.archive.pruning import delete_unused, unused_files
from runebus.archive.status import archive_status
from runebus.archive.storage import Storage, StorageError
from runebus.bus.content.store import ContentStore
from runebus.bus.leases.registry import assignment_of, register
from runebus.bus.settings import BusSettings
from runebus.bus.streams.archived import Tombstone
from runebus.bus.streams.following import follow_stream
from runebus.bus.streams.reading import read_entries, stream_version
from runebus.bus.worker import cache
from runebus.bus.worker import worker as workers
from runebus.bus.worker.reading import AggregateReader
from runebus.host.deployment import find_deployment
from runebus.operations.audit import audit
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import Partition
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.matchmaking.profile.state import OpenTicket
from tests.archive.archives import AT_ONCE, IDLE_AT_ONCE, sweep_all
from tests.support import tally
from tests.support.wire import add, envelope, stream_key

JAR, JARS = "jar.0.one", Partition("jar", 0)
COMMANDS, LOG = "rb:{jar.0}:commands", "rb:{jar.0}:log"


class Jars:
    """A worker that is never restarted, so that streams are archived under its cache."""

    def __init__(self, bus, may_rest=lambda total: total < 1_000, **more):
        self.bus, self.redis, self.is_broken = bus, bus.redis, False
        self.decider = AggregateDecider(
            kind="jar",
            initial=0,
            commands=[tally.Add],
            events=[tally.Added],
            decide=self._decide,
            evolve=lambda total, event: event.total,
            may_rest=may_rest,
            **more,
        )
        self.worker = workers.Worker(bus, self.decider, ContentStore(bus.redis), JARS)

    def _decide(self, total, command, context):
        assert not self.is_broken
        if total + command.amount < 0:
            return Refusal("empty", "the jar hasn't that many")
        return [tally.Added(command.amount, total + command.amount)]

    async def begin(self):
        job = workers.decide_commands(self.bus, self.decider, ContentStore(self.redis))
        await register(self.redis, assignment_of(job, JARS, self.worker.cursor))
        await self.worker.cursor.resume()
        return self

    async def send(self, id, amount=1, stream=JAR):
        """The version, and the refusal's code or `retry`."""
        await self.redis.xadd(COMMANDS, {b"json": envelope(id, add(amount), stream=stream)})
        return await self.decide_the_last()

    async def decide_the_last(self):
        await self.worker.handle(await self.redis.xrevrange(COMMANDS, count=1))
        record = json.loads((await self.redis.xrevrange(LOG, count=1))[0][1][b"json"])
        return record["version"], "retry" if record.get("retry") else record.get("error", {}).get("code")

    async def rest(self, settings=IDLE_AT_ONCE):
        """Whether the jar is then in the archive alone."""
        await asyncio.sleep(0.002)
        await sweep_all(self.bus, settings, JARS, self.decider)
        return await self.redis.keys(f"*{JAR}") == []

    async def pieces(self):
        return Tombstone.parse(await self.redis.hget("rb:{jar.0}:tombstones", "one")).pieces

    async def differences(self):
        return (await audit(self.redis, [self.decider])).differences


@pytest.fixture
async def jars(bus):
    return await Jars(replace(bus, settings=BusSettings(snapshot_every=3))).begin()


async def history(redis):
    return [entry async for entry in read_entries(redis, JAR)]


async def test_it_goes_only_when_it_is_idle_and_its_decider_lets_it(jars):
    await jars.send("a")
    assert not await jars.rest(AT_ONCE)
    await jars.send("b", 1_000)
    assert not await jars.rest()
    await jars.send("c", -1_000)
    assert await jars.rest()


async def test_one_with_an_alarm_stays(bus):
    jars = await Jars(bus, alarm=lambda total: 10**14 if total == 1 else None).begin()
    await jars.send("a")
    assert not await jars.rest()
    await jars.send("b")
    assert await jars.rest()


def test_a_hold_an_order_a_ticket_a_match_or_a_party_keeps_a_players_stream_in_redis():
    aggregates = find_deployment().aggregates
    for kind, fields in [("wallet", ["holds"]), ("album", ["orders"]), ("profile", ["playing", "party"])]:
        decider = aggregates[kind].decider
        assert decider.lifetime.may_rest(decider.initial)
        assert not any(decider.lifetime.may_rest(changed(decider.initial, **{f: {1: 1}})) for f in fields)
    assert not decider.lifetime.may_rest(changed(decider.initial, open=OpenTicket(None, 0, None, "claimed")))


async def test_every_sort_of_command_finds_it_whole_though_the_worker_had_it_cached(jars):
    await jars.send("other", stream="jar.0.other")
    await jars.send("never", 1_000, stream="jar.0.other")
    await jars.send("a", 2)
    await jars.send("refused", -3)
    for id, amount, outcome in [
        ("a", 2, (1, "retry")),
        ("b", 5, (2, None)),
        ("refused", -3, (1, "retry")),
        ("a", 9, (2, "id_reused")),
        ("c", -8, (2, "empty")),
        ("c", -8, (2, "retry")),
        ("d", -7, (3, None)),
        ("d", -7, (3, "retry")),
    ]:
        assert await jars.rest()
        assert await jars.send(id, amount) == outcome
    assert jars.worker.aggregates.uncached(["jar.0.other"]) == []
    assert await jars.differences() == []
    (status,) = (await archive_status(jars.redis)).partitions
    assert (status.streams_waiting, status.streams_resting, status.streams_archived, status.returns) == (
        0,
        1,
        0,
        8,
    )


async def test_a_retry_that_crashes_the_decider_gets_its_archived_outcome(jars):
    await jars.send("a")
    assert await jars.rest()
    jars.is_broken = True
    assert await jars.send("a") == (1, "retry")


@pytest.mark.parametrize(("amount", "outcome"), [(5, (2, None)), (-5, (1, "empty"))])
async def test_a_command_that_comes_while_it_is_copied_is_kept(jars, monkeypatch, amount, outcome):
    await jars.send("a")
    commit, outcomes = FileClaim.commit, []

    async def send_first(claim, function, *args):
        if function == "retire" and not outcomes:
            outcomes.append(await jars.send("credit", amount))
        return await commit(claim, function, *args)

    monkeypatch.setattr(FileClaim, "commit", send_first)
    await jars.rest()
    assert (outcomes, await jars.rest()) == ([outcome], True)
    assert await jars.send("credit", amount) == (outcome[0], "retry")


async def test_it_is_read_and_followed_without_coming_back_and_its_snapshot_returns(jars, redis):
    for id in "abcd":
        await jars.send(id)
    before, snapshot = await history(redis), await redis.get(stream_key(JAR, "snapshot"))
    following = follow_stream(redis, JAR, after=4)
    waiting = asyncio.ensure_future(anext(following))
    assert await jars.rest()

    loaded = await AggregateReader(redis).load(jars.decider, JAR)
    assert (loaded.state, loaded.version, loaded.snapshot_version) == (4, 4, 3)
    assert (await history(redis), await stream_version(redis, JAR)) == (before, 4)
    assert await redis.keys(f"*{JAR}") == []
    await jars.send("e")
    assert (await waiting)[0] == b"5-0"
    assert await redis.get(stream_key(JAR, "snapshot")) == snapshot
    await following.aclose()


async def test_the_audit_checks_an_archived_snapshot(jars, redis):
    for id in "abc":
        await jars.send(id)
    await redis.set(stream_key(JAR, "snapshot"), b"3 " + jars.decider.write_snapshot(99))
    assert await jars.rest()
    assert [each.cause for each in await jars.differences()] == ["the snapshot is not what the events give"]


async def test_many_rests_write_little_and_survive_pruning_and_a_restore(jars, redis, older, tmp_path):
    written, visits = 0, 40
    for number in range(visits):
        await jars.send(f"c{number}")
        whole = await history(redis)
        assert await jars.rest()
        ends = [0, *(piece.version for piece in await jars.pieces())]
        written += ends[-1] - ends[-2]
        assert len(ends) - 1 <= len(whole).bit_length()
    # Written whole each time, it would be 820.
    assert written < 5 * visits
    assert len(await jars.pieces()) > 1

    storage = await jars.bus.storage()
    await jars.send("c0")
    await delete_unused(redis, storage, await unused_files(redis, storage))
    assert len(await storage.files("streams")) == len(await jars.pieces())
    assert await jars.rest()
    assert ((await verify(redis, storage))[1], await history(redis)) == ([], whole)

    await take_backup(jars.bus, tmp_path / "backup")
    await restore_backup(older, tmp_path / "backup")
    restored = await Jars(older).begin()
    assert await history(older.redis) == whole
    assert [await restored.send(id) for id in ("c0", "c39", "new")] == [
        (1, "retry"),
        (40, "retry"),
        (41, None),
    ]
    assert await restored.differences() == []


async def test_a_piece_that_is_lost_while_the_stream_is_back_is_written_again(jars, redis, folder):
    for id in "abcde":
        await jars.send(id)
    assert await jars.rest()
    await jars.send("f")
    whole = await history(redis)
    for file in folder.glob("streams/jar.0/*.seal"):
        file.unlink()
    assert await jars.rest()
    assert await history(redis) == whole


async def test_a_command_waits_for_an_archive_that_is_away(jars, redis, monkeypatch):
    async def fail(*args):
        raise StorageError("the bucket is unreachable")

    await jars.send("a")
    assert await jars.rest()
    monkeypatch.setattr(workers, "RETRY_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(Storage, "read", fail)
        assert await jars.send("credit", 5) == (0, "deferred")
    await jars.worker.tick()
    assert await jars.decide_the_last() == (2, None)
    assert await redis.exists("rb:{jar.0}:dead", "rb:{jar.0}:deferred:jar") == 0


async def test_a_command_that_waits_for_the_archive_is_not_overtaken_by_its_senders_next(
    jars, redis, monkeypatch
):
    async def fail(*args):
        raise StorageError("the bucket is unreachable")

    await jars.send("a")
    assert await jars.rest()
    monkeypatch.setattr(workers, "RETRY_SECONDS", 1_000)
    with monkeypatch.context() as patch:
        patch.setattr(Storage, "read", fail)
        for id, amount in [("credit", 5), ("debit", -4), ("credit", 5)]:
            assert await jars.send(id, amount) == (0, "deferred")
    assert await jars.send("last", -2) == (1, "deferred")
    assert await jars.send("a") == (1, "retry")

    ((answered, _),) = await redis.xrevrange(COMMANDS, count=1)
    await jars.worker.reset()
    await jars.worker.tick()
    await jars.worker.handle(await redis.xrange(COMMANDS, b"(" + answered))
    assert [json.loads(fields[b"json"])["id"] for _, fields in await history(redis)] == [
        "a",
        "credit",
        "debit",
        "last",
    ]
    assert not await redis.exists("rb:{jar.0}:deferred:jar")


async def test_a_command_waits_if_a_failover_loses_its_streams_return(jars, monkeypatch):
    async def lost(*args):
        pass

    await jars.send("a")
    assert await jars.rest()
    monkeypatch.setattr(cache, "unarchive", lost)
    assert await jars.send("credit", 5) == (0, "deferred")


async def test_streams_from_before_their_kind_could_rest_are_found(bus, redis, monkeypatch):
    monkeypatch.setattr(survey, "PAGE", 2)
    earlier = await Jars(bus, may_rest=None).begin()
    for token, amount in [("full", 1_000), ("a", 1), ("b", 1), ("c", 1), ("one", 1)]:
        await earlier.send("first", amount, f"jar.0.{token}")
    assert not await earlier.rest()
    assert await Jars(bus).rest()
    assert await redis.keys("*:stream:*") == [stream_key("jar.0.full").encode()]


async def test_a_kind_that_no_longer_rests_stays_in_redis(jars, bus):
    await jars.send("a")
    assert await jars.rest()
    later = await Jars(bus, may_rest=None).begin()
    assert await later.send("a") == (1, "retry")
    assert not await later.rest()


async def test_a_very_long_stream_stays(jars, monkeypatch):
    monkeypatch.setattr(packs, "MAX_RESTING_COMMANDS", 2)
    for id in "abc":
        await jars.send(id)
    assert not await jars.rest()
