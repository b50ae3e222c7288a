"""Sends a gateway's commands to a partition. A client gets an outcome from it, and never the record."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import TypeAlias

from redis.asyncio import Redis

from runebus.client import OutcomeUnknown
from runebus.client.sender import CommandSender
from runebus.gateway.submit.gathering import ENOUGH_COMMANDS, Gathering
from runebus.gateway.subscriptions.feed import Feed
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode, Outcome
from runebus_contracts.ids import Partition
from runebus_contracts.record import StoredRecord

Answer: TypeAlias = Callable[[Outcome], None]

SHORTEST_SLEEP_SECONDS = 0.001

_UNKNOWN = Refusal(GatewayCode.OUTCOME_UNKNOWN, "no outcome yet; send the command again under the same id")
_FAILED = Refusal(Code.INTERNAL_ERROR, "the server failed on this command")


class GatewaySender(CommandSender[StoredRecord, Answer]):
    def __init__(self, redis: Redis, partition: Partition, feed: Feed) -> None:
        super().__init__(redis, partition)
        self._feed = feed
        self._gathering = Gathering()

    async def _gather(self) -> None:
        wait = self._gathering.next_write_at - monotonic()
        if wait >= SHORTEST_SLEEP_SECONDS and len(self._outbox) < ENOUGH_COMMANDS:
            await asyncio.sleep(wait)

    async def _listen_to(self, streams: set[str]) -> None:
        self._gathering.note_write(streams, monotonic())
        await self._feed.follow(streams)

    def _read_error(self) -> Exception | None:
        return self._feed.error

    def _settle(self, waiter: Answer, record: StoredRecord | OutcomeUnknown) -> None:
        if isinstance(record, OutcomeUnknown):
            waiter(Outcome(record.id, record.stream, error=_UNKNOWN, retry_after=1.0))
            return
        # A crash's own text could quote a hidden card.
        if (error := record.error) is not None and error.code == Code.INTERNAL_ERROR:
            error = _FAILED
        waiter(Outcome(record.id, record.stream, record.version, error, record.retry))
