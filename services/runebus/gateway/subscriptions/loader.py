"""Reads a stream's present and its past from the store."""

import asyncio
from collections.abc import AsyncIterator
from operator import itemgetter
from typing import Any

from cachetools import LRUCache

from runebus.bus.budget import GUARD
from runebus.bus.job import Bus
from runebus.bus.partitions import partition_count
from runebus.bus.streams import reading as streams
from runebus.bus.streams.folding import Fold
from runebus.bus.worker.reading import AggregateReader
from runebus.errors import RunebusError
from runebus.gateway.access.kind import OpenKind, StreamVersion
from runebus.gateway.denial import Denied, Outdated, busy
from runebus.gateway.socket.outbox import as_text
from runebus.gateway.subscriptions.checkpoints import EVERY, Checkpoints
from runebus.gateway.subscriptions.visibility import FROM_EVENTS, Visibility
from runebus.store.connection import Entry
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.ids import partition_of
from runebus_domain.kernel.decider import read_change

TEXT_BYTES_KEPT = 16 * 2**20


class StreamLoader:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._partitions = 1
        self._aggregates = AggregateReader(bus.redis)
        self._checkpoints = Checkpoints(bus.redis)
        # Each with its size and that of its record.
        self._texts: LRUCache[tuple[Visibility, bytes], tuple[bytes, int]] = LRUCache(
            TEXT_BYTES_KEPT, itemgetter(1)
        )

    async def check_partition(self, stream: str) -> None:
        """Nothing is set up for a partition that doesn't exist, or a client could make 10,000 of them."""
        number = partition_of(stream).number
        if number >= self._partitions:
            self._partitions = await partition_count(self._bus.redis)
            if number >= self._partitions:
                raise Denied(GatewayCode.NOT_FOUND, f"there is no {stream}")

    async def present(self, kind: OpenKind, stream: str) -> StreamVersion:
        """From a checkpoint or the newest snapshot, so that it takes no longer for a long stream."""
        try:
            if kind.replays_views:
                fold = await self._checkpoints.fold(kind.decider, stream)
                version, state = fold.version, fold.state
            else:
                loaded = await self._aggregates.load(kind.decider, stream)
                version, state = loaded.version, loaded.state
        except streams.NewerStream as missing:
            raise await self._why_unreadable(kind, missing) from missing
        return StreamVersion(stream, version, state, await kind.content(state))

    async def onward(self, kind: OpenKind, start: StreamVersion) -> StreamVersion:
        """The present, from an earlier moment."""
        fold = Fold(kind.decider, start.stream, start.state, start.version)
        try:
            await fold.catch_up(self._bus.redis)
        except streams.NewerStream as missing:
            raise await self._why_unreadable(kind, missing) from missing
        return StreamVersion(start.stream, fold.version, fold.state, await kind.content(fold.state))

    async def _why_unreadable(self, kind: OpenKind, missing: streams.NewerStream) -> Exception:
        """Trying again is of use only if the stream is a newer process's work."""
        survey = await self._bus.release.survey(self._bus.redis)
        if survey.newer_has_run(kind.decider.kind):
            return Outdated(has_successor=survey.has_successor())
        return (
            RunebusError(str(missing)) if missing.may_be_damage else Denied(Code.UNKNOWN_GAME, str(missing))
        )

    async def refuse_if_behind(self, stream: str, version: int) -> None:
        """For a version that the gateway's feed hasn't brought. A client may have read it from the store."""
        if await streams.stream_version(self._bus.redis, stream) >= version:
            raise busy(f"version {version} of {stream} hasn't reached this gateway yet")

    def walk(self, visibility: Visibility, present: StreamVersion, after: int) -> "PastReader":
        if after > present.version:
            raise Denied(
                Code.UNKNOWN_VERSION, f"{present.stream} is at version {present.version}, not {after}"
            )
        folds = visibility.kind.replays_views and not visibility.include <= FROM_EVENTS
        return PastReader(self._bus, self._checkpoints if folds else None, visibility.kind, after)

    def text(self, visibility: Visibility, moment: StreamVersion) -> bytes:
        """A moment's update. One of a match's past is made once for all readers of one visibility."""
        if moment.record is None:
            return as_text(visibility.update(moment))
        if (kept := self._texts.get(key := (visibility, moment.record))) is None:
            text = as_text(visibility.update(moment))
            if (size := len(text) + len(moment.record)) <= TEXT_BYTES_KEPT:
                self._texts[key] = text, size
            return text
        return kept[0]


class PastReader:
    """Goes through a stream's moments after version `after`, and can go on when the stream has grown.

    Without `checkpoints` it folds nothing, so only the events may be shown.
    """

    def __init__(self, bus: Bus, checkpoints: Checkpoints | None, kind: OpenKind, after: int) -> None:
        self.steps_read = 0
        self._redis = bus.redis
        self._checkpoints = checkpoints
        self._kind = kind
        self._fold: Fold[Any] | None = None
        self._version = after

    async def moments(self, present: StreamVersion, until: int | None = None) -> AsyncIterator[StreamVersion]:
        stream, last = present.stream, present.version if until is None else min(until, present.version)
        if last <= self._version:
            return
        if self._checkpoints is not None and self._fold is None:
            self._fold = await self._checkpoints.fold(self._kind.decider, stream, self._version)
            if self._fold.version < self._version:
                raise streams.DamagedStream(stream, self._fold.version + 1, "the record is missing")
        async for entry in streams.read_entries(self._redis, stream, self._version, last):
            self._version += 1
            self.steps_read += 1
            yield self._moment(present, entry)
            # One update can take as long as a move, so moves may come between any two.
            await asyncio.sleep(0)
        if self._version < last:
            raise streams.DamagedStream(stream, self._version + 1, "the record is missing")

    def _moment(self, present: StreamVersion, entry: Entry) -> StreamVersion:
        stream, version, decider = present.stream, self._version, self._kind.decider
        if self._checkpoints is None or self._fold is None:
            record = streams.read_record(stream, version, entry)
            change = GUARD.run(stream, version, "read", None, read_change, decider, present.state, record)
            is_past = version < present.version
            return StreamVersion(stream, version, present.state, present.content, change, is_past)
        step = self._fold.take(entry)
        if version % EVERY == 0:
            self._checkpoints.keep(stream, self._fold, entry)
        return StreamVersion(
            stream, version, step.state, present.content, step.change, record=entry[1][b"json"]
        )
