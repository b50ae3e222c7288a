"""Playing matches to their end, and sweeping them into the archive at once."""

import asyncio

from runebus.archive.archiver.service import sweep
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.bus.streams.log import read_log
from runebus.matches.reader import MatchReader
from runebus.operations.audit import audit
from runebus_contracts.ids import Partition
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.wire import ANN, BOB, add

GAMES = {"tally": tally.GAME}
PARTITION = Partition("match", 0)
AT_ONCE = ArchiveSettings(retain_seconds=0, sweep_seconds=0)
IDLE_AT_ONCE = ArchiveSettings(retain_seconds=0, idle_seconds=0, sweep_seconds=0)
TOMBSTONES = "rb:{match.0}:tombstones"


async def finished_match(client, moves=3):
    stream = await client.create_match("tally", [ANN, BOB], setup={"goal": moves})
    await client.send(stream, add(0), actor=ANN, id="refused")
    for number in range(moves):
        await client.send(stream, add(), actor=ANN, id=f"m{number}")
    return stream


async def finished_matches(client, count):
    return await asyncio.gather(*(finished_match(client) for _ in range(count)))


async def sweep_all(bus, settings=AT_ONCE, partition=PARTITION, decider=None):
    while await sweep(bus, partition, settings, decider):
        pass


async def whole_log(redis):
    return [entry async for entry in read_log(redis, PARTITION)]


async def history(redis, streams):
    """All that a reader can learn, to compare before and after."""
    reader = MatchReader(redis, GAMES)
    steps = {stream: [(s.record, s.state.state) async for s in reader.replay(stream)] for stream in streams}
    return steps, await whole_log(redis)


async def differences(redis):
    return [f"{each.where}: {each.cause}" for each in (await audit(redis, [MatchDecider(GAMES)])).differences]


async def copy_store(source, target):
    """As a snapshot or a replica has it, but for the leases of its workers."""
    await target.redis.flushall()
    for key in await source.redis.keys():
        if await source.redis.pttl(key) == -1:
            await target.redis.restore(key, 0, await source.redis.dump(key))
