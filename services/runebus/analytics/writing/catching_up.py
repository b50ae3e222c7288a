"""Keeps the tables up to date for a command, where no analytics service runs."""

from collections.abc import Callable

from runebus.analytics.catalog import catalog_of
from runebus.analytics.service import job_name
from runebus.analytics.tables.editions import Edition, every_series, open_tables, publish, unknown_part
from runebus.analytics.writing.arrivals import writers_of
from runebus.analytics.writing.editions import branch_off, delete_replaced
from runebus.analytics.writing.writer import Writer
from runebus.bus.clock import store_time
from runebus.bus.job import Bus
from runebus.bus.leases.renewals import Renewals
from runebus.bus.partitions import partitions_of
from runebus.errors import RunebusError
from runebus.host.deployment import Deployment


async def catch_up_tables(bus: Bus, deployment: Deployment, on_record: Callable[[], None]) -> list[str]:
    """Write the logs that no worker serves. It leaves no cursor, which would keep them from being trimmed.

    Returns what went wrong. One log's fault holds up no other, and what is written can still be queried.
    """
    faults = []
    for group in catalog_of(deployment).groups:
        if not await Renewals(bus).heartbeat(job_name(group), "", 0):
            for partition in await partitions_of(bus.redis, group.kind):
                for writer in writers_of(bus, deployment, partition, group):
                    try:
                        await writer.catch_up(on_record)
                        await writer.compact()
                    except RunebusError as error:
                        faults.append(str(error))
    return list(dict.fromkeys(faults))


async def rebuild(bus: Bus, deployment: Deployment, on_record: Callable[[], None]) -> None:
    """Make a new edition of the tables. Workers and queries use the old one until the new one is whole."""
    tables, old = await open_tables(bus, deployment)
    if await unknown_part(bus.redis, tables):
        await branch_off(bus, tables, old)
        tables, old = await open_tables(bus, deployment)
    # By the time, so that it shares no folder with a rival rebuild or with one that was interrupted.
    new = Edition(old.branch, max(await store_time(bus.redis), old.number + 1))
    writers = await _writers(bus, deployment, new)
    for writer in writers:
        await writer.catch_up(on_record)
        await writer.compact()
    # Once more, for what was played meanwhile.
    await publish(tables.storage, new, {each.series: await each.catch_up(on_record) for each in writers})
    for writer in await _writers(bus, deployment):
        await writer.catch_up(on_record)
    await delete_replaced(tables)


async def _writers(bus: Bus, deployment: Deployment, unpublished: Edition | None = None) -> list[Writer]:
    groups = await every_series(bus.redis, deployment)
    return [
        writer
        for series, group in groups.items()
        for writer in writers_of(bus, deployment, series.log, group, unpublished)
    ]
