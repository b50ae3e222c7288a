"""Reads a stream's present and its past from the store."""

import asyncio
from collections.abc import AsyncIterator

from runebus.bus.budget import GUARD
from runebus.bus.job import Bus
from runebus.bus.partitions import partition_count
from runebus.bus.streams import reading as streams
from runebus.bus.streams.folding import Fold
from runebus.bus.worker.cache import load_aggregate
from runebus.errors import RunebusError
from runebus.gateway.access.kind import OpenKind, StreamVersion
from runebus.gateway.denial import Denied, Outdated
from runebus.gateway.subscriptions.visibility import Visibility
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.ids import partition_of
from runebus_domain.kernel.decider import read_change

# A long fold lets other sockets be served this often.
STEPS_PER_TURN = 50


class StreamLoader:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._partitions = 1

    async def check_partition(self, stream: str) -> None:
        """Nothing is set up for a partition that doesn't exist, or a client could make 10,000 of them."""
        number = partition_of(stream).number
        if number >= self._partitions:
            self._partitions = await partition_count(self._bus.redis)
            if number >= self._partitions:
                raise Denied(GatewayCode.NOT_FOUND, f"there is no {stream}")

    async def present(self, kind: OpenKind, stream: str) -> StreamVersion:
        """From the newest snapshot, so that it takes no longer for a long stream."""
        try:
            start = await load_aggregate(self._bus.redis, kind.decider, stream)
        except streams.NewerStream as missing:
            raise await self._why_unreadable(kind, missing) from missing
        return await self.onward(kind, StreamVersion(stream, start.version, start.state, None))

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

    def walk(self, visibility: Visibility, present: StreamVersion, after: int) -> "PastReader":
        if after > present.version:
            raise Denied(
                Code.UNKNOWN_VERSION, f"{present.stream} is at version {present.version}, not {after}"
            )
        return PastReader(
            self._bus,
            visibility.kind,
            present.stream,
            after,
            folds=bool(visibility.include) and visibility.kind.replays_views,
        )


class PastReader:
    """Goes through a stream's moments after version `after`, and can go on when the stream has grown."""

    def __init__(self, bus: Bus, kind: OpenKind, stream: str, after: int, *, folds: bool) -> None:
        self.steps_read = 0
        self._redis = bus.redis
        self._decider = kind.decider
        self._after = after
        self._fold = Fold(kind.decider, stream, kind.decider.initial) if folds else None
        self._version = 0 if folds else after

    async def moments(self, present: StreamVersion, until: int | None = None) -> AsyncIterator[StreamVersion]:
        stream, last = present.stream, present.version if until is None else min(until, present.version)
        if last <= self._after:
            return
        async for entry in streams.read_entries(self._redis, stream, self._version, last):
            self._version = version = self._version + 1
            if self._fold is not None:
                step = self._fold.take(entry)
                moment = StreamVersion(stream, version, step.state, present.content, step.change)
            else:
                record = streams.read_record(stream, version, entry)
                change = GUARD.run(
                    stream, version, "read", None, read_change, self._decider, present.state, record
                )
                moment = StreamVersion(
                    stream, version, present.state, present.content, change, version < present.version
                )
            if version > self._after:
                yield moment
            self.steps_read += 1
            if self.steps_read % STEPS_PER_TURN == 0:
                await asyncio.sleep(0)
        if self._version < last:
            raise streams.DamagedStream(stream, self._version + 1, "the record is missing")
