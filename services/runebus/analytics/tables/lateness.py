"""Which logs the tables are behind on."""

from runebus.analytics.tables.editions import Tables, log_ends, open_tables
from runebus.analytics.tables.file_names import Position, cover, end_of
from runebus.bus.clock import partition_time
from runebus.bus.job import Bus
from runebus.store.connection import read_range
from runebus_contracts.keys import PartitionKeys

PROMISED_MS = 10_000


async def tables_to_read(bus: Bus) -> Tables:
    """The store's tables, with the logs that have a record which should be in them by now, and isn't."""
    tables, _ = await open_tables(bus)
    parts = (await tables.listing()).parts
    behind = []
    for partition in await log_ends(bus.redis):
        after = f"({end_of(cover(parts[partition]))}"
        unwritten = await read_range(bus.redis, PartitionKeys(partition).log, after, "+", 1)
        if (
            unwritten
            and Position.of(unwritten[0][0]).ms < await partition_time(bus.redis, partition) - PROMISED_MS
        ):
            behind.append(str(partition))
    return tables._replace(behind=tuple(behind))
