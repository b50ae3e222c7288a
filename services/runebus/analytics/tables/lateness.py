"""Which logs the tables are behind on."""

from runebus.analytics.tables.editions import Tables, every_series, log_ends, open_tables, set_goals
from runebus.analytics.tables.file_names import Position, cover, end_of
from runebus.bus.clock import partition_time
from runebus.bus.job import Bus
from runebus.host.deployment import Deployment
from runebus.store.connection import read_range
from runebus_contracts.keys import PartitionKeys

PROMISED_MS = 10_000


async def tables_to_read(bus: Bus, deployment: Deployment) -> Tables:
    """The store's tables, with the logs that have a record which should be in them by now, and isn't."""
    tables, edition = await open_tables(bus, deployment)
    listing, wanted = await tables.listing(), await every_series(bus.redis, deployment)
    # Otherwise a new service's tables would read as empty until the analytics service turns to them.
    new = [series for series in wanted if not listing.has_begun(series)]
    await set_goals(tables.storage, edition.folder, await log_ends(bus.redis, new))
    behind = []
    for series in wanted:
        partition, after = series.log, f"({end_of(cover(listing.parts[series]))}"
        unwritten = await read_range(bus.redis, PartitionKeys(partition).log, after, "+", 1)
        if (
            unwritten
            and Position.of(unwritten[0][0]).ms < await partition_time(bus.redis, partition) - PROMISED_MS
        ):
            behind.append(str(partition))
    return tables._replace(behind=tuple(dict.fromkeys(behind)))
