"""One partition's indexes of matches: lists such as "rated" or "with this seat", each in order of beginning.

They are made from the set of the partition's streams, by whoever finds them behind it. So a move costs no
more, workers of any release may share the store, and a store that has none gets them. They lie in the
partition's slot, and a rollback or a restore takes them back together with the matches.

The `running` index lists matches until they are seen to have ended. The `lasting` one lists them for good, so
it holds only their places, 7 bytes each, in chunks. A list may have too many matches, but never too few.
"""

import asyncio
import zlib
from collections.abc import AsyncIterator, Sequence
from importlib.resources import files
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec
from redis.asyncio import Redis

from runebus.bus.functions import Library
from runebus.bus.streams.reading import DamagedStream, read_entries
from runebus.store.topology import unconfirmed
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import Origin

PAGE = 200

ALL, RATED = "all", "rated"
# Matches whose first record couldn't be read. They could belong in any lasting list.
UNREAD = "unread"

# A match's time in ms, and then these bits of a checksum of its id, which tell most of one millisecond apart.
_CHECKSUM_BITS = 11
_PLACE_BYTES = 7
_LIBRARY = Library(files("runebus.matches").joinpath("index.lua").read_text())

Index: TypeAlias = Literal["running", "lasting"]


class Listed(NamedTuple):
    """Later matches compare as greater."""

    place: int
    stream: str

    @property
    def at(self) -> int:
        return self.place >> _CHECKSUM_BITS


NEWEST = Listed(2**53 - 1, "")


class Unfinished(NamedTuple):
    """`rules` are those that it began under."""

    stream: str
    game: str
    rules: int


class _Created(msgspec.Struct):
    """Only what every release writes."""

    game: str
    rules: int
    seats: list[str]
    rated: bool
    origin: Origin | None = None


class _FirstRecord(msgspec.Struct):
    events: list[msgspec.Raw]


def with_seat(actor: str) -> str:
    return f"seat:{actor}"


def rated_of(game: str) -> str:
    return f"{RATED}:{game}"


def of_game(game: str) -> str:
    return f"game:{game}"


def forks_of(stream: str) -> str:
    return f"fork:{stream}"


def first_at(at: int) -> Listed:
    """It is before every match of that millisecond."""
    return Listed(at << _CHECKSUM_BITS, "")


def place_of(stream: str, at: int) -> int:
    return at << _CHECKSUM_BITS | zlib.crc32(stream.encode()) % (1 << _CHECKSUM_BITS)


