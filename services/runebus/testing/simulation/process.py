"""A process that feeds one real consumer, as bus/subscriber.py does, and suffers faults."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from redis.exceptions import ConnectionError as ConnectionLost

from runebus.bus.crashes import describe_crash
from runebus.bus.cursor import CommitConflict
from runebus.bus.job import Job
from runebus.bus.worker.worker import Worker
from runebus.store.connection import order_of
from runebus.testing.simulation.fake_redis import CALLER
from runebus.testing.simulation.keyspace import FakeEntry, Write
from runebus.testing.simulation.loop import NotSimulated, wake
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

if TYPE_CHECKING:
    from runebus.testing.simulation.world import World

WATCHDOG_MS = 400
# The real subscriber ticks this often, so an alarm rings up to this late.
TICK_MS = 200
# A consumer that raises so often in a row would do so for ever, and ends the run.
MOST_ERRORS = 5


class FakeProcess:
    """With `retires_at` it is a rival, which holds the partition beside its owner until then."""

    def __init__(
        self, world: "World", job: Job, partition: Partition, delay: int = 0, retires_at: int | None = None
    ) -> None:
        self._world, self._chance, self._loop, self._data = world, world.chance, world.loop, world.data
        self._job, self._partition, self._keys = job, partition, PartitionKeys(partition)
        self._consumer = job.consumer(partition)
        self._source = world.data.streams[self._consumer.cursor.source]
        self._worker = self._consumer if isinstance(self._consumer, Worker) else None
        self._has_alarms = self._worker is not None and world.deciders[job.kind].has_alarms
        self._role = "worker" if self._worker else "observer"
        self._name = f"{job.name} on {partition}{' (rival)' if retires_at else ''}"
        self._retires_at = retires_at
        self._paused_until = self._errors = 0
        # The write that added the batch in hand, and how many rollbacks there had been when it was read.
        self._batch: tuple[Write, int] | None = None
        self._task = self._loop.create_task(self._run(delay))
        world.tasks.append(self._task)

    async def _run(self, delay: int) -> None:
        CALLER.set(self)
        try:
            while not self._has_retired():
                await self._loop.sleep(delay)
                try:
                    await self._follow()
                except (CommitConflict, ConnectionLost) as cause:
                    self._chance.faults[f"{self._role} restarts: {cause}"] += 1
                    self._chance.note(self._name, f"restarts from the stored cursor: {cause}")
                except Exception as error:
                    self._note_error(error)
                self._batch = None
                await self._consumer.reset()
                delay = self._chance.between(5, 200)
        except asyncio.CancelledError:
            await self._consumer.reset()
        self._source.wake()

    async def _follow(self) -> None:
        consumer, cursor = self._consumer, self._consumer.cursor
        position, has_waited = order_of(await cursor.resume()), False
        while not self._has_retired():
            if self._has_alarms and self._needs_tick():
                await consumer.tick()
            if batch := self._source.after(position, consumer.batch_size):
                position, has_waited = batch[-1].position, False
                await self._handle(batch)
            elif not self._source.after(self._world.functions.cursor(cursor.key), 1):
                has_waited = False
                await self._wait(None)
            elif not has_waited:
                has_waited = True
                await self._wait(WATCHDOG_MS)
            else:
                # This waits for a commit that is still under way, and raises if it has failed.
                await consumer.tick()
                if await cursor.first_unread() and not self._source.after(position, 1):
                    raise CommitConflict("an entry was left unread")
                has_waited = False

    async def _handle(self, batch: list[FakeEntry]) -> None:
        chance = self._chance
        if chance.strikes("skip"):
            chance.fault(self._name, f"{self._role} skips a batch")
            return
        if chance.strikes("rival"):
            self._start_rival(0, chance.between(100, 5_000))
        self._batch = batch[-1].write, self._data.rollbacks
        entries = await self._consumer.cursor.confirmed([(entry.id, entry.fields) for entry in batch])
        if self._worker is not None and self._worker.is_committing:
            self._world.totals["batches decided during a commit"] += 1
            chance.note(self._name, "decides a batch during a commit")
        await self._consumer.handle(entries)
        self._batch, self._errors = None, 0

    async def _wait(self, most: int | None) -> None:
        """Until the source has changed or an alarm is due."""
        loop, chance = self._loop, self._chance
        waiter: asyncio.Future[None] = loop.create_future()
        self._source.waiters.append(partial(loop.after, chance.between(0, 8), wake, waiter))
        timers = [] if most is None else [loop.after(most, wake, waiter)]
        if self._has_alarms and (alarms := self._data.maps[self._keys.alarms]):
            timers.append(loop.alarm(min(alarms.values()) + chance.between(0, TICK_MS), wake, waiter))
        await waiter
        for timer in timers:
            timer.cancel()

    def _needs_tick(self) -> bool:
        alarms, now = self._data.maps[self._keys.alarms].values(), self._loop.now
        return (
            self._keys.clock in self._world.functions.unattended_since or min(alarms, default=now + 1) <= now
        )

    def _has_retired(self) -> bool:
        return self._retires_at is not None and self._loop.now >= self._retires_at

    def _note_error(self, error: Exception) -> None:
        self._errors += 1
        if isinstance(error, NotSimulated) and self._world.fatal is None:
            self._world.fatal = self._not_simulated(str(error))
        elif self._errors == 1:
            self._world.crashes.append(f"{self._name}\n{describe_crash(error)}")
        elif self._errors == MOST_ERRORS:
            self._world.fatal = error

    # The fake client calls these around each command.

    async def before_read(self, *keys: str) -> None:
        # Reads are many and cheap, so most are answered at once.
        if self._chance.happens(0.2) or self._loop.now < self._paused_until:
            await self._travel("before a read")
        if self._worker is None:
            self._check_connection()
            if self._batch is not None:
                self._data.acknowledge(self._batch[0])
            for key in keys:
                self._data.acknowledge_key(key)

    async def before_write(self, action: str) -> None:
        await self._travel(f"before {action}")
        if self._worker is None:
            self._check_connection()

    async def after_write(self, action: str, write: Write) -> None:
        await self._travel(f"after {action}")
        self._check_connection(write)
        self._data.acknowledge(write)

    async def after_commit(self) -> None:
        """A worker hears that its commit went through even if it is then lost, and so keeps its cache."""
        self._world.maybe_roll_back()
        # A commit waits for the disk, and the next batch has that long to arrive.
        await self._travel("after its commit", 12)

    def lacks(self, what: str) -> NotSimulated:
        # Set here too, in case a watch catches the error and carries on.
        self._world.fatal = error = self._not_simulated(f"the simulated store lacks {what}")
        return error

    def _not_simulated(self, cause: str) -> NotSimulated:
        name = self._job.name.partition(".")[0]
        return NotSimulated(
            f"{self._job.name} can't be simulated: {cause}. "
            f"Give its Watch simulated=False, or leave it out with without=[{name!r}]"
        )

    def _check_connection(self, write: Write | None = None) -> None:
        """What an observer learns of a rollback that strikes while it has a batch or a write in hand."""
        mode = self._world.options.rollbacks
        # A watch may write between two batches, as the bots do.
        if write is not None and write.is_lost and mode != "unnoticed":
            raise ConnectionLost("connection lost")
        if self._batch is None:
            return
        batch, rollbacks = self._batch
        if mode == "recent" and self._data.rollbacks != rollbacks:
            raise ConnectionLost("connection lost")
        if mode == "unacknowledged" and write is None and batch.is_lost:
            raise ConnectionLost("connection lost")

    async def _travel(self, place: str, most: int = 3) -> None:
        chance, loop = self._chance, self._loop
        if chance.strikes("crash") and not self._task.cancelling():
            self._crash(place)
            await loop.create_future()
        if chance.strikes("pause"):
            self._pause(place)
        if delay := chance.between(0, most):
            await loop.sleep(delay)
        while loop.now < self._paused_until:
            await loop.sleep(self._paused_until - loop.now)

    def _crash(self, place: str) -> None:
        self._chance.fault(self._name, f"{self._role} crashes {place}")
        self._task.cancel()
        if self._retires_at is None:
            self._leave_unattended()
            self._start_another(self._chance.a_long_while(), None)

    def _pause(self, place: str) -> None:
        """It wakes with its batch and its cache, perhaps long after another has taken over."""
        length = self._chance.a_long_while()
        self._chance.fault(self._name, f"{self._role} pauses {place}", f"{length:,} ms")
        self._paused_until = max(self._paused_until, self._loop.now + length)
        if self._chance.happens(0.5):
            self._start_rival(min(length // 2, 2_000), length + 500)
        else:
            self._leave_unattended()

    def _leave_unattended(self) -> None:
        if self._has_alarms and self._retires_at is None:
            self._world.functions.unattended_since.setdefault(self._keys.clock, self._loop.now)

    def _start_rival(self, delay: int, lifetime: int) -> None:
        if self._retires_at is None:
            self._chance.fault(self._name, f"{self._role} gets a rival")
            self._start_another(delay, self._loop.now + lifetime)

    def _start_another(self, delay: int, retires_at: int | None) -> None:
        FakeProcess(self._world, self._world.job_afresh(self._job), self._partition, delay, retires_at)
