"""Whether one partition has room for another of a gateway's commands."""

import asyncio
from contextlib import suppress
from time import monotonic

from redis.exceptions import RedisError

from runebus.bus.clock import partition_time
from runebus.bus.cursor import Cursor
from runebus.bus.job import Bus
from runebus.gateway.denial import busy
from runebus.gateway.settings import GatewaySettings
from runebus.gateway.submit.sender import GatewaySender
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys

LAG_CHECK_SECONDS = 0.2
# A dropped connection is mended sooner than this, and turns nobody away.
STUCK_SECONDS = 1.0


class Backlog:
    """`lag` is the age of the partition's oldest command that no worker has read, in seconds."""

    def __init__(self, bus: Bus, stream: str, sender: GatewaySender, settings: GatewaySettings) -> None:
        self._partition = partition_of(stream)
        keys = PartitionKeys(self._partition)
        self.sender = sender
        self.lag = 0.0
        self.check: asyncio.Task[None] | None = None
        self._redis = bus.redis
        self._settings = settings
        self._cursor = Cursor(bus.redis, bus.library, keys.position, keys.commands)
        self._next_check = 0.0

    def check_room(self) -> None:
        """Raises `busy`. It goes by the lag as last measured: a command never waits for the store."""
        if (now := monotonic()) >= self._next_check and (self.check is None or self.check.done()):
            self._next_check = now + LAG_CHECK_SECONDS
            self.check = asyncio.create_task(self._measure())
        if self.lag > self._settings.max_lag_seconds or self.sender.unanswered >= self._settings.max_pending:
            raise busy("the server is behind")
        if (since := self.sender.failing_since) is not None and now - since > STUCK_SECONDS:
            raise busy("the store is full or away")

    async def _measure(self) -> None:
        with suppress(RedisError):
            oldest = await self._cursor.first_unread()
            waited_ms = (
                0
                if oldest is None
                else await partition_time(self._redis, self._partition) - int(oldest.partition(b"-")[0])
            )
            self.lag = waited_ms / 1000
