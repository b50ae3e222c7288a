"""Sends every idle stream to the archive, without the wait of three days."""

from runebus.archive.status import archive_status
from runebus.bus.job import Bus
from runebus.bus.partitions import partitions_of
from runebus.bus.settings import BusSettings
from runebus.host.deployment import find_deployment
from runebus.store.connection import connect
from tests.archive.archives import IDLE_AT_ONCE, sweep_all


async def archive_the_idle(url):
    """Returns the kinds of which some streams went."""
    async with connect(url) as redis:
        for decider in find_deployment().deciders:
            for partition in await partitions_of(redis, decider.kind) if decider.lifetime.may_rest else ():
                await sweep_all(Bus(url, redis, BusSettings()), IDLE_AT_ONCE, partition, decider)
        found = await archive_status(redis)
    return {each.partition.partition(".")[0] for each in found.partitions if each.streams_archived}
