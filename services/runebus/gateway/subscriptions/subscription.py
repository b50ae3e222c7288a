"""One socket's subscription to one stream: it catches up from the store, and then follows it live."""

import asyncio
from collections.abc import Callable
from functools import lru_cache

from runebus.gateway.access.kind import OpenKind, StreamVersion
from runebus.gateway.denial import Denied, Outdated, denial_for
from runebus.gateway.gateway import Gateway
from runebus.gateway.socket.outbox import Outbox, as_text
from runebus.gateway.subscriptions.deltas import SplitUpdate, delta, split
from runebus.gateway.subscriptions.live_stream import LiveStream
from runebus.gateway.subscriptions.visibility import Visibility, grant_visibility
from runebus.gateway.viewer import Viewer
from runebus_contracts.gateway import GatewayCode, Problem, Subscribe, Subscribed
from runebus_contracts.match import KIND as MATCH


@lru_cache(maxsize=256)
def _ending(subscription: int) -> bytes:
    """Most clients count from the same number, so they can share these."""
    return b',"subscription":%d}' % subscription


class Subscription:
    """`request` names the stream by its id. `turn` lets a socket catch up on one stream at a time."""

    __slots__ = (
        "_before",
        "_deltas",
        "_ending",
        "_gateway",
        "_id",
        "_include",
        "_intro",
        "_kind",
        "_live",
        "_live_visibility",
        "_on_failure",
        "_outbox",
        "_part_deltas",
        "_sent",
        "_stream",
        "_task",
        "_turn",
        "_viewer",
    )

    def __init__(
        self,
        gateway: Gateway,
        viewer: Viewer,
        kind: OpenKind,
        request: Subscribe,
        outbox: Outbox,
        turn: asyncio.Lock,
        on_failure: Callable[[int], None],
    ) -> None:
        self._gateway = gateway
        self._viewer = viewer
        self._kind = kind
        self._id = request.subscription
        self._ending = _ending(self._id)
        self._stream = request.stream
        self._include = request.include
        self._intro = request.intro
        self._deltas, self._part_deltas = request.deltas, request.part_deltas
        # The last update, if the next may be a delta.
        self._before: SplitUpdate | None = None
        self._sent = request.after
        self._outbox = outbox
        self._turn = turn
        self._on_failure = on_failure
        self._live: LiveStream | None = None
        # Set once it has caught up.
        self._live_visibility: Visibility | None = None
        self._task: asyncio.Task[None] | None = asyncio.create_task(self._start())

    def end(self) -> None:
        self._live_visibility = self._live = self._before = None
        if self._task is not None:
            self._task.cancel()
            self._task = None
        self._gateway.live_streams.leave(self._stream, self)

    def on_moment(self, moment: StreamVersion, texts: dict[Visibility, bytes]) -> None:
        if (visibility := self._live_visibility) is None:
            return
        try:
            self._check_still_allowed(visibility, moment)
            if (text := texts.get(visibility)) is None:
                text = texts[visibility] = as_text(visibility.update(moment))
            self._put(text, moment)
        except Exception as error:
            self._fail(error)

    def on_reset(self) -> None:
        self.end()
        self._task = asyncio.create_task(self._start())

    async def _start(self) -> None:
        try:
            if denial := self._gateway.turns.refusal():
                raise denial
            async with self._turn:
                await self._gateway.turns.run(self._catch_up())
        except Exception as error:
            if self._task is asyncio.current_task():
                self._task = None
                self._fail(error)

    async def _catch_up(self) -> None:
        if self._intro and self._kind.decider.kind != MATCH:
            raise Denied(GatewayCode.BAD_REQUEST, "only a match has an intro")
        visibility, present = await grant_visibility(
            self._kind, self._viewer, self._stream, self._include, self._join
        )
        walk = self._gateway.loader.walk(
            visibility, present, present.version if self._sent is None else self._sent
        )
        await self._begin(visibility, present)
        try:
            while self._sent != (present := self._present()).version:
                self._check_still_allowed(visibility, present)
                async for moment in walk.moments(present):
                    await self._outbox.room()
                    self._put(self._gateway.loader.text(visibility, moment), moment)
        finally:
            self._gateway.charge_for_reading(self._viewer, walk.steps_read)
        self._live_visibility, self._task = visibility, None

    async def _begin(self, visibility: Visibility, present: StreamVersion) -> None:
        intro = None
        if self._intro:
            intro = await self._gateway.intros.intro(self._viewer, visibility, present)
        has_moved_on, self._intro = self._present() is not present, False
        self._outbox.send(Subscribed(self._id, self._stream, present.version, intro))
        if self._sent is None:
            assert self._live is not None
            shared = self._live.present_text
            self._put(as_text(visibility.update(present)) if has_moved_on else shared(visibility), present)

    def _check_still_allowed(self, visibility: Visibility, present: StreamVersion) -> None:
        if self._kind.readers_change:
            self._kind.audience(self._viewer, present, visibility.include)

    def _put(self, update: bytes, moment: StreamVersion) -> None:
        """An update's text is shared between viewers, so our id is spliced into it."""
        before, self._sent = self._before, moment.version
        self._before = whole = split(update) if self._deltas or self._part_deltas else None
        if before is None or whole is None:
            self._outbox.put(update[:-1] + self._ending)
        else:
            self._outbox.put(delta(before, whole, self._deltas, self._part_deltas, self._id))

    async def _join(self, kind: OpenKind, stream: str) -> StreamVersion:
        self._live = await self._gateway.live_streams.join(kind, stream, self)
        return self._present()

    def _present(self) -> StreamVersion:
        if self._live is None or self._live.present is None or self._task is not asyncio.current_task():
            # It has ended, and a read swallowed the cancellation.
            raise asyncio.CancelledError
        return self._live.present

    def _fail(self, error: Exception) -> None:
        denial = denial_for(error)
        self._outbox.send(Problem(denial.refusal, self._id, denial.retry_after))
        self._on_failure(self._id)
        if isinstance(denial, Outdated) and denial.has_successor:
            self._outbox.turn_away(denial)
