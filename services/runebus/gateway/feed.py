"""One live stream, folded once for all who watch it."""

import asyncio
from typing import Any, Protocol

import msgspec

from runebus.bus import streams
from runebus.bus.connection import Entry
from runebus.gateway.denial import busy
from runebus.gateway.history import History
from runebus.gateway.kinds.kind import Kind, Moment
from runebus.gateway.sight import Sight


class Watcher(Protocol):
    def on_moment(self, moment: Moment, texts: dict[Sight, str]) -> None:
        """`texts` has the updates that were already made of this moment."""

    def on_reset(self) -> None:
        """The feed may have missed something and is gone. Join again, and read on from the store."""


class _Heading(msgspec.Struct):
    version: int
    error: Any = None
    retry: bool = False


_HEADING = msgspec.json.Decoder(_Heading)


class Feed:
    """`present` is None while it loads."""

    def __init__(self, kind: Kind, stream: str) -> None:
        self.kind = kind
        self.stream = stream
        self.watchers: set[Watcher] = set()
        self.present: Moment | None = None
        self._loading = asyncio.Lock()
        self._newest_heard = 0

    async def load(self, history: History) -> Moment:
        async with self._loading:
            if self.present is None:
                present = await history.present(self.kind, self.stream)
                while present.version < (heard := self._newest_heard):
                    present = await history.onward(self.kind, present)
                    if present.version < heard:
                        raise busy("the store has gone back in time")
                self.present = present
            return self.present

    def take(self, entry: Entry) -> None:
        """Fold a record of the log, unless it changed nothing or was read from the stream already."""
        heading, before = _HEADING.decode(entry[1][b"json"]), self.present
        if heading.error is not None or heading.retry:
            return
        if before is None:
            self._newest_heard = heading.version
        elif heading.version > before.version:
            record = streams.read_record(self.stream, before.version + 1, entry)
            step = streams.fold_record(self.kind.decider, before.state, record)
            self.present = Moment(self.stream, record.version, step.state, before.content, step.change)
            texts: dict[Sight, str] = {}
            for watcher in tuple(self.watchers):
                watcher.on_moment(self.present, texts)
