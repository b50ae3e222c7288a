"""One socket's subscription to one stream: it catches up from the store, and then follows it live."""

import asyncio
from collections.abc import Callable

from runebus.gateway.access.kind import OpenKind, StreamVersion
from runebus.gateway.denial import Denied, Outdated, denial_for
from runebus.gateway.gateway import Gateway
from runebus.gateway.socket.outbox import Outbox, as_text
from runebus.gateway.subscriptions.crowd import Crowd
from runebus.gateway.subscriptions.deltas import Form, SplitUpdate, form_of
from runebus.gateway.subscriptions.live_stream import LiveStream
from runebus.gateway.subscriptions.moment_texts import MomentTexts
from runebus.gateway.subscriptions.visibility import Visibility, grant_visibility
from runebus.gateway.viewer import Viewer
from runebus_contracts.gateway import GatewayCode, Problem, Subscribe, Subscribed
from runebus_contracts.match import KIND as MATCH
from runebus_domain.kernel.match import MatchOf


class Subscription:
    """`request` names the stream by its id. `turn` lets a socket catch up on one stream at a time."""

    __slots__ = (
        "_before",
        "_crowd",
        "_deltas",
        "_gateway",
        "_id",
        "_include",
        "_intro",
        "_kind",
        "_live",
        "_live_form",
        "_may_crowd",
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
        # While it is in one, `_sent` and `_before` are the crowd's to keep.
        self._crowd: Crowd | None = None
        self._may_crowd = False
        # Set once it has caught up.
        self._live_form: Form | None = None
        self._task: asyncio.Task[None] | None = asyncio.create_task(self._start())

    def end(self) -> None:
        self._leave_crowd()
        self._live_form = self._live = self._before = None
        if self._task is not None:
            self._task.cancel()
            self._task = None
        self._gateway.live_streams.leave(self._stream, self)

    def on_moment(self, texts: MomentTexts) -> None:
        if (form := self._live_form) is None:
            return
        try:
            if self._kind.readers_change:
                self._check_still_allowed(form.visibility, texts.moment)
            self._before, text = texts.after(form, self._before)
            self._sent = texts.moment.version
            self._outbox.put(text)
        except Exception as error:
            self._fail(error)
        else:
            self._join_crowd(form)

    def on_crowd_failure(self, error: Exception) -> None:
        self._leave_crowd()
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
        if self._sent is not None and self._sent > present.version:
            await self._gateway.loader.refuse_if_behind(self._stream, self._sent)
        walk = self._gateway.loader.walk(
            visibility, present, present.version if self._sent is None else self._sent
        )
        # A player never waits with a crowd, even for the same text.
        is_seated = isinstance(present.state, MatchOf) and self._viewer.actor in present.state.created.seats
        self._may_crowd = not (is_seated or self._kind.readers_change)
        form = form_of(visibility, self._id, self._deltas, self._part_deltas)
        await self._begin(form, present)
        try:
            while self._sent != (present := self._present()).version:
                self._check_still_allowed(visibility, present)
                async for moment in walk.moments(present):
                    await self._outbox.room()
                    self._put(form, self._gateway.loader.text(visibility, moment), moment)
        finally:
            self._gateway.charge_for_reading(self._viewer, walk.steps_read)
        self._live_form, self._task = form, None
        self._join_crowd(form)

    def _join_crowd(self, form: Form) -> None:
        """If it can't yet, it can after its next update."""
        if not self._may_crowd or (live := self._live) is None or not live.is_crowded:
            return
        assert self._sent is not None
        if (crowd := live.crowds.get(form)) is None:
            crowd = live.crowds[form] = Crowd(self._gateway.write_batcher, form, self._sent, self._before)
        if crowd.admit(self._outbox, self, self._sent, self._before):
            self._crowd, self._before = crowd, None
            live.watchers.discard(self)

    def _leave_crowd(self) -> None:
        if (crowd := self._crowd) is None:
            return
        assert self._live is not None
        assert self._live_form is not None
        self._crowd, self._sent = None, crowd.version
        crowd.leave(self._outbox)
        if not crowd.members:
            del self._live.crowds[self._live_form]

    async def _begin(self, form: Form, present: StreamVersion) -> None:
        visibility, intro = form.visibility, None
        if self._intro:
            intro = await self._gateway.intros.intro(self._viewer, visibility, present)
        has_moved_on, self._intro = self._present() is not present, False
        self._outbox.send(Subscribed(self._id, self._stream, present.version, intro))
        if self._sent is None:
            assert self._live is not None
            shared = self._live.present_text
            text = as_text(visibility.update(present)) if has_moved_on else shared(visibility)
            self._put(form, text, present)

    def _check_still_allowed(self, visibility: Visibility, present: StreamVersion) -> None:
        if self._kind.readers_change:
            self._kind.audience(self._viewer, present, visibility.include)

    def _put(self, form: Form, update: bytes, moment: StreamVersion) -> None:
        self._before, text = form.after(self._before, update)
        self._sent = moment.version
        self._outbox.put(text)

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
