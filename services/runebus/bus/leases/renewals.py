"""Keeps a process's jobs in step, so that they renew their leases in a few calls and a few syncs."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Any

from runebus.bus.job import Bus
from runebus.bus.partitions import partition_count
from runebus.store.topology import unconfirmed
from runebus_contracts import keys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

ROUNDS_PER_LEASE = 6
# Each kind's partition takes a call and a sync, so a lease that is held is renewed only in some rounds.
ROUNDS_PER_RENEWAL = 2
# However long the leases are, a partition that is handed over or added is taken up this soon.
LONGEST_PAUSE_SECONDS = 0.5


class Renewals:
    """What jobs ask in the same turn of the loop is asked once. A server that is slow holds up only those
    who asked it. They must stop together, since cancelling one cancels the call that it shares."""

    def __init__(self, bus: Bus) -> None:
        self._library = bus.library
        self._redis = unconfirmed(bus.redis)
        self._pause_seconds = min(bus.settings.lease_seconds / ROUNDS_PER_LEASE, LONGEST_PAUSE_SECONDS)
        self._round = 0
        self._pause: asyncio.Task[None] | None = None
        self._unsent: dict[Hashable, tuple[list[Any], asyncio.Task[Any]]] = {}

    @property
    def period(self) -> int:
        """A lease is renewed once in each. They are the same for all jobs, so that those share the calls."""
        return self._round // ROUNDS_PER_RENEWAL

    async def pause(self) -> None:
        """Until the next round."""
        if self._pause is None or self._pause.done():
            self._round += 1
            self._pause = asyncio.create_task(asyncio.sleep(self._pause_seconds))
        await self._pause

    async def heartbeat(self, job: str, worker: str, milliseconds: int) -> list[str]:
        """Returns the job's living workers."""
        question = keys.workers(job), worker, milliseconds
        alive = await self._together("heartbeat", question, partial(self._call, "heartbeat"))
        return [name.decode() for name in alive]

    async def partitions(self, kind: str) -> list[Partition]:
        count = await self._together("partitions", kind, self._counts)
        return [Partition(kind, number) for number in range(count)]

    async def lease(self, job: str, partition: Partition, worker: str, milliseconds: int) -> bool:
        question = PartitionKeys(partition).lease(job), worker, milliseconds
        return bool(await self._together(partition, question, partial(self._call, "lease")))

    async def _together(
        self, group: Hashable, question: Any, ask: Callable[[list[Any]], Awaitable[Any]]
    ) -> Any:
        """`ask` gets the group's questions, and gives an answer for each."""

        async def send() -> Any:
            return await ask(self._unsent.pop(group)[0])

        # One that was cancelled before it began is still here.
        if group not in self._unsent or self._unsent[group][1].done():
            self._unsent[group] = [], asyncio.create_task(send())
        questions, answers = self._unsent[group]
        place = len(questions)
        questions.append(question)
        return (await answers)[place]

    async def _call(self, function: str, questions: list[tuple[str, str, int]]) -> Any:
        """The keys must share a hash tag, as all heartbeats do, and all the leases on one partition."""
        names, workers, times = zip(*questions, strict=True)
        return await self._library.call(self._redis, function, names, *workers, *times)

    async def _counts(self, kinds: list[str]) -> list[int]:
        return [await partition_count(self._redis)] * len(kinds)
