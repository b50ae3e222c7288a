"""Each partition lists its tournaments: those that aren't over by their start, and the rest by their end.

It also lists those that each player has entered.
"""

from collections.abc import Callable
from typing import Any, Literal

from runebus.extension import Record, Store, Watcher, events_in
from runebus_contracts import tournaments as messages
from runebus_contracts.ids import Partition, partition_of

EVENTS = (
    messages.TournamentCreated,
    messages.TournamentFinished,
    messages.TournamentCancelled,
    messages.EntrantJoined,
)

Which = Literal["current", "past"]


def _key(partition: Partition, which: Which) -> str:
    # In the partition's slot, so that a rollback takes the list back with the records.
    return f"rb:{{{partition}}}:{which}_tournaments"


def _entered_key(partition: Partition, player: str) -> str:
    return f"rb:{{{partition}}}:tournaments_of:{player}"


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
                elif isinstance(event, messages.EntrantJoined):
                    await redis.zadd(_entered_key(partition, event.player), {record.stream: record.at})
                else:
                    await redis.zadd(_key(partition, "past"), {record.stream: -record.at})
                    await redis.zrem(_key(partition, "current"), record.stream)


async def listed(store: Store, which: Which, count: int) -> list[str]:
    """The first to start, or the last to have ended."""
    return (await _merged(store, lambda partition: _key(partition, which), count - 1))[:count]


async def entered_by(store: Store, player: str) -> list[str]:
    """In the order of their joining."""
    return await _merged(store, lambda partition: _entered_key(partition, player), -1)


async def _merged(store: Store, key: Callable[[Partition], str], last: int) -> list[str]:
    found: list[Any] = []
    for number in range(await store.with_content(lambda sources: sources.partitions())):
        found += await store.redis.zrange(key(Partition(messages.KIND, number)), 0, last, withscores=True)
    return [stream.decode() for stream, _ in sorted(found, key=lambda each: each[::-1])]
