"""Turns records into messages, and puts them in the outboxes of the webhooks that want them."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

import msgspec
import structlog

from runebus.extension import Record, Store, Watcher
from runebus.extension.screening import Screening
from runebus.features.webhooks.endpoints import Endpoint, all_endpoints
from runebus.features.webhooks.outbox import PAGE, Gap, Message, Outbox
from runebus_contracts.ids import Partition, partition_of

_EPOCH = datetime.fromtimestamp(0, UTC)

log = structlog.get_logger()


async def messages_of(
    screening: Screening, record: Record, endpoints: Sequence[Endpoint]
) -> list[list[Message]]:
    """For each webhook. They hold only what analysts see, and come out the same whenever they are made."""
    found: list[list[Message]] = [[] for _ in endpoints]
    if all(record.at < each.since for each in endpoints):
        return found
    safe, seats = await screening.safe(record), await screening.seats(record)
    about = {"stream": safe.stream, "version": safe.version, "actor": safe.actor}
    of_match = {} if seats is None else {"game": safe.game, "seats": seats}
    timestamp = (_EPOCH + timedelta(milliseconds=record.at)).isoformat(timespec="milliseconds")
    for index, event in enumerate(safe.events):
        for endpoint, messages in zip(endpoints, found, strict=True):
            if event["type"] in endpoint.events and record.at >= endpoint.since:
                data = {**about, **of_match, "index": index, "event": event}
                body = {"type": event["type"], "timestamp": timestamp.replace("+00:00", "Z"), "data": data}
                messages.append(
                    Message(_id_of(endpoint, record, index), record.at, msgspec.json.encode(body))
                )
    return found


def _id_of(endpoint: Endpoint, record: Record, index: int) -> str:
    # After a restore from a backup, the same version can be another record. Its time tells them apart.
    name = f"{record.stream} {record.version} {record.at} {index}"
    return "msg_" + hashlib.blake2b(name.encode(), key=endpoint.salt.encode(), digest_size=12).hexdigest()


class Collector(Watcher):
    """It only stores, so no receiver can hold a log's reading up."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._screening = Screening(store)
        self._full: set[str] = set()

    async def wanted_events(self, partition: Partition) -> Collection[str]:
        return {name for endpoint in await all_endpoints(self.store) for name in endpoint.events}

    async def on_records(self, records: list[Record]) -> None:
        endpoints, partition = await all_endpoints(self.store), partition_of(records[0].stream)
        made = [await messages_of(self._screening, record, endpoints) for record in records]
        for endpoint, lists in zip(endpoints, zip(*made, strict=True), strict=True):
            if not (messages := [message for each in lists for message in each]):
                continue
            if not await Outbox(self.store, endpoint.id).add(partition, messages):
                self._full.discard(endpoint.id)
            elif endpoint.id not in self._full:
                self._full.add(endpoint.id)
                log.warning("a webhook's outbox is full; its events wait in the logs", webhook=endpoint.id)


async def fill_gap(screening: Screening, endpoint: Endpoint, outbox: Outbox, gap: Gap) -> bool:
    """Moves a page of a gap from the log into the outbox. Returns False if there is no room."""
    count, size = await outbox.room()
    if min(count, size) <= 0:
        return False
    messages: list[Message] = []
    rest = None
    async for record in screening.past(gap.partition, gap.start, endpoint.events):
        if record.at > gap.end:
            break
        # A gap begins at a time, so all of one millisecond go together.
        if (len(messages) >= min(count, PAGE) or size <= 0) and record.at > messages[-1].at:
            rest = record.at
            break
        (new,) = await messages_of(screening, record, [endpoint])
        messages += new
        size -= sum(len(each.body) for each in new)
    await outbox.add(gap.partition, messages, past_limit=True)
    await outbox.narrow_gap(gap, rest)
    return True
