"""For passing records to those who may see no live secret. docs/services/analytics.md explains it."""

from collections.abc import AsyncIterator, Collection

import msgspec

from runebus.analytics.feed import AnalystFeed
from runebus.analytics.screening import SafeRecord
from runebus.bus.observers.observer import RecordFilter
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.log import read_log_pages
from runebus.extension.store import Store
from runebus.host.deployment import Deployment
from runebus.store.connection import id_before
from runebus_contracts.ids import Partition
from runebus_contracts.match import EVENTS as MATCH_EVENTS
from runebus_contracts.match import KIND as MATCH
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record, StoredRecord

__all__ = ["SafeRecord", "Screening"]

_STORED = msgspec.json.Decoder(StoredRecord)


class Screening:
    """Keep one for as long as you work, since it remembers how the matches that it has met began."""

    def __init__(self, store: Store) -> None:
        self._redis = store.redis
        self._deployment: Deployment = store._deployment
        self._feed = AnalystFeed(store.redis, self._deployment)

    def event_types(self) -> dict[str, list[str]]:
        """Every event's name, with the kinds or the games that have it."""
        aggregates, games = self._deployment.aggregates, self._deployment.games
        events = {kind: getattr(each.decider, "events", ()) for kind, each in aggregates.items()}
        found: dict[str, list[str]] = {}
        own = [(name, game.events) for name, game in games.items()]
        for place, types in (*(events | {MATCH: MATCH_EVENTS}).items(), *own):
            for name in map(type_name, types):
                found.setdefault(name, []).append(place)
        return dict(sorted(found.items()))

    async def safe(self, record: Record) -> SafeRecord:
        """The record as analysts get it."""
        return await self._feed.safe(record.stream.partition(".")[0], _stored(record))

    async def seats(self, record: Record) -> tuple[str, ...] | None:
        """The actors in its match's seats, or None if it is no match's."""
        if record.stream.partition(".")[0] != MATCH or not record.version:
            return None
        created = await self._feed.opening(record.stream)
        return None if created is None else created.seats

    async def partitions(self) -> list[Partition]:
        """Those of every kind."""
        return [each for kind in self._feed.kinds for each in await partitions_of(self._redis, kind)]

    async def past(self, partition: Partition, since: int, events: Collection[str]) -> AsyncIterator[Record]:
        """The log's records from this time on that hold one of these event types, not yet screened."""
        interest = RecordFilter()
        interest.want(events)
        async for page in read_log_pages(self._redis, partition, id_before(f"{since}-0")):
            for record in interest.pick([fields for _, fields in page]):
                yield record


def _stored(record: Record) -> StoredRecord:
    return _STORED.decode(msgspec.json.encode(record))
