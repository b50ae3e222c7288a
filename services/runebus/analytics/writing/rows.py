"""Every row that one log entry gives."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence

from runebus.analytics.feed import AnalystFeed, read_logged
from runebus.analytics.tables.rows import EventRow, RecordRow, Row, Time
from runebus.analytics.writing.economy_rows import AlbumRows, wallet_rows
from runebus.analytics.writing.match_rows import MatchRows, as_json, begins_or_ends
from runebus.analytics.writing.matchmaking_rows import pairing_rows, profile_rows
from runebus.analytics.writing.pace import Pace
from runebus.analytics.writing.parquet import PendingRows
from runebus.bus.job import Bus
from runebus.store.connection import Entry
from runebus_contracts import gacha, ledger, match, matchmaking, matchmaking_pairing
from runebus_contracts.ids import Partition
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.game import AnyGame


class RowMaker:
    """It remembers how matches began, so make a new one if the store may have been rolled back."""

    def __init__(self, bus: Bus, games: Mapping[str, AnyGame], partition: Partition) -> None:
        self._partition, self._log = partition, str(partition)
        self._feed = AnalystFeed(bus.redis, games)
        self._pace = Pace()
        by_kind: dict[str, Callable[[StoredRecord, Sequence[str]], AsyncIterator[Row]]] = {
            match.KIND: MatchRows(bus, games, self._feed, self._pace).rows,
            ledger.KIND: wallet_rows,
            gacha.KIND: AlbumRows(bus.redis).rows,
            matchmaking.KIND: profile_rows,
            matchmaking_pairing.KIND: pairing_rows,
        }
        self._own_rows = by_kind.get(partition.kind)

    async def add(self, sheets: PendingRows, entry: Entry) -> None:
        """It runs for every record of every log, so it awaits only what it must."""
        partition, feed = self._partition, self._feed
        kind, record, place = partition.kind, read_logged(partition, entry), entry[0].decode()
        safe, time = feed.safe_at_once(kind, record) or await feed.safe(kind, record), Time(record.at)
        stream, version, game = safe.stream, safe.version, safe.game
        sheets.add(
            place,
            RecordRow(
                self._log,
                place,
                kind,
                stream,
                version,
                time,
                safe.actor,
                safe.correlation,
                game,
                safe.command,
                safe.error,
                safe.retry,
                safe.undoes,
                safe.redoes,
            ),
        )
        for number, event in enumerate(safe.events):
            sheets.add(
                place, EventRow(kind, stream, version, number, time, game, event["type"], as_json(event))
            )
        types = entry[1].get(b"types")
        if types and self._own_rows is not None and (kind != match.KIND or begins_or_ends(record, types)):
            async for row in self._own_rows(record, types.decode().split(",")):
                sheets.add(place, row)
                if self._pace.is_due():
                    await self._pace.breathe()
        if self._pace.is_due():
            await self._pace.breathe()