class PartitionIndex:
    def __init__(self, redis: Redis, partition: Partition) -> None:
        # Its answers only name matches, whose records are then read with the replicas' confirmation.
        self._redis: Any = unconfirmed(redis)
        self._keys = keys = PartitionKeys(partition)
        archive = ArchiveKeys(keys)
        self._names = [keys.indexed, keys.streams, archive.ended, archive.tombstones]
        self._names += [keys.live, keys.running_lists, keys.lasting_lists]
        self._catching_up = {"running": asyncio.Lock(), "lasting": asyncio.Lock()}
        self._dropped_until = b"0"

    async def lacks(self, index: Index) -> int:
        return int((await self._call("lacking", index, 1))[1])

    async def catch_up(self, index: Index) -> None:
        """Once it has returned, the index has every match that had begun when it was called."""
        async with self._catching_up[index]:
            while True:
                progress, count, page = await self._call("lacking", index, PAGE)
                if not count or not page:
                    return
                times = {name.decode(): int(at) for name, at in zip(page[::2], page[1::2], strict=True)}
                facts = await self._facts(index, times)
                newest = max(times.values())
                reached = f"{newest} {list(times.values()).count(newest)}"
                words = [word for stream, at in times.items() for word in (stream, at, facts.get(stream, ""))]
                if await self._call("add", index, progress, reached, *words) and count <= PAGE:
                    return

    async def keep_up(self) -> None:
        """Does now what readers would otherwise do when they come."""
        await self.catch_up("running")
        while until := await self._call("drop_ended_since", self._dropped_until, PAGE):
            self._dropped_until = until
        await self.catch_up("lasting")

    async def drop_ended(self, streams: Sequence[str]) -> list[str]:
        """Returns those that haven't ended."""
        return [stream.decode() for stream in await self._call("drop_ended", *streams)]

    async def unfinished(self) -> list[Unfinished]:
        await self.catch_up("running")
        scan = self._redis.hscan_iter(self._keys.live, count=PAGE)
        live = {stream.decode(): facts.decode().split(" ", 2) async for stream, facts in scan}
        streams = list(live)
        return [
            Unfinished(stream, live[stream][0], int(live[stream][1]))
            for start in range(0, len(streams), PAGE)
            for stream in await self.drop_ended(streams[start : start + PAGE])
        ]

    async def running(self, lists: Sequence[str], before: Listed, page_size: int) -> AsyncIterator[Listed]:
        """The matches of any of these lists, the newest first."""
        has_caught_up = False
        while True:
            bound = f"{before.place:016} {before.stream}"
            lacking, *pages = await self._call("read_running", bound, page_size, *lists)
            if lacking > 0 and not has_caught_up:
                await self.catch_up("running")
                has_caught_up = True
                continue
            members = {tuple(member.decode().split(" ")[-2:]) for page in pages for member in page}
            found = sorted((Listed(int(place), stream) for place, stream in members), reverse=True)
            for before in found[:page_size]:  # The next page begins after the last.
                yield before
            if len(found) < page_size:
                return

    async def lasting(self, name: str, before: Listed) -> AsyncIterator[Listed]:
        """The matches of one list, the newest first, as far as the index has got."""
        last = before.place
        while chunk := await self._call("read_lasting", name, last):
            packed = chunk.partition(b" ")[2]
            starts = range(0, len(packed), _PLACE_BYTES)
            places = [int.from_bytes(packed[start : start + _PLACE_BYTES]) for start in starts]
            for listed in await self._at({place for place in places if place <= last}):
                if listed < before:
                    yield listed
            last = places[0] - 1

    async def every(self, before: Listed) -> AsyncIterator[Listed]:
        """All matches, the newest first. It needs no index."""
        key, last = self._keys.streams, before.at
        while page := await self._redis.zrevrangebyscore(key, last, "-inf", 0, PAGE, withscores=True):
            # A millisecond's matches are ordered by their places, so it takes the oldest whole.
            oldest = int(page[-1][1])
            page += await self._redis.zrangebyscore(key, oldest, oldest, withscores=True)
            found = {Listed(place_of(name.decode(), int(at)), name.decode()) for name, at in page}
            for listed in sorted(found, reverse=True):
                if listed < before:
                    yield listed
            last = oldest - 1

    async def _at(self, places: set[int]) -> list[Listed]:
        times, pipeline = (
            {place >> _CHECKSUM_BITS for place in places},
            self._redis.pipeline(transaction=False),
        )
        for at in times:
            pipeline.zrangebyscore(self._keys.streams, at, at)
        begun = zip(times, await pipeline.execute(), strict=True)
        found = (Listed(place_of(name.decode(), at), name.decode()) for at, names in begun for name in names)
        return sorted((listed for listed in found if listed.place in places), reverse=True)

    async def _facts(self, index: Index, times: dict[str, int]) -> dict[str, str]:
        """As index.lua takes them. A start waits for the running index, so that never reads the archive."""
        streams = await self.drop_ended(list(times)) if index == "running" else list(times)
        pipeline = self._redis.pipeline(transaction=False)
        for stream in streams:
            pipeline.xrange(self._keys.stream(stream), count=1)
        facts = {}
        for stream, entries in zip(streams, await pipeline.execute(raise_on_error=False), strict=True):
            place = f"{place_of(stream, times[stream]):016}"
            if (created := await self._created(stream, entries)) is not None:
                lists = [ALL] if index == "running" else [of_game(created.game)]
                lists += [forks_of(created.origin.stream)] if created.origin else []
                lists += [RATED, rated_of(created.game)] if created.rated else []
                lists += map(with_seat, created.seats)
                facts[stream] = " ".join([created.game, str(created.rules), place, *lists])
            elif index == "lasting":
                facts[stream] = f"- 0 {place} {UNREAD}"
        return facts

    async def _created(self, stream: str, entries: Any) -> _Created | None:
        """None for a match that is damaged, which is left to `audit`."""
        try:
            if not entries or isinstance(entries, Exception):
                entries = [entry async for entry in read_entries(self._redis, stream, 0, 1)]
            record = msgspec.json.decode(entries[0][1][b"json"], type=_FirstRecord)
            return msgspec.json.decode(record.events[0], type=_Created)
        except (LookupError, ValueError, DamagedStream):
            return None

    async def _call(self, function: str, *args: str | bytes | int) -> Any:
        return await _LIBRARY.call(self._redis, function, self._names, *args)
