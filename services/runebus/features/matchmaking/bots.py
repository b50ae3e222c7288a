"""The server's bots: a watch of the match logs that has worker processes look at the matches that move.

The log's cursor doesn't wait for a bot to think. So each partition keeps a list of its live matches that have
bots, and whoever takes up the partition looks at all of them.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import msgspec
import structlog
from cachetools import FIFOCache
from redis.exceptions import RedisError

from runebus.extension import DamagedStream, Store, StoreUnavailable, Watcher, cancel_all
from runebus_contracts import match
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.matchmaking_keys import matches_with_bots
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record
from runebus_domain.kernel import AnyGame, RulesNotInstalled, actor_of, game_of, played_version
from runebus_domain.matchmaking.bot_seats import next_bot_move

NAME = "bots"
MAX_IGNORED = 100_000
RETRY_SECONDS = 0.5
# In a partition with this many matches, moves gather for so long, and the bots answer them in one batch.
MANY_MATCHES = 50
GATHER_SECONDS = 0.1
# A call begins no look after this much processor time, so that it stays a quick one.
CALL_SECONDS = 0.05

_FINISHED = type_name(match.MatchFinished)
_TAKEN_OVER = type_name(match.MatchSeatTakenOver)

log = structlog.get_logger()


class Bots(Watcher):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # Each partition's list: by match, its game and bots, which say how slow a look at it may be.
        self._listed: defaultdict[Partition, dict[str, str]] = defaultdict(dict)
        self._calls: defaultdict[Partition, set[asyncio.Task[None]]] = defaultdict(set)
        # The matches that are in a call, and whether each has moved since it was made.
        self._has_moved: dict[str, bool] = {}
        self._without_bots: FIFOCache[bytes, None] = FIFOCache(MAX_IGNORED)
        # Those that have none either, until a seat leaves.
        self._without_bots_yet: FIFOCache[str, None] = FIFOCache(MAX_IGNORED)

    def ignores(self, stream: bytes) -> bool:
        return stream in self._without_bots

    def gather_seconds(self, partition: Partition) -> float:
        return GATHER_SECONDS if len(self._listed[partition]) >= MANY_MATCHES else 0

    async def on_start(self, partition: Partition) -> None:
        stored: Any = await self.store.redis.hgetall(matches_with_bots(partition))
        self._listed[partition] = {stream.decode(): sort.decode() for stream, sort in stored.items()}
        self._look_soon(partition, self._listed[partition])

    async def on_stop(self, partition: Partition) -> None:
        # A call that ends meanwhile may start others.
        while calls := self._calls.pop(partition, None):
            await cancel_all(calls)
        for stream in [each for each in self._has_moved if partition_of(each) == partition]:
            del self._has_moved[stream]
        self._listed.pop(partition, None)
        # A rollback of the store may have lost a match, and its id may be used again.
        self._without_bots.clear()
        self._without_bots_yet.clear()

    async def on_records(self, records: list[Record]) -> None:
        partition = partition_of(records[0].stream)
        key, listed = matches_with_bots(partition), self._listed[partition]
        new: dict[str, str] = {}
        for record in records:
            is_known = record.stream in listed or record.stream in new
            if not is_known and (sort := await self._sort_if_bots(record)):
                new[record.stream] = sort
        if new:
            await self.store.redis.hset(key, mapping=new)  # type: ignore[arg-type]  # Its keys are invariant.
            listed.update(new)
        latest = {record.stream: record for record in records if record.stream in listed}
        for record in (each for each in records if each.stream in listed):
            name = listed[record.stream].partition(" ")[0]
            if not self._can_read(name, record):
                # The record is kept for a process that has them.
                raise RulesNotInstalled(f"{record.stream} needs newer rules of {name}", record.stream)
        ended = []
        for stream, record in latest.items():
            if record.events and record.events[-1]["type"] == _FINISHED:
                ended.append(stream)
                del listed[stream]
        self._look_soon(partition, latest)
        if ended:
            await self.store.redis.hdel(key, *ended)

    def _can_read(self, name: str, record: Record) -> bool:
        if (game := self.store.games.get(name)) is None or record.rules > game.rules:
            return False
        return _event_names(game).issuperset(event["type"] for event in record.events)

    async def _sort_if_bots(self, record: Record) -> str | None:
        stream = record.stream
        is_taken_over = any(event["type"] == _TAKEN_OVER for event in record.events)
        if stream.encode() in self._without_bots or (stream in self._without_bots_yet and not is_taken_over):
            return None
        first = [record] if record.version == 1 else await self._first_record(stream)
        created = first[0].events[0] if first else {}
        bots = [*created.get("bots", ()), created.get("stand_in") if is_taken_over else None]
        if names := sorted({name for name in bots if name}):
            return f"{created['game']} bot {', '.join(names)}"
        if created.get("stand_in"):
            self._without_bots_yet[stream] = None
        else:
            self._without_bots[stream.encode()] = None
        return None

    async def _first_record(self, stream: str) -> list[Record]:
        try:
            return [record async for record in self.store.records(stream, until=1)]
        except DamagedStream as damage:
            log.error("a bot can't move", stream=stream, cause=repr(damage))
            return []

    def _look_soon(self, partition: Partition, streams: Iterable[str]) -> None:
        """Matches of one sort share a call."""
        listed, by_sort = self._listed[partition], defaultdict(list)
        for stream in (each for each in streams if each in listed):
            is_in_call = self._has_moved[stream] = stream in self._has_moved
            if not is_in_call:
                by_sort[listed[stream]].append(stream)
        for sort, together in by_sort.items():
            self._start_call(partition, sort, together)

    def _start_call(self, partition: Partition, sort: str, streams: list[str]) -> None:
        call = asyncio.create_task(self._call(partition, sort, streams))
        self._calls[partition].add(call)
        call.add_done_callback(self._calls[partition].discard)

    async def _call(self, partition: Partition, sort: str, streams: list[str]) -> None:
        """Each match is either done with or handed to another call."""
        try:
            left = await self.store.in_worker(sort, move_if_due, streams)
        except (StoreUnavailable, RedisError, OSError):
            await asyncio.sleep(RETRY_SECONDS)
            left = Left(together=streams, alone=[])
        except Exception as crash:
            left = Left(together=[], alone=streams if len(streams) > 1 else [])
            if not left.alone:
                # Its turn timer will end the match.
                log.error("a bot can't move", stream=streams[0], cause=repr(crash))
        for stream in left.alone:
            self._start_call(partition, sort, [stream])
        if left.together:
            self._start_call(partition, sort, left.together)
        handed_on = {*left.together, *left.alone}
        moved = [stream for stream in streams if stream not in handed_on and self._has_moved.pop(stream)]
        self._look_soon(partition, moved)


@lru_cache(maxsize=256)
def _event_names(game: AnyGame) -> frozenset[str]:
    own = (event for version in (game, *game.earlier) for event in version.events)
    return frozenset(map(type_name, (*own, *match.EVENTS)))


# The rest runs in a worker process.


class Left(NamedTuple):
    """The matches that a call had no time for, and those that need a call of their own."""

    together: list[str]
    alone: list[str]


class _ThinksInSteps(BaseException):
    """Not an `Exception`, which a bot might catch."""


def _refuse_steps(count: int) -> NoReturn:
    raise _ThinksInSteps


async def move_if_due(store: Store, streams: list[str]) -> Left:
    """Sends the moves together. A bot that fails or thinks in steps is left, so that it holds up no other."""
    is_shared, moves, alone, looked = len(streams) > 1, [], [], 0
    for stream in streams:
        looked += 1
        try:
            if move := await _due_move(store, stream, _refuse_steps if is_shared else store.steps):
                moves.append(move)
        except (Exception, _ThinksInSteps):
            if not is_shared:
                raise
            alone.append(stream)
        if store.seconds_in_worker() > CALL_SECONDS:
            break
    await store.publish(moves)
    return Left(streams[looked:], alone)


async def _due_move(store: Store, stream: str, steps: Callable[[int], Iterable[int]]) -> Envelope | None:
    """It takes the match as it is now, which may be further on than the log."""
    step = await store.current_step(stream)
    state = step.state
    if state.finished is not None:
        await store.redis.hdel(matches_with_bots(partition_of(stream)), stream)
        return None
    version = played_version(state.side, step.record.version)
    game, content = game_of(store.games, state.created), await store.matches.content(state)
    move = store.within_budget(
        step.record, f"{game.name} bot", lambda: next_bot_move(game, state, version, content, steps)
    )
    if move is None:
        return None
    seat, command = move
    # If somebody else moves first this is refused, and their record brings the bot back to look again.
    body = msgspec.to_builtins(command)
    return Envelope(f"{NAME}:{version}", stream, actor_of(state, seat), body, expect=version)
