"""The server's bots: a watch of the match logs that has a worker process look at each match that moves.

The log's cursor doesn't wait for a bot to think. So each partition keeps a list of its live matches that have
bots, and whoever takes up the partition looks at all of them.
"""

import asyncio
from collections import defaultdict
from functools import lru_cache
from typing import Any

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

_FINISHED = type_name(match.MatchFinished)
_TAKEN_OVER = type_name(match.MatchSeatTakenOver)

log = structlog.get_logger()


class Bots(Watcher):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # Each partition's list: by match, its game and bots, which say how slow a look at it may be.
        self._listed: defaultdict[Partition, dict[str, str]] = defaultdict(dict)
        self._looking: dict[str, asyncio.Task[None]] = {}
        self._moved: set[str] = set()
        self._without_bots: FIFOCache[bytes, None] = FIFOCache(MAX_IGNORED)
        # Those that have none either, until a seat leaves.
        self._without_bots_yet: FIFOCache[str, None] = FIFOCache(MAX_IGNORED)

    def ignores(self, stream: bytes) -> bool:
        return stream in self._without_bots

    async def on_start(self, partition: Partition) -> None:
        stored: Any = await self.store.redis.hgetall(matches_with_bots(partition))
        self._listed[partition] = {stream.decode(): sort.decode() for stream, sort in stored.items()}
        for stream, sort in self._listed[partition].items():
            self._look_soon(stream, sort)

    async def on_stop(self, partition: Partition) -> None:
        streams = [stream for stream in self._looking if partition_of(stream) == partition]
        await cancel_all([self._looking.pop(stream) for stream in streams])
        self._moved.difference_update(streams)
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
            else:
                self._look_soon(stream, listed[stream])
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

    def _look_soon(self, stream: str, sort: str) -> None:
        self._moved.add(stream)
        if stream not in self._looking:
            self._looking[stream] = asyncio.create_task(self._look(stream, sort))

    async def _look(self, stream: str, sort: str) -> None:
        """Again and again, for as long as the match moves meanwhile."""
        while stream in self._moved:
            self._moved.remove(stream)
            try:
                await self.store.in_worker(sort, move_if_due, stream)
            except (StoreUnavailable, RedisError, OSError):
                self._moved.add(stream)
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as crash:
                # Its turn timer will end the match.
                log.error("a bot can't move", stream=stream, cause=repr(crash))
        self._looking.pop(stream, None)


@lru_cache(maxsize=256)
def _event_names(game: AnyGame) -> frozenset[str]:
    own = (event for version in (game, *game.earlier) for event in version.events)
    return frozenset(map(type_name, (*own, *match.EVENTS)))


async def move_if_due(store: Store, stream: str) -> None:
    """Runs in a worker process. It takes the match as it is now, which may be further on than the log."""
    step = await store.current_step(stream)
    state = step.state
    if state.finished is not None:
        await store.redis.hdel(matches_with_bots(partition_of(stream)), stream)
        return
    version = played_version(state.side, step.record.version)
    game, content = game_of(store.games, state.created), await store.matches.content(state)
    move = store.within_budget(
        step.record, f"{game.name} bot", lambda: next_bot_move(game, state, version, content, store.steps)
    )
    if move is not None:
        seat, command = move
        # If somebody else moves first this is refused, and their record brings the bot back to look again.
        body = msgspec.to_builtins(command)
        await store.publish(
            [Envelope(f"{NAME}:{version}", stream, actor_of(state, seat), body, expect=version)]
        )
