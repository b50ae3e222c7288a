"""Keeps the tables up to date for a command, where no analytics service runs."""

from collections.abc import Callable

from runebus.analytics.service import duty_name
from runebus.analytics.writer import Writer
from runebus.bus.connection import read_range
from runebus.bus.duty import Bus
from runebus.bus.partitions import partitions_of
from runebus.bus.present import store_time
from runebus.bus.rounds import Rounds
from runebus.errors import RunebusError
from runebus.loading.games import installed_games
from runebus.reading.safe import KINDS
from runebus.reading.tables.cover import Position, cover, end_of, list_parts
from runebus_contracts import keys

PROMISED_MS = 10_000


async def stand_in(bus: Bus, on_record: Callable[[], None]) -> list[str]:
    """Write the logs that no worker serves. It leaves no cursor, which would keep them from being trimmed.

    Returns what went wrong. One log's fault holds up no other, and what is written can still be queried.
    """
    faults = []
    for kind in KINDS:
        if not await Rounds(bus).heartbeat(duty_name(kind), "", 0):
            for writer in await _writers(bus, kind):
                try:
                    await writer.catch_up(on_record)
                    await writer.compact()
                except RunebusError as error:
                    faults.append(str(error))
    return list(dict.fromkeys(faults))


async def rebuild(bus: Bus, on_record: Callable[[], None]) -> None:
    """Delete the tables and make them again, a log at a time. Workers may carry on meanwhile."""
    for kind in KINDS:
        for writer in await _writers(bus, kind):
            await writer.clear()
            await writer.catch_up(on_record)
            await writer.compact()


async def late_logs(bus: Bus) -> list[str]:
    """The logs with a record that should be in the tables by now, and isn't."""
    due = await store_time(bus.redis) - PROMISED_MS
    parts = await list_parts(await bus.storage())
    late = []
    for kind in KINDS:
        for partition in await partitions_of(bus.redis, kind):
            after = f"({end_of(cover(parts[partition]))}"
            unwritten = await read_range(bus.redis, keys.PartitionKeys(partition).log, after, "+", 1)
            if unwritten and Position.of(unwritten[0][0]).ms < due:
                late.append(str(partition))
    return late


async def _writers(bus: Bus, kind: str) -> list[Writer]:
    return [Writer(bus, installed_games(), partition) for partition in await partitions_of(bus.redis, kind)]
