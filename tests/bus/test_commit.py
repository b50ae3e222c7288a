"""The cursor check's other two parts, whose faults fall between a read and its commit."""

import pytest

from runebus.bus.content.store import ContentStore
from runebus.bus.cursor import CommitConflict
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.worker.worker import Worker
from runebus_contracts.ids import Partition
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.wire import COMMANDS, CREATE, LOG, add, envelope
from tests.support.worker import library_without


async def commit_after_loss(url, redis, lost, handled, without=()):
    """Of four entries, commit the first. Then lose some, and commit a batch that was read before the loss."""
    bus = Bus(url, redis, BusSettings(), library_without(*without))
    worker = Worker(bus, MatchDecider({"tally": tally.GAME}), ContentStore(redis), Partition("match", 0))
    for number, command in enumerate([CREATE, add(), add(), add()]):
        await redis.xadd(COMMANDS, {"json": envelope(f"c{number}", command)})
    entries = await redis.xrange(COMMANDS)
    await worker.handle(entries[:1])
    await redis.xdel(COMMANDS, *(entry_id for entry_id, _ in entries[lost]))
    await worker.handle(entries[handled])


FAULTS = {
    # A trim hides that an entry was skipped.
    "cursor_exists": (slice(0, 2), slice(2, 4), "the cursor's entry is gone"),
    # A failover has lost the end of what was read.
    "last_exists": (slice(3, 4), slice(1, 4), "the batch's last entry is gone"),
}


@pytest.mark.parametrize("check", FAULTS)
async def test_the_commit_refuses_and_writes_nothing(url, redis, check):
    lost, handled, reason = FAULTS[check]
    with pytest.raises(CommitConflict, match=reason):
        await commit_after_loss(url, redis, lost, handled)
    assert await redis.xlen(LOG) == 1


@pytest.mark.parametrize("check", FAULTS)
async def test_without_the_check_the_log_and_the_commands_disagree(url, redis, check):
    lost, handled, _ = FAULTS[check]
    await commit_after_loss(url, redis, lost, handled, without=[check])
    assert await redis.xlen(LOG) != await redis.xlen(COMMANDS)


async def test_a_refusal_from_a_rivals_commit_that_was_rolled_back_is_not_stored(url, redis):
    bus, decider = Bus(url, redis, BusSettings()), MatchDecider({"tally": tally.GAME})
    worker, rival = (Worker(bus, decider, ContentStore(redis), Partition("match", 0)) for _ in range(2))
    await redis.xadd(COMMANDS, {"json": envelope("c1", CREATE)})
    batch = await redis.xrange(COMMANDS)
    await rival.handle(batch)
    load = worker.aggregates.load

    async def load_and_then_lose_the_commit(streams):
        loaded = await load(streams)
        await redis.delete(*(key for key in await redis.keys("rb:{match.0}:*") if key != COMMANDS.encode()))
        return loaded

    worker.aggregates.load = load_and_then_lose_the_commit
    with pytest.raises(CommitConflict, match="was changed"):
        await worker.handle(batch)
    assert not await redis.exists(LOG)
