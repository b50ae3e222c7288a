"""Finds matches by their status, players and game, at a cost that doesn't grow with the store."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, Literal

from msgspec import Struct
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.partitions import partitions_of
from runebus.errors import RunebusError
from runebus.iterators import merge_descending, pages_of
from runebus.matches import index
from runebus.matches.index import NEWEST, Listed, PartitionIndex, Unfinished
from runebus.matches.listing import Summary, streams_before, summaries
from runebus.store.shared_reads import SharedReads
from runebus.store.topology import unconfirmed
from runebus.tasks import cancel_all
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import KIND

# One request reads no more matches than this.
MAX_MATCHES_SEARCHED = 10_000
# Matches whose records are read in one call.
MOST_READ = 25
# While the lasting index lacks more than this, as after an upgrade, a search goes through all matches.
MOST_CAUGHT_UP = 1_000
KEEP_UP_SECONDS = 0.5


class MatchFilter(Struct, frozen=True, kw_only=True):
    """`seen_by` leaves only that player's own matches, and rated ones."""

    game: str | None = None
    status: Literal["running", "finished"] | None = None
    player: str | None = None
    seen_by: str | None = None
    hidden_games: Collection[str] = ()

    def admits(self, match: Summary) -> bool:
        return (
            (match.rated or self.seen_by in (None, *match.seats))
            and match.game not in self.hidden_games
            and self.game in (None, match.game)
            and self.status in (None, match.status)
            and self.player in (None, *match.seats)
        )

    def lists(self) -> list[str]:
        """Those that between them have all that it admits, or none if no list narrows the search."""
        if self.player is not None:
            return [index.with_seat(self.player.replace(" ", "?"))]
        if self.seen_by is not None:
            rated = index.RATED if self.game is None else index.rated_of(self.game.replace(" ", "?"))
            return [index.with_seat(self.seen_by), rated]
        return [index.ALL] if self.status == "running" else []


class MatchFinder:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._indexes: dict[Partition, PartitionIndex] = {}
        self._summaries = SharedReads(partial(summaries, redis), MOST_READ)

    async def candidates(
        self, wanted: MatchFilter, before: str | None = None, expected: int = MOST_READ
    ) -> AsyncIterator[Summary]:
        """Every match that `wanted` admits, and maybe others, the newest first.

        `before` is a match, which is passed over with all newer ones. It reads `expected` at a time.
        """
        size = min(expected, MOST_READ)
        async for page in pages_of(self._streams(wanted, before, size), size):
            for match in await self._read(page, wanted):
                yield match
            await asyncio.sleep(0)

    async def unfinished(self) -> list[Unfinished]:
        partitions = await partitions_of(unconfirmed(self._redis), KIND)
        return [match for each in partitions for match in await self._index(each).unfinished()]

    @asynccontextmanager
    async def keeping_up(self) -> AsyncIterator[None]:
        """Keeps the indexes from falling behind, so that neither a reader nor a start has much to do."""

        async def keep_up() -> None:
            while True:
                await asyncio.sleep(KEEP_UP_SECONDS)
                with suppress(RedisError):
                    for partition in await partitions_of(self._redis, KIND):
                        with suppress(RunebusError):
                            await self._index(partition).keep_up()

        keeper = asyncio.create_task(keep_up())
        try:
            yield
        finally:
            await cancel_all([keeper])

    def _index(self, partition: Partition) -> PartitionIndex:
        if partition not in self._indexes:
            self._indexes[partition] = PartitionIndex(self._redis, partition)
        return self._indexes[partition]

    async def _read(self, streams: Sequence[str], wanted: MatchFilter) -> list[Summary]:
        found = [match for match in await self._summaries.read(streams) if match is not None]
        if wanted.status == "running":
            ended = [match.stream for match in found if match.status != "running"]
            for partition in set(map(partition_of, ended)):
                await self._index(partition).drop_ended([s for s in ended if partition_of(s) == partition])
        return found

    async def _streams(self, wanted: MatchFilter, before: str | None, size: int) -> AsyncIterator[str]:
        lists = wanted.lists()
        indexes = [self._index(each) for each in await partitions_of(self._redis, KIND)]
        if (bound := await self._listed(before)) is None:
            return
        if wanted.status == "running":
            sources = [each.running(lists, bound, size) for each in indexes]
        elif lists and await _catch_up_if_near(indexes):
            sources = [each.lasting(name, bound) for each in indexes for name in (*lists, index.UNREAD)]
        else:
            async for stream in streams_before(self._redis, before):
                yield stream
            return
        async for listed in merge_descending(sources):
            yield listed.stream

    async def _listed(self, stream: str | None) -> Listed | None:
        """None if there is no such match."""
        if stream is None:
            return NEWEST
        try:
            at: Any = await self._redis.zscore(PartitionKeys(partition_of(stream)).streams, stream)
        except ValueError:
            return None
        return None if at is None else Listed(index.place_of(stream, int(at)), stream)


async def _catch_up_if_near(indexes: Sequence[PartitionIndex]) -> bool:
    for each in indexes:
        if (lacking := await each.lacks("lasting")) > MOST_CAUGHT_UP:
            return False
        if lacking:
            await each.catch_up("lasting")
    return True
