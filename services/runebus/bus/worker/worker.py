"""The worker for one partition: it reads commands, decides them and commits each batch."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from runebus.bus.budget import GUARD
from runebus.bus.content.sources import NotLoaded, StoreSources, until_loaded
from runebus.bus.content.store import ContentStore
from runebus.bus.cursor import CommitConflict, Cursor
from runebus.bus.job import Bus, Job
from runebus.bus.upgrades.releases import LeftToNewer
from runebus.bus.worker.cache import AggregateCache, LoadedAggregate
from runebus.bus.worker.deferring import Deferring
from runebus.bus.worker.draft import Draft
from runebus.bus.worker.intake import Incoming, read_incoming
from runebus.bus.worker.reporting import report_commit
from runebus.bus.worker.waiting import Waiting
from runebus.errors import RunebusError
from runebus.store.connection import Entry
from runebus.store.topology import unconfirmed
from runebus.tasks import cancel_all
from runebus.turns import ITEMS_IN_A_STEP
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import KIND as MATCH
from runebus_domain.kernel.decider import Decider

S = TypeVar("S")

# A partition that nobody has served for this long has had an outage.
OUTAGE_MS = 2_000
OUTAGES_KEPT = 32
ALARMS_PER_TICK = 2_000
CLOCK_CHECK_SECONDS = 1.0
# After a call that was over budget, the rest of the process gets this long, to renew its leases.
AFTER_OVERRUN_SECONDS = 0.002
# How long a command waits for the archive, or behind another, before it is tried again.
RETRY_SECONDS = 10


class _PendingCommit(NamedTuple, Generic[S]):
    task: asyncio.Task[bool]
    decided: Mapping[str, LoadedAggregate[S]]
    defers: bool


class Worker(Generic[S]):
    def __init__(self, bus: Bus, decider: Decider[S], content: ContentStore, partition: Partition) -> None:
        self._bus = bus
        self._decider = decider
        self._partition = partition
        self._keys = PartitionKeys(partition)
        self._sources = StoreSources(bus.redis, content, bus.entropy)
        self.cursor = Cursor(bus.redis, bus.library, self._keys.position, self._keys.commands)
        self.batch_size = bus.settings.batch_size
        self.aggregates = AggregateCache(bus.redis, bus.library, self._keys, decider, bus.settings.cache_size)
        # A smaller batch means that the worker is keeping up, and would only have to wait for the next.
        self._overlap_from = max(self.batch_size // 4, 2)
        self._pending: _PendingCommit[S] | None = None
        self._next_tick = 0.0
        self._has_new_alarms = False
        self._waiting = Waiting(bus, partition)

    @property
    def is_committing(self) -> bool:
        """Whether the store has yet to answer the last batch's commit."""
        return self._pending is not None and not self._pending.task.done()

    async def reset(self) -> None:
        if self._pending is not None:
            await cancel_all([self._pending.task])
        self._pending, self._has_new_alarms = None, self._decider.has_alarms
        self.aggregates.clear()
        self._waiting.reset()

    async def tick(self) -> None:
        if self._pending is not None:
            await asyncio.shield(self._pending.task)
        await self._waiting.send_again()
        await self._waiting.watch_for_successor()
        await self._fire_alarms()

    async def handle(self, entries: list[Entry]) -> None:
        """A large batch's commit is not waited for, and the next batch is decided while the store works.

        That decision stands only if the commit went through as drafted, and is committed only after it.
        """
        await self._waiting.send_again()
        batch, pending = read_incoming(entries, self._partition), self._pending
        drafted = None
        if pending is not None:
            # Which commands are deferred is known only once the commit is through.
            if self.is_committing and not (self._waiting or pending.defers):
                drafted = await self._draft(batch, {}, pending.decided)
            if not await pending.task:
                drafted = None
            self._pending = None
        draft = drafted or await self._draft(batch, {}, {})
        if len(batch) < self._overlap_from:
            await self._commit(batch, draft)
        else:
            task = asyncio.create_task(self._commit(batch, draft))
            self._pending = _PendingCommit(task, draft.decided(), bool(draft.waiting.deferred))

    async def _draft(
        self,
        batch: list[Incoming],
        first_outcomes: Mapping[tuple[str, str], str],
        ahead: Mapping[str, LoadedAggregate[S]],
    ) -> Draft[S]:
        """`ahead` has the aggregates as the pending commit will leave them."""
        # In the batch's order, so that the same batch always makes the same calls to the store.
        streams = dict.fromkeys(item.envelope.stream for item in batch if item.fault is None)
        uncached = self.aggregates.uncached(streams)
        loaded = await self.aggregates.load([stream for stream in streams if stream not in ahead])
        loaded |= {stream: ahead[stream] for stream in streams if stream in ahead}
        self._sources.forget()
        deferring = Deferring(self._bus.redis, self._bus.release, self._decider.kind)
        waiting = self._waiting.draft(batch)
        draft = Draft(self._decider, self._keys, self._sources, loaded, first_outcomes, deferring, waiting)
        overruns = GUARD.overruns
        for number, incoming in enumerate(batch):
            if number and not number % ITEMS_IN_A_STEP and self._decider.kind != MATCH:
                await asyncio.sleep(0)
            try:
                draft.add(incoming)
            except NotLoaded:
                await self._add_after_loading(draft, incoming)
            if GUARD.overruns != overruns:
                overruns = GUARD.overruns
                await asyncio.sleep(AFTER_OVERRUN_SECONDS)
        draft.add_snapshots(self._bus.settings.snapshot_every)
        draft.commit.mark_loaded(uncached)
        return draft

    async def _commit(self, batch: list[Incoming], draft: Draft[S]) -> bool:
        """Returns False if the batch had to be decided again, for a retry or a stream that was archived."""
        first_outcomes: dict[tuple[str, str], str] = {}
        first_draft = draft
        while (retries := await self._store(draft)) is not None:
            first_outcomes.update(retries)
            draft = await self._draft(batch, first_outcomes, {})
        self.cursor.token = draft.commit.next_token
        self.aggregates.keep(draft.decided())
        self._has_new_alarms |= draft.has_alarm
        report_commit(self._decider.kind, draft.commit)
        await self._waiting.after_commit(draft.waiting)
        if draft.has_due_alarm:
            await self._fire_alarms()
        return draft is first_draft

    async def _store(self, draft: Draft[S]) -> Mapping[tuple[str, str], str] | None:
        """None once it is committed. Otherwise the batch must be decided again, with these first outcomes."""
        await self._waiting.before_commit(draft.waiting, RETRY_SECONDS)
        try:
            return await draft.commit.store(self._bus.redis, self._bus.library, self.cursor.token) or None
        except CommitConflict:
            # A stream that rests is archived under the cache, and its return mustn't cost the whole cache.
            if self._decider.lifetime.may_rest and await self.aggregates.drop_archived(
                [*draft.commit.touched]
            ):
                return {}
            raise

    async def _fire_alarms(self) -> None:
        """Turn the alarms that are due into commands, and note any outage that has just ended."""
        if time.monotonic() < self._next_tick and not self._has_new_alarms:
            return
        self._has_new_alarms, self._next_tick = False, 0.0
        keys = [self._keys.alarms, self._keys.clock, self._keys.commands]
        call, began = self._bus.library.call, time.monotonic()
        # With no alarms, the clock needs keeping only after the store's has stepped back.
        if self._decider.has_alarms or (await call(unconfirmed(self._bus.redis), "time", keys[1:]))[1]:
            limits = (OUTAGE_MS, OUTAGES_KEPT, ALARMS_PER_TICK)
            quiet_ms = await call(self._bus.redis, "tick", keys, *limits, f"wake-{secrets.token_hex(6)}")
            self._next_tick = began + quiet_ms / 1000
        else:
            self._next_tick = began + CLOCK_CHECK_SECONDS

    @staticmethod
    async def _add_after_loading(draft: Draft[S], incoming: Incoming) -> None:
        try:
            await until_loaded(partial(draft.add, incoming))
        except LeftToNewer:
            raise
        except RunebusError as error:
            draft.dead_letter(incoming, error)


def decide_commands(bus: Bus, decider: Decider[Any], content: ContentStore) -> Job:
    """The job of deciding every command of the decider's kind."""
    return Job(decider.kind, decider.kind, partial(Worker, bus, decider, content))
