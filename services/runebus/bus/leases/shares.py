"""Shares a job's partitions among the processes that run it.

Leases only spread the work. The commit's checks keep the data right even when two hold one partition.
"""

import asyncio
import os
import secrets
import socket
import time
from contextlib import suppress

import structlog
from redis.exceptions import RedisError

from runebus.bus.job import Bus, Job
from runebus.bus.leases.registry import assignment_of, register
from runebus.bus.leases.renewals import Renewals
from runebus.bus.metrics import PARTITIONS_HELD
from runebus.bus.subscriber import Broker, SupervisedSubscriber
from runebus.bus.upgrades.releases import LeftToNewer
from runebus.store.topology import unconfirmed
from runebus.tasks import cancel_all
from runebus_contracts import keys
from runebus_contracts.ids import Partition

log = structlog.get_logger()


class JobLeases:
    """This process's share of one job. A standby takes partitions only while no regular worker is alive."""

    def __init__(self, bus: Bus, broker: Broker, renewals: Renewals, job: Job, *, standby: bool) -> None:
        self.job = job
        self._renewals = renewals
        self._redis = unconfirmed(bus.redis)
        self._broker = broker
        self._standby = standby
        self._left_to_newer: LeftToNewer | None = None
        # Names sort by age, so a newcomer leaves the first partitions where they are.
        name = f"{time.time_ns() // 10**6}-{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._lease_ms = int(bus.settings.lease_seconds * 1000)
        # functions.lua reads the lease's length from the name.
        self._name = f"{name}-{self._lease_ms}ms"
        self._held: dict[Partition, tuple[SupervisedSubscriber, asyncio.Task[None]]] = {}
        # Noted before the store is asked, since a stop can fall between its granting a lease and our hearing.
        self._claimed: set[Partition] = set()
        self._has_reached_store = False
        self._renewed_in = 0

    @property
    def is_healthy(self) -> bool:
        return self._has_reached_store and all(subscriber.is_reading for subscriber, _ in self._held.values())

    async def keep(self) -> None:
        while True:
            await self._renewals.pause()
            try:
                await self.rebalance()
            except RedisError as error:
                if self._has_reached_store:
                    log.warning("can't renew leases", duty=self.job.name, cause=str(error))
                self._has_reached_store = False

    async def rebalance(self) -> None:
        await self._make_way_for_newer()
        member = "" if self._standby or self._left_to_newer else self._name
        living = await self._renewals.heartbeat(self.job.name, member, self._lease_ms)
        workers = sorted(living) or [self._name]
        period = self._renewals.period
        for partition in await self._renewals.partitions(self.job.kind):
            is_ours = workers[partition.number % len(workers)] == self._name
            is_fresh = partition in self._held and self._has_reached_store and period == self._renewed_in
            if is_ours and (is_fresh or await self._lease(partition, self._lease_ms)):
                await self._take(partition)
            elif partition in self._held:
                await self._give_up(partition)
        self._has_reached_store, self._renewed_in = True, period

    async def leave(self) -> None:
        """Hand everything over at once, where the store answers. Otherwise the leases run out."""
        await cancel_all(task for _, task in self._held.values())
        with suppress(RedisError):
            await self._redis.zrem(keys.workers(self.job.name), self._name)
            for partition in list(self._held):
                await self._give_up(partition)
            for partition in list(self._claimed):
                await self._lease(partition, 0)

    async def _make_way_for_newer(self) -> None:
        """A process that has met newer rules is a standby for as long as a newer one runs the job."""
        for subscriber, _ in self._held.values():
            left, subscriber.left_to_newer = subscriber.left_to_newer, None
            if left and not self._left_to_newer:
                await self._redis.zrem(keys.workers(self.job.name), self._name)
                self._left_to_newer = left
                log.info("making way for a newer process", duty=self.job.name, cause=str(left))
        if (
            self._left_to_newer
            and not (await self._left_to_newer.release.survey(self._redis)).has_successor()
        ):
            self._left_to_newer = None

    async def _take(self, partition: Partition) -> None:
        if partition not in self._held:
            consumer = self.job.consumer(partition)
            subscriber = SupervisedSubscriber(self._broker, self.job.name, consumer)
            self._held[partition] = subscriber, asyncio.create_task(subscriber.run())
            log.debug("took a partition", duty=self.job.name, partition=str(partition))
            PARTITIONS_HELD.labels(self.job.name).inc()
            await register(self._redis, assignment_of(self.job, partition, consumer.cursor))

    async def _give_up(self, partition: Partition) -> None:
        await cancel_all([self._held[partition][1]])
        del self._held[partition]
        PARTITIONS_HELD.labels(self.job.name).dec()
        await self._lease(partition, 0)
        log.debug("gave up a partition", duty=self.job.name, partition=str(partition))

    async def _lease(self, partition: Partition, milliseconds: int) -> bool:
        self._claimed.add(partition)
        is_ours = await self._renewals.lease(self.job.name, partition, self._name, milliseconds)
        if not (is_ours and milliseconds):
            self._claimed.discard(partition)
        return is_ours
