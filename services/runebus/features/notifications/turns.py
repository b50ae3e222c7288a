"""Tells a player that it is their turn, once a match has stood still and they have left or are slow.

A move is never decoded or folded for this. It only resets its match's time in memory. The store lists the
matches that are yet to be looked at, so whoever takes up the partition goes on with them.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import msgspec
import structlog
from redis.exceptions import RedisError

from runebus.extension import DamagedStream, MatchStep, Store, StoreUnavailable, Watcher, cancel_all
from runebus_contracts.envelope import Envelope, SendCommand
from runebus_contracts.ids import Partition
from runebus_contracts.match import MatchFinished
from runebus_contracts.messages import type_name
from runebus_contracts.notifications import KEEP_SECONDS, SERVICE, end_notification, notify
from runebus_contracts.players import is_player
from runebus_domain.kernel import actor_of, game_of, waiting_seats
from runebus_domain.notifications.reactions import your_turn

# After so many seconds without a move, a player who is offline is told. At the last, so is any other.
LOOKS = (10.0, 30.0, 60.0, 120.0)
SWEEP_SECONDS = 1.0
PAGE = 200

_FINISHED = type_name(MatchFinished)
_STORE_ERRORS = (StoreUnavailable, RedisError, OSError)
_TOLD = msgspec.json.Decoder(dict[str, int])

log = structlog.get_logger()


@dataclass(slots=True)
class Watched:
    moved_at: float = 0.0
    # How many of `LOOKS` it has had since then.
    looks: int = 0
    has_finished: bool = False
    # Those who have been told of their turn, each with the match's version then.
    told: dict[str, int] = field(default_factory=dict)
    # Whether one of them may have moved since the last look.
    is_told_stale: bool = False
    players: tuple[str, ...] | None = None

    def is_due(self, now: float) -> bool:
        return self.has_finished or self.is_told_stale or now >= self.moved_at + LOOKS[self.looks]


class Turns(Watcher):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._partitions: dict[Partition, tuple[PartitionTurns, asyncio.Task[None]]] = {}

    async def on_start(self, partition: Partition) -> None:
        turns = PartitionTurns(self.store, partition)
        await turns.load()
        self._partitions[partition] = turns, asyncio.create_task(turns.keep_looking())

    async def on_stop(self, partition: Partition) -> None:
        if running := self._partitions.pop(partition, None):
            await cancel_all([running[1]])

    async def on_changed(self, partition: Partition, streams: Mapping[str, Sequence[str]]) -> None:
        await self._partitions[partition][0].note_moves(streams)


class PartitionTurns:
    def __init__(self, store: Store, partition: Partition) -> None:
        self._store = store
        self._redis: Any = store.redis
        # A set of the watched matches, and a hash from a match to its `told`.
        self._watched_key, self._told_key = (
            f"rb:{{{partition}}}:turns:{name}" for name in ("watched", "told")
        )
        self._watched: dict[str, Watched] = {}
        self._has_any = asyncio.Event()
        # Or a look could unlist a match that has just moved.
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        streams = [each.decode() async for each in self._redis.sscan_iter(self._watched_key, count=PAGE)]
        for start in range(0, len(streams), PAGE):
            await self._watch(streams[start : start + PAGE])

    async def note_moves(self, streams: Mapping[str, Sequence[str]]) -> None:
        async with self._lock:
            if new := [stream for stream in streams if stream not in self._watched]:
                await self._redis.sadd(self._watched_key, *new)
                await self._watch(new)
            now = monotonic()
            for stream, types in streams.items():
                watched = self._watched[stream]
                watched.moved_at, watched.looks, watched.is_told_stale = now, 0, bool(watched.told)
                watched.has_finished = _FINISHED in types

    async def _watch(self, streams: list[str]) -> None:
        for stream, told in zip(streams, await self._redis.hmget(self._told_key, streams), strict=True):
            self._watched[stream] = Watched(
                monotonic(), told=_TOLD.decode(told or b"{}"), is_told_stale=bool(told)
            )
        self._has_any.set()

    async def keep_looking(self) -> None:
        while True:
            await self._has_any.wait()
            await asyncio.sleep(SWEEP_SECONDS)
            now = monotonic()
            due = [stream for stream, watched in self._watched.items() if watched.is_due(now)]
            try:
                for start in range(0, len(due), PAGE):
                    async with self._lock:
                        await self._look_at(due[start : start + PAGE])
            except _STORE_ERRORS:
                continue
            if not self._watched:
                self._has_any.clear()

    async def _look_at(self, streams: list[str]) -> None:
        now = monotonic()
        due = {stream: watched for stream in streams if (watched := self._watched[stream]).is_due(now)}
        for stream, watched in due.items():
            if watched.players is None and not watched.has_finished:
                watched.players = await self._players_in(stream)
        online = await self._store.online(each for watched in due.values() for each in watched.players or ())
        done = []
        for stream, watched in due.items():
            looks = sum(now >= watched.moved_at + seconds for seconds in LOOKS)
            is_last = looks == len(LOOKS)
            to_tell = {each for each in watched.players or () if looks and (is_last or each not in online)}
            is_settled = watched.has_finished or not watched.players
            if watched.is_told_stale or (to_tell and not is_settled):
                is_settled = await self._tell(stream, watched, to_tell)
            if is_settled or is_last:
                done.append(stream)
            else:
                watched.looks, watched.is_told_stale = looks, False
        if done:
            await self._redis.srem(self._watched_key, *done)
            for stream in done:
                del self._watched[stream]

    async def _players_in(self, stream: str) -> tuple[str, ...]:
        try:
            first = [record async for record in self._store.records(stream, until=1)]
        except DamagedStream as damage:
            log.error("can't tell whose turn it is", stream=stream, cause=repr(damage))
            return ()
        return tuple(seat for record in first for seat in record.events[0]["seats"] if is_player(seat))

    async def _tell(self, stream: str, watched: Watched, to_tell: set[str]) -> bool:
        """Returns whether all whom the match waits for have been told."""
        try:
            step = await self._store.current_step(stream)
            waiting = await self._waiting_in(step)
            # A player whose move was answered at once is awaited again, but for another turn.
            after, told = min(watched.told.values(), default=step.record.version), dict(watched.told)
            async for record in self._store.records(stream, after, step.record.version):
                if record.version > told.get(record.actor, record.version):
                    del told[record.actor]
        except _STORE_ERRORS:
            raise
        except Exception as crash:
            log.error("can't tell whose turn it is", stream=stream, cause=repr(crash))
            return True
        told = {player: version for player, version in told.items() if player in waiting}
        ended = {player: version for player, version in watched.told.items() if player not in told}
        told = dict.fromkeys(sorted(to_tell & waiting), step.record.version) | told
        # In this order, no crash leaves a notification that nothing will end. Each id is applied only once.
        await self._store.publish(
            _envelope(f"turn-end:{stream}@{version}", end_notification(player, stream))
            for player, version in ended.items()
        )
        if told != watched.told:
            if told:
                await self._redis.hset(self._told_key, stream, msgspec.json.encode(told))
            else:
                await self._redis.hdel(self._told_key, stream)
            watched.told = told
        notice = your_turn(stream, step.state.created.game)
        await self._store.publish(
            _envelope(f"turn:{stream}@{version}", notify(player, notice)) for player, version in told.items()
        )
        return waiting <= told.keys()

    async def _waiting_in(self, step: MatchStep) -> set[str]:
        state = step.state
        # When the service first runs, it reads of matches that were abandoned long ago.
        is_abandoned = await self._store.now() > step.record.at + KEEP_SECONDS * 1000
        if state.finished is not None or is_abandoned or state.created.game in self._store.hidden:
            return set()
        game, content = game_of(self._store.games, state.created), await self._store.matches.content(state)
        seats = self._store.within_budget(step.record, "waiting", lambda: waiting_seats(game, state, content))
        return {actor for seat in seats if is_player(actor := actor_of(state, seat))}


def _envelope(id: str, send: SendCommand) -> Envelope:
    return Envelope(id, send.stream, f"service.{SERVICE}", msgspec.to_builtins(send.command))
