"""Copies the stream of arrivals into the tables' files."""

from collections.abc import Callable

from runebus.analytics.arrivals import ARRIVALS, add_old_accounts, last_arrival
from runebus.analytics.catalog import ArrivalGroup, TableGroup
from runebus.analytics.tables.editions import Edition, digest
from runebus.analytics.tables.file_names import Position
from runebus.analytics.writing import parquet
from runebus.analytics.writing.writer import MAX_NEW_BYTES, LogFiles, Writer
from runebus.bus.job import Bus
from runebus.extension.tables import Time
from runebus.host.core_rows import ArrivalRow
from runebus.host.deployment import Deployment
from runebus.store.connection import scan_entries
from runebus_contracts import gateway_keys, match
from runebus_contracts.ids import Partition


class ArrivalWriter(Writer):
    def __init__(self, bus: Bus, deployment: Deployment, unpublished: Edition | None = None) -> None:
        super().__init__(bus, deployment, ARRIVALS, ArrivalGroup(), unpublished)

    async def log_end(self) -> Position:
        await add_old_accounts(self._bus.redis)
        return Position.of(await last_arrival(self._bus.redis))

    async def _write_next(self, files: LogFiles, target: Position, on_record: Callable[[], None]) -> bool:
        pending, last = parquet.PendingRows(), None
        async for last in scan_entries(self._bus.redis, gateway_keys.ARRIVALS, f"({files.end}", str(target)):
            entry, fields = last
            row = ArrivalRow(fields[b"actor"].decode(), Time(int(fields[b"at"])))
            pending.add(entry.decode(), "arrivals", row)
            if pending.size >= MAX_NEW_BYTES:
                break
        if last is not None:
            data = await parquet.new_file(files.storage, self._group.rows, pending)
            await self._store(files, files.end, Position.of(last[0]), digest(last), data)
        return last is not None


def brings_arrivals(group: TableGroup, partition: Partition) -> bool:
    """They have no job of their own. Whoever writes the first log of matches, which every store has, does."""
    return group.is_main and partition == Partition(match.KIND, 0)


def writers_of(
    bus: Bus,
    deployment: Deployment,
    partition: Partition,
    group: TableGroup,
    unpublished: Edition | None = None,
) -> list[Writer]:
    own = Writer(bus, deployment, partition, group, unpublished)
    return [own, ArrivalWriter(bus, deployment, unpublished)] if brings_arrivals(group, partition) else [own]
