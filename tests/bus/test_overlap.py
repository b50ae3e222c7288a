"""A batch that is decided while the commit before it is in flight."""

import asyncio
import json

import pytest

from runebus.bus.content.store import ContentStore
from runebus.bus.cursor import CommitConflict
from runebus.bus.functions import LIBRARY, Library
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.worker.worker import Worker
from runebus_contracts.ids import Partition
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.wire import COMMANDS, CREATE, LOG, add, envelope


class Gated(Library):
    """Holds each commit back until the gate opens."""

    def __init__(self):
        super().__init__(LIBRARY.source)
        self.gate = asyncio.Event()

    async def call(self, redis, name, keys, *args):
        if name == "commit":
            await self.gate.wait()
        return await super().call(redis, name, keys, *args)


@pytest.fixture
def overlapping(url, redis):
    """Commits `past`, and then handles two batches so that the second is decided before the first lands."""

    async def run(past, first, second, meanwhile=None):
        library, decider = Gated(), MatchDecider({"tally": tally.GAME})
        bus = Bus(url, redis, BusSettings(batch_size=2), library)
        worker = Worker(bus, decider, ContentStore(redis), Partition("match", 0))
        for id, command in (*past, *first, *second):
            await redis.xadd(COMMANDS, {"json": envelope(id, command)})
        entries = await redis.xrange(COMMANDS)
        library.gate.set()
        await worker.handle(entries[: len(past)])
        await worker.tick()
        library.gate.clear()
        await worker.handle(entries[len(past) : -len(second)])
        assert await redis.xlen(LOG) == len(past)
        if meanwhile is not None:
            await meanwhile()
        # The gate opens only once the second batch has been decided, and is waiting.
        asyncio.get_running_loop().call_soon(library.gate.set)
        await worker.handle(entries[-len(second) :])
        await worker.tick()
        return [json.loads(fields[b"json"]) for _, fields in await redis.xrange(LOG)][len(past) :]

    return run


def totals(records):
    return [record["events"][0]["total"] if record["events"] else record.get("retry") for record in records]


async def test_it_builds_on_what_that_commit_will_leave(overlapping):
    records = await overlapping(
        [("c", CREATE)], [("a", add(1)), ("b", add(2))], [("d", add(3)), ("b", add(2))]
    )
    assert totals(records) == [1, 3, 6, True]


async def test_it_is_decided_again_if_that_commit_held_a_retry(overlapping):
    records = await overlapping(
        [("c", CREATE), ("a", add(1))], [("a", add(1)), ("b", add(2))], [("d", add(3))]
    )
    assert totals(records) == [True, 3, 6]


async def test_it_is_not_committed_if_that_commit_was_refused(overlapping, redis):
    async def rival():
        await redis.hset("rb:{match.0}:position", "token", "a rival's")

    with pytest.raises(CommitConflict):
        await overlapping([("c", CREATE)], [("a", add(1)), ("b", add(2))], [("d", add(3))], rival)
    assert await redis.xlen(LOG) == 1
