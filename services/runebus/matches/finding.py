"""Finds matches by their status, players and game, at a cost that doesn't grow with the store."""

import asyncio
import re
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
from runebus.matches.listing import Summary, summaries
from runebus.store.shared_reads import SharedReads
from runebus.store.topology import unconfirmed
from runebus.tasks import cancel_all
from runebus_contracts.ids import STREAM, Partition, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import KIND

# One page of a search reads no more matches than this, and goes on for no longer.
MAX_MATCHES_SEARCHED = 10_000
MAX_SEARCH_SECONDS = 5
# Matches whose records are read in one call.
MOST_READ = 25
# While the lasting index lacks more than this, as after an upgrade, a search goes through all matches.
MOST_CAUGHT_UP = 1_000
KEEP_UP_SECONDS = 0.5

_PLACE = re.compile(r"[0-9]{1,16}")


class MatchFilter(Struct, frozen=True, kw_only=True):
    """`seen_by` leaves only that player's own matches, and rated ones. Times are in ms since 1970."""

    game: str | None = None
    status: Literal["running", "finished"] | None = None
    player: str | None = None
    # A seat that will do as well as `player`'s.
    or_seat: str | None = None
    seen_by: str | None = None
    hidden_games: Collection[str] = ()
    id_part: str = ""
    forks_of: str | None = None
    since: int = 0
    until: int | None = None

    def admits(self, match: Summary) -> bool:
        return (
            (match.rated or self.seen_by in (None, *match.seats))
            and match.game not in self.hidden_games
            and self.game in (None, match.game)
            and self.status in (None, match.status)
            and (self.player in (None, *match.seats) or self.or_seat in match.seats)
            and self.id_part in match.stream
            and self.forks_of in (None, match.origin and match.origin.stream)
            and match.created_at >= self.since
            and (self.until is None or match.created_at < self.until)
        )

    def lists(self) -> list[str]:
        """Those that between them have all that it admits, or none if no list narrows the search."""
        if self.forks_of is not None:
            names = [index.forks_of(self.forks_of)]
        elif self.player is not None:
            names = [index.with_seat(seat) for seat in {self.player, self.or_seat or self.player}]
        elif self.seen_by is not None:
            names = [
                index.with_seat(self.seen_by),
                index.RATED if self.game is None else index.rated_of(self.game),
            ]
        elif self.status == "running":
            names = [index.ALL]
        else:
            names = [] if self.game is None else [index.of_game(self.game)]
        return [name.replace(" ", "?") for name in names]


class Found(Struct):
    """A page of a search. `next` is the `before` of the one after it, and None if the search is finished.

    A page that stopped short has `searched_to`, the time to which it got. `unreadable` matches were left out.
    """

    matches: list[Summary] = []
    next: str | None = None
    searched_to: int | None = None
    searched: int = 0
    unreadable: int = 0


class MatchFinder:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._indexes: dict[Partition, PartitionIndex] = {}
        self._summaries = SharedReads(partial(summaries, redis), MOST_READ)
        self._partitions = SharedReads(self._partitions_of_each)

    async def candidates(
        self, wanted: MatchFilter, before: str | None = None, expected: int = MOST_READ
    ) -> AsyncIterator[Summary]:
        """Every match that `wanted` admits, and maybe others, the newest first.

        `before` is a match, which is passed over with all newer ones. It reads `expected` at a time.
        """
        size = min(expected, MOST_READ)
        async for page in pages_of(self._listed(wanted, before, size), size):
            for match in filter(None, await self._read(page, wanted)):
                yield match

    async def search(self, wanted: MatchFilter, before: str | None, limit: int) -> Found:
        """One page, the newest first."""
        found, size, clock = Found(), min(limit + 1, MOST_READ), asyncio.get_running_loop().time
        deadline = None
        async for page in pages_of(self._listed(wanted, before, size), size):
            if found.searched >= MAX_MATCHES_SEARCHED or (deadline is not None and clock() > deadline):
                # A place, since the match that is there may be one whose id the caller must not learn.
                found.next, found.searched_to = str(page[0].place), page[0].at
                break
            deadline = deadline or clock() + MAX_SEARCH_SECONDS
            for match in await self._read(page, wanted):
                found.searched += 1
                if match is None:
                    found.unreadable += 1
                elif wanted.admits(match):
                    if len(found.matches) == limit:
                        found.next = found.matches[-1].stream
                        return found
                    found.matches.append(match)
        return found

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

    async def _partitions_of_each(self, kinds: list[str]) -> list[list[Partition]]:
        return [await partitions_of(self._redis, kind) for kind in kinds]

    def _index(self, partition: Partition) -> PartitionIndex:
        if partition not in self._indexes:
            self._indexes[partition] = PartitionIndex(self._redis, partition)
        return self._indexes[partition]

    async def _read(self, page: Sequence[Listed], wanted: MatchFilter) -> list[Summary | None]:
        found = await self._summaries.read([each.stream for each in page if wanted.id_part in each.stream])
        if wanted.status == "running":
            ended = [match.stream for match in found if match and match.status != "running"]
            for partition in set(map(partition_of, ended)):
                await self._index(partition).drop_ended([s for s in ended if partition_of(s) == partition])
        await asyncio.sleep(0)
        return found

    async def _listed(self, wanted: MatchFilter, before: str | None, size: int) -> AsyncIterator[Listed]:
        lists = wanted.lists()
        (partitions,) = await self._partitions.read([KIND])
        indexes = [self._index(each) for each in partitions]
        if (bound := await self._bound(before)) is None:
            return
        if wanted.until is not None:
            bound = min(bound, index.first_at(wanted.until))
        # A match's whole id needs no search.
        if wanted.id_part and (only := await self._place_of(wanted.id_part)):
            if only < bound:
                yield only
            return
        if wanted.status == "running":
            sources = [each.running(lists, bound, size) for each in indexes]
        elif lists and await _catch_up_if_near(indexes):
            sources = [each.lasting(name, bound) for each in indexes for name in (*lists, index.UNREAD)]
        else:
            sources = [each.every(bound) for each in indexes]
        async for listed in merge_descending(sources):
            if listed.at < wanted.since:
                return
            yield listed

    async def _bound(self, before: str | None) -> Listed | None:
        if before is None:
            return NEWEST
        if _PLACE.fullmatch(before):
            return min(Listed(int(before), "~"), NEWEST)
        return await self._place_of(before)

    async def _place_of(self, stream: str) -> Listed | None:
        """None if there is no such match."""
        if not (stream.startswith(f"{KIND}.") and re.fullmatch(STREAM, stream)):
            return None
        at: Any = await self._redis.zscore(PartitionKeys(partition_of(stream)).streams, stream)
        return None if at is None else Listed(index.place_of(stream, int(at)), stream)


async def _catch_up_if_near(indexes: Sequence[PartitionIndex]) -> bool:
    for each in indexes:
        if (lacking := await each.lacks("lasting")) > MOST_CAUGHT_UP:
            return False
        if lacking:
            await each.catch_up("lasting")
    return True
