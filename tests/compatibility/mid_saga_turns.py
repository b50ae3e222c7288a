"""Runs a deployment's workers and its reactors in turn, each until it has nothing left to read."""

from runebus.bus.job import Bus
from runebus.bus.leases.registry import registered_assignments
from runebus.bus.settings import BusSettings
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.matchmaking_lobbies import QUEUE
from tests.support.waiting import eventually


class Turns:
    """Watches take their turn with the reactors."""

    def __init__(self, bus, jobs, duties):
        self.bus, self.redis = bus, bus.redis
        self.workers = [job for job in jobs if job.name == job.kind]
        self.reactors = [job for job in jobs if job.name != job.kind]
        self.duties = duties

    @classmethod
    async def open(cls, url, redis, deployment):
        """On a store that the deployment has served, and no longer does."""
        bus = Bus(url, redis, BusSettings(), has_workers=False)
        jobs = [job for service in deployment.services.values() for job in jobs_of(service, bus, deployment)]
        return cls(bus, jobs, await registered_assignments(redis))

    async def of_workers(self):
        async with hosting(self.bus, self.workers):
            await self._catch_up(self.workers)
            # A queue pairs its tickets in a round of its own, a moment after they have come.
            await eventually(self._queues_are_idle)
            await self._catch_up(self.workers)

    async def of_reactors(self):
        async with hosting(self.bus, self.reactors):
            await self._catch_up(self.reactors)

    async def cursors(self):
        """The reactors', by key."""
        return {duty.position: await self.redis.hgetall(duty.position) for duty in self._of(self.reactors)}

    async def move_back(self, cursors):
        for key, cursor in cursors.items():
            await self.redis.delete(key)
            if cursor:
                await self.redis.hset(key, mapping=cursor)

    def _of(self, jobs):
        names = {job.name for job in jobs}
        return [duty for duty in self.duties if duty.job in names]

    async def _catch_up(self, jobs):
        for duty in self._of(jobs):
            await eventually(lambda duty=duty: self._has_caught_up(duty))

    async def _has_caught_up(self, duty):
        cursor = await self.redis.hget(duty.position, "cursor") or b"0-0"
        return not await self.redis.xrange(duty.source, b"(" + cursor, count=1)

    async def _queues_are_idle(self):
        alarms = [PartitionKeys(duty.partition).alarms for duty in self.duties if duty.job == QUEUE]
        return not await self.redis.exists(*alarms)
