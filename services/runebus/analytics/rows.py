"""Every row that one log entry gives."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence

from runebus.analytics.economy_rows import AlbumRows, wallet_rows
from runebus.analytics.match_rows import MatchRows, as_json
from runebus.analytics.matchmaking_rows import pairing_rows, profile_rows
from runebus.analytics.pace import Pace
from runebus.bus.connection import Entry
from runebus.bus.duty import Bus
from runebus.reading.feed import Feed, read_logged
from runebus.reading.tables.rows import EventRow, RecordRow, Row, Time
from runebus_contracts import gacha, ledger, match, matchmaking, matchmaking_pairing
from runebus_contracts.ids import Partition
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.game import AnyGame


class RowMaker:
    """It remembers how matches began, so make a new one if the store may have been rolled back."""

    def __init__(self, bus: Bus, games: Mapping[str, AnyGame]) -> None:
        self._feed = Feed(bus.redis, games)
        self._pace = Pace()
        self._by_kind: dict[str, Callable[[StoredRecord, Sequence[str]], AsyncIterator[Row]]] = {
            match.KIND: MatchRows(bus, games, self._feed, self._pace).rows,
            ledger.KIND: wallet_rows,
            gacha.KIND: AlbumRows(bus.redis).rows,
            matchmaking.KIND: profile_rows,
            matchmaking_pairing.KIND: pairing_rows,
        }

    async def rows(self, partition: Partition, entry: Entry) -> list[Row]:
        kind, record = partition.kind, read_logged(partition, entry)
        safe, time = await self._feed.safe(kind, record), Time(record.at)
        rows: list[Row] = [
            RecordRow(
                log=str(partition),
                entry=entry[0].decode(),
                kind=kind,
                stream=safe.stream,
                version=safe.version,
                time=time,
                actor=safe.actor,
                correlation=safe.correlation,
                game=safe.game,
                command=safe.command,
                error=safe.error,
                retry=safe.retry,
                undoes=safe.undoes,
                redoes=safe.redoes,
            )
        ]
        rows += (
            EventRow(kind, safe.stream, safe.version, number, time, safe.game, event["type"], as_json(event))
            for number, event in enumerate(safe.events)
        )
        if (types := entry[1].get(b"types")) and kind in self._by_kind:
            async for row in self._by_kind[kind](record, types.decode().split(",")):
                rows.append(row)
                await self._pace.breathe()
        await self._pace.breathe()
        return rows
