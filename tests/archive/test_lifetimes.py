"""Any kind may end, and any may limit its memory of outcomes."""

import json

from runebus.bus.content.store import ContentStore
from runebus.bus.worker.worker import Worker
from runebus_contracts.ids import Partition
from runebus_domain.kernel.aggregate import AggregateDecider
from tests.archive.archives import sweep_all
from tests.support import tally
from tests.support.wire import add, envelope, stream_key

JAR, JARS = "jar.0.one", Partition("jar", 0)


def jars(bus, **lifetime):
    """Returns a function that has a jar decide one command, sent at a given second."""
    decider = AggregateDecider(
        kind="jar",
        initial=0,
        commands=[tally.Add],
        events=[tally.Added],
        decide=lambda total, command, context: [tally.Added(command.amount, total + command.amount)],
        evolve=lambda total, event: event.total,
        **lifetime,
    )
    worker = Worker(bus, decider, ContentStore(bus.redis), JARS)

    async def send(second, id, amount=1):
        fields = {b"json": envelope(id, add(amount), stream=JAR)}
        entry = await bus.redis.xadd("rb:{jar.0}:commands", fields, id=f"{second * 1000}-0")
        await worker.handle([(entry, fields)])
        record = json.loads((await bus.redis.xrange("rb:{jar.0}:log", entry, entry))[0][1][b"json"])
        return record["version"], record.get("retry", False)

    return send


async def test_a_kind_that_has_ended_is_archived_and_can_come_back_to_life(bus, redis):
    send = jars(bus, has_ended=lambda total: total == 0)
    await send(1, "in")
    await sweep_all(bus, partition=JARS)
    assert await redis.xlen(stream_key(JAR)) == 1

    await send(2, "out", -1)
    await sweep_all(bus, partition=JARS)
    assert await redis.keys(f"*{JAR}") == []

    assert await send(3, "in") == (1, True)
    assert await send(4, "more") == (3, False)
    await sweep_all(bus, partition=JARS)
    assert await redis.xlen(stream_key(JAR)) == 3


async def test_outcomes_are_remembered_for_the_stated_time_and_then_take_no_room(bus, redis):
    send = jars(bus, outcome_seconds=60)
    await send(1, "old")
    await send(61, "other")
    assert await send(62, "old") == (1, True)
    await send(63, "newest")
    assert [await redis.hlen(stream_key(JAR, "seen")), await redis.zcard(stream_key(JAR, "senders"))] == [
        2,
        2,
    ]
    assert await send(64, "old") == (4, False)
