"""One live stream, folded once for all who watch it."""

import asyncio
from typing import Protocol

from runebus.bus.streams.folding import fold_record
from runebus.bus.streams.reading import DamagedStream
from runebus.gateway.access.kind import OpenKind, StreamVersion
from runebus.gateway.denial import busy
from runebus.gateway.socket.outbox import as_text
from runebus.gateway.subscriptions.deltas import Form, SplitUpdate
from runebus.gateway.subscriptions.loader import StreamLoader
from runebus.gateway.subscriptions.visibility import Visibility
from runebus_contracts.record import StoredRecord

# So few are likely to be the seats, who each see something else.
FEW_WATCHERS = 2


class MomentTexts:
    """What one moment's watchers are sent. Each text is made once for all who get it."""

    __slots__ = ("_updates", "made", "moment")

    def __init__(self, moment: StreamVersion) -> None:
        self.moment = moment
        # What `Form.after` has given, by the form and the update before.
        self.made: dict[tuple[Form, SplitUpdate | None], tuple[SplitUpdate | None, bytes]] = {}
        self._updates: dict[Visibility, bytes] = {}

    def make(self, form: Form, before: SplitUpdate | None) -> tuple[SplitUpdate | None, bytes]:
        if (update := self._updates.get(form.visibility)) is None:
            update = self._updates[form.visibility] = as_text(form.visibility.update(self.moment))
        made = self.made[form, before] = form.after(before, update)
        return made


class StreamListener(Protocol):
    def on_moment(self, texts: MomentTexts) -> None: ...

    def on_reset(self) -> None:
        """The feed may have missed something and is gone. Join again, and read on from the store."""


class LiveStream:
    """`present` is None while it loads. It has no `change`, which would only take up memory."""

    __slots__ = ("_loading", "_newest_heard", "_present_texts", "kind", "present", "stream", "watchers")

    def __init__(self, kind: OpenKind, stream: str) -> None:
        self.kind = kind
        self.stream = stream
        self.watchers: set[StreamListener] = set()
        self.present: StreamVersion | None = None
        self._loading = asyncio.Lock()
        self._newest_heard = 0
        self._present_texts: dict[Visibility, bytes] | None = None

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
        if self.kind.replays_views and len(self.watchers) > FEW_WATCHERS:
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
            for watcher in tuple(self.watchers):
                watcher.on_moment(texts)
        elif record.version > before.version:
            raise DamagedStream(self.stream, before.version + 1, "the log lacks it")
