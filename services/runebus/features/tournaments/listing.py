"""Each partition lists its tournaments: those that aren't over by their start, and the rest by their end."""

from typing import Any, Literal

from runebus.extension import Record, Store, Watcher, events_in
from runebus_contracts import tournaments as messages
from runebus_contracts.ids import Partition, partition_of

EVENTS = (messages.TournamentCreated, messages.TournamentFinished, messages.TournamentCancelled)

Which = Literal["current", "past"]


def _key(partition: Partition, which: Which) -> str:
    # In the partition's slot, so that a rollback takes the list back with the records.
    return f"rb:{{{partition}}}:{which}_tournaments"


class Lists(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        redis = self.store.redis
        for record in records:
            partition = partition_of(record.stream)
            for event in events_in(record, *EVENTS):
                if isinstance(event, messages.TournamentCreated):
                    await redis.zadd(
                        _key(partition, "current"), {record.stream: event.terms.starts_at or record.at}
                    )
                else:
                    await redis.zadd(_key(partition, "past"), {record.stream: -record.at})
                    await redis.zrem(_key(partition, "current"), record.stream)


async def listed(store: Store, which: Which, count: int) -> list[str]:
    """The first to start, or the last to have ended."""
    found: list[Any] = []
    for number in range(await store.with_content(lambda sources: sources.partitions())):
        key = _key(Partition(messages.KIND, number), which)
        found += await store.redis.zrange(key, 0, count - 1, withscores=True)
    return [stream.decode() for stream, _ in sorted(found, key=lambda each: each[::-1])[:count]]
