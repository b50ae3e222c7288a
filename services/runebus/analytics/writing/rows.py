"""Every row that one log entry gives to a group of tables."""

import msgspec
from redis.exceptions import RedisError

from runebus.analytics.catalog import TableGroup
from runebus.analytics.feed import AnalystFeed, is_in_match, read_logged
from runebus.analytics.writing.match_rows import MatchRows, as_json, begins_or_ends
from runebus.analytics.writing.pace import Pace
from runebus.analytics.writing.parquet import PendingRows
from runebus.archive.storage import StorageError
from runebus.bus.job import Bus
from runebus.bus.upgrades.releases import LeftToNewer, Survey, subject_of_game
from runebus.errors import RunebusError
from runebus.extension.tables import StoredTable, Time
from runebus.host.core_rows import ROWS_OF_MATCHES, EventRow, RecordRow
from runebus.host.deployment import ANALYTICS, Deployment
from runebus.host.faults import describe_fault
from runebus.store.connection import Entry, StoreUnavailable
from runebus_contracts import match
from runebus_contracts.ids import Partition
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record, StoredRecord
from runebus_domain.kernel.versions import RulesNotInstalled

_MATCH_TABLES = {row: table for table, row in ROWS_OF_MATCHES.items()}


class FaultyTable(RunebusError):
    """A service's code fails on a record."""


class RowMaker:
    """It remembers how matches began, so make a new one if the store may have been rolled back."""

    def __init__(self, bus: Bus, deployment: Deployment, group: TableGroup, partition: Partition) -> None:
        self._partition = partition
        self._log = str(partition)
        self._group = group
        self._store = deployment.store(bus)
        self._feed = AnalystFeed(bus.redis, deployment)
        self._release = deployment.release.of(ANALYTICS)
        self._survey: Survey | None = None
        self._pace = Pace()
        self._matches = MatchRows(bus, deployment.games, self._feed, self._pace)
        self._events = {table.name: set(map(type_name, table.events or ())) for table in group.tables}

    def begin_page(self) -> None:
        """Whoever wrote the page had noted its versions by then, so one survey serves all its entries."""
        self._survey = None

    async def add(self, pending: PendingRows, entry: Entry) -> None:
        # Only a record that was accepted with events has their types.
        place, types = entry[0].decode(), entry[1].get(b"types", b"")
        if self._group.is_main:
            kind, record = self._partition.kind, read_logged(self._partition, entry)
            created = await self._feed.opening(record.stream) if is_in_match(kind, record) else None
            if types:
                self._wait_if_newer(self._survey or await self._survey_of_page(), record, created)
            self._add_screened(pending, place, record, created)
            if types and kind == match.KIND and begins_or_ends(record, types):
                for row in await self._matches.rows(record, types.decode().split(",")):
                    pending.add(place, _MATCH_TABLES[type(row)], row)
                    if self._pace.is_due():
                        await self._pace.let_others_run()
        for table in self._group.tables if types else ():
            if table.events is None or not self._events[table.name].isdisjoint(types.decode().split(",")):
                await self._add_own(pending, place, table, _as_plain(read_logged(self._partition, entry)))
        await self._pace.let_others_run()

    async def _survey_of_page(self) -> Survey:
        self._survey = await self._release.survey(self._store.redis)
        return self._survey

    def _wait_if_newer(
        self, survey: Survey, record: StoredRecord, created: match.MatchCreated | None
    ) -> None:
        """Rows are written once and in order, so the log waits at a record that a newer process wrote."""
        kind = self._partition.kind
        subject = kind if created is None else subject_of_game(created.game)
        if survey.newer_has_run(subject) and (
            missing := self._feed.screen.missing_rules(kind, record, created)
        ):
            cause = f"{record.stream} version {record.version} needs newer rules: {missing}"
            raise LeftToNewer(self._release, cause) if survey.has_successor() else RunebusError(cause)

    def _add_screened(
        self, pending: PendingRows, place: str, record: StoredRecord, created: match.MatchCreated | None
    ) -> None:
        kind, time, screen = self._partition.kind, Time(record.at), self._feed.screen
        safe = screen.without_events(kind, record, created)
        row = RecordRow(
            self._log,
            place,
            kind,
            safe.stream,
            safe.version,
            time,
            safe.actor,
            safe.correlation,
            safe.game,
            safe.command,
            safe.error,
            safe.retry,
            safe.undoes,
            safe.redoes,
        )
        pending.add(place, "records", row)
        for number, event in enumerate(screen.events(kind, record, created)):
            name = event["type"] if isinstance(event, dict) else type_name(event)
            shown = EventRow(kind, safe.stream, safe.version, number, time, safe.game, name, as_json(event))
            pending.add(place, "events", shown)

    async def _add_own(self, pending: PendingRows, place: str, table: StoredTable, record: Record) -> None:
        try:
            async for row in table.rows(record, self._store):
                if not isinstance(row, table.row):
                    raise TypeError(f"it gave a {type(row).__name__}, and not a {table.row.__name__}")
                pending.add(place, table.name, row)
                await self._pace.let_others_run()
        except (RedisError, StorageError, StoreUnavailable):
            raise
        except Exception as error:
            if (
                isinstance(error, RulesNotInstalled)
                and (await self._release.survey(self._store.redis)).has_successor()
            ):
                raise LeftToNewer(self._release, error) from error
            raise FaultyTable(
                f"the table {table.name} of the service {self._group.service} fails on entry {place} "
                f"of {self._partition}'s log: {describe_fault(error)}"
            ) from error


def _as_plain(record: StoredRecord) -> Record:
    return Record(**msgspec.structs.asdict(record) | {"events": msgspec.json.decode(record.events)})
