"""One live stream, folded once for all who watch it."""

import asyncio
from typing import Protocol

from runebus.bus.streams.folding import fold_record
from runebus.bus.streams.reading import DamagedStream
from runebus.gateway.access.kind import OpenKind, StreamVersion
from runebus.gateway.denial import busy
from runebus.gateway.socket.frames import FEW_SOCKETS
from runebus.gateway.socket.outbox import as_text
from runebus.gateway.subscriptions.crowd import Crowd
from runebus.gateway.subscriptions.deltas import Form
from runebus.gateway.subscriptions.loader import StreamLoader
from runebus.gateway.subscriptions.moment_texts import MomentTexts
from runebus.gateway.subscriptions.visibility import Visibility
from runebus_contracts.record import StoredRecord

# So few are likely to be the seats, who each see something else.
FEW_WATCHERS = 2


class StreamListener(Protocol):
    def on_moment(self, texts: MomentTexts) -> None: ...

    def on_reset(self) -> None:
        """The feed may have missed something and is gone. Join again, and read on from the store."""


class LiveStream:
    """`present` is None while it loads. It has no `change`, which would only take up memory.

    `watchers` has those who are in none of the `crowds`.
    """

    __slots__ = (
        "_loading",
        "_newest_heard",
        "_present_texts",
        "crowds",
        "kind",
        "present",
        "stream",
        "watchers",
    )

    def __init__(self, kind: OpenKind, stream: str) -> None:
        self.kind = kind
        self.stream = stream
        self.watchers: set[StreamListener] = set()
        self.crowds: dict[Form, Crowd] = {}
        self.present: StreamVersion | None = None
        self._loading = asyncio.Lock()
        self._newest_heard = 0
        self._present_texts: dict[Visibility, bytes] | None = None

    @property
    def is_crowded(self) -> bool:
        return bool(self.crowds) or len(self.watchers) > FEW_SOCKETS

    def listeners(self) -> tuple[StreamListener, ...]:
        """Crowds go first, so that a watcher can join one that has come as far."""
        return (*self.crowds.values(), *self.watchers)

    async def load(self, history: StreamLoader) -> StreamVersion:
        async with self._loading:
            if self.present is None:
                present = await history.present(self.kind, self.stream)
                while present.version < (heard := self._newest_heard):
                    present = await history.onward(self.kind, present)
                    if present.version < heard:
                        raise busy("the store has gone back in time")
                self.present = present
            return self.present

    def present_text(self, visibility: Visibility) -> bytes:
        """A crowd shares it until the next record. A service's view may depend on the time, so isn't kept."""
        assert self.present is not None
        if self._present_texts is not None and visibility in self._present_texts:
            return self._present_texts[visibility]
        text = as_text(visibility.update(self.present))
        if self.kind.replays_views and (self.crowds or len(self.watchers) > FEW_WATCHERS):
            self._present_texts = {**(self._present_texts or {}), visibility: text}
        return text

    def take(self, record: StoredRecord) -> None:
        """Fold a record of the log, unless it changed nothing or was read from the stream already."""
        if record.error is not None or record.retry:
            return
        if (before := self.present) is None:
            self._newest_heard = record.version
        elif record.version == before.version + 1:
            step = fold_record(self.kind.decider, before.state, record)
            change, state = step.change, step.state
            self.present = StreamVersion(self.stream, record.version, state, before.content)
            self._present_texts = None
            texts = MomentTexts(StreamVersion(self.stream, record.version, state, before.content, change))
            for listener in self.listeners():
                listener.on_moment(texts)
        elif record.version > before.version:
            raise DamagedStream(self.stream, before.version + 1, "the log lacks it")
