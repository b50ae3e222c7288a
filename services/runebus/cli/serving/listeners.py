"""Sees an account's change through to the services that listen, so that the next command shows it."""

import asyncio
import sys
from typing import Any

from redis.exceptions import RedisError

from runebus.bus.cursor import Cursor
from runebus.bus.job import Bus
from runebus.bus.observers.accounts import SUFFIX
from runebus.cli.running import running_deployment
from runebus.errors import RunebusError
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus.store.connection import order_of
from runebus_contracts import gateway_keys
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.keys import PartitionKeys

WAIT_SECONDS = 15
POLL_SECONDS = 0.05


async def until_heard(bus: Bus, actor: str) -> None:
    """If a listening service isn't running, this process runs that part of it meanwhile."""
    deployment = await running_deployment(bus)
    for service in deployment.services.values():
        jobs = jobs_of(service, bus, deployment)
        for kind in {job.kind for job in jobs if job.name.endswith(SUFFIX)}:
            needed = [job for job in jobs if job.kind == kind]
            partition = Partition(kind, partition_of(actor).number)
            cursors, keys = [job.consumer(partition).cursor for job in needed], PartitionKeys(partition)
            try:
                async with asyncio.timeout(WAIT_SECONDS), hosting(bus, needed, standby=True):
                    for source in (gateway_keys.ANNOUNCEMENTS, keys.commands, keys.log):
                        for cursor in (each for each in cursors if each.source == source):
                            await _until_caught_up(bus, cursor)
            except (TimeoutError, RedisError, RunebusError):
                print(f"{service.name} hasn't heard yet, and will when it catches up.", file=sys.stderr)


async def _until_caught_up(bus: Bus, cursor: Cursor) -> None:
    """With what its source holds at this moment."""
    newest: Any = await bus.redis.xrevrange(cursor.source, count=1)
    for last, _ in newest:
        while (unread := await cursor.first_unread()) and order_of(unread) <= order_of(last):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
