"""Empties the outboxes. Each webhook has a task and connections of its own, so none waits for another."""

import asyncio
import importlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
import structlog
from redis.backoff import EqualJitterBackoff
from redis.exceptions import RedisError

from runebus.extension import Store, StoreUnavailable, Watcher, cancel_all
from runebus.extension.screening import Screening
from runebus.features.webhooks.collecting import fill_gap
from runebus.features.webhooks.endpoints import Endpoint, find_endpoint, host_of
from runebus.features.webhooks.outbox import NEWS, Attempt, Due, Outbox, WebhookFailure
from runebus_contracts.ids import Partition

if TYPE_CHECKING:
    from runebus.features.webhooks.posting import Fault

AT_ONCE = 16
# The longest waits: of a message that has failed, and of a webhook whose receiver is failing.
MOST_RETRY_SECONDS = 10 * 60
MOST_PAUSE_SECONDS = 60
FIRST_WAIT_SECONDS = 2.0
# How often to look for new work: with any webhook, and with none.
POLL_SECONDS, IDLE_POLL_SECONDS = 0.2, 1.0
ERROR_SECONDS = 5.0

_STORE_ERRORS = (StoreUnavailable, RedisError, OSError)

log = structlog.get_logger()


def wait_ms(failures: int, most_seconds: int, asked_seconds: int = 0) -> int:
    """It doubles with each failure, and is drawn from its upper half. A receiver may ask for more."""
    seconds = EqualJitterBackoff(most_seconds, FIRST_WAIT_SECONDS).compute(min(failures - 1, 20))
    return round(max(seconds, min(asked_seconds, MOST_RETRY_SECONDS)) * 1000)


class Senders(Watcher):
    """It reads no record. Holding the first partition makes this process the one that sends."""

    _task: asyncio.Task[None] | None = None

    async def on_start(self, partition: Partition) -> None:
        if partition.number == 0:
            self._task = asyncio.create_task(self._follow_news())

    async def on_stop(self, partition: Partition) -> None:
        if partition.number == 0 and (task := self._task):
            self._task = None
            await cancel_all([task])

    async def _follow_news(self) -> None:
        """A webhook is listed there from its first message until it is removed."""
        running: dict[bytes, tuple[Sender, asyncio.Task[None]]] = {}
        news: Any = {}
        try:
            while True:
                with suppress(*_STORE_ERRORS):
                    before, news = news, await self.store.redis.hgetall(NEWS)
                    await cancel_all([running.pop(id)[1] for id in running.keys() - news.keys()])
                    for id, count in news.items():
                        if id not in running:
                            sender = Sender(self.store, id.decode())
                            running[id] = sender, asyncio.create_task(sender.run())
                        elif count != before[id]:
                            running[id][0].has_news.set()
                await asyncio.sleep(POLL_SECONDS if running else IDLE_POLL_SECONDS)
        finally:
            await cancel_all([task for _, task in running.values()])


class Sender:
    """A message leaves the outbox only once it is delivered, so a kill can repeat one but not lose one."""

    def __init__(self, store: Store, id: str) -> None:
        self.has_news = asyncio.Event()
        self._store = store
        self._id = id
        self._outbox = Outbox(store, id)
        self._screening = Screening(store)
        # Until the receiver has taken something, it is sent one message at a time.
        self._width = 1

    async def run(self) -> None:
        # In a thread, since moves may share this process.
        posting = await asyncio.to_thread(importlib.import_module, f"{__package__}.posting")
        async with await posting.new_client() as client:
            while True:
                self.has_news.clear()
                try:
                    seconds = await self._step(lambda *message: posting.post(client, *message))
                except Exception as error:
                    if not isinstance(error, _STORE_ERRORS):
                        log.error("a webhook's sender failed", webhook=self._id, cause=repr(error))
                    await asyncio.sleep(ERROR_SECONDS)
                    continue
                if seconds > 0:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(seconds):
                            await self.has_news.wait()

    async def _step(self, post: Any) -> float:
        """Returns how long nothing more is to be done, unless there is news."""
        state, now = await self._outbox.state(), await self._store.now()
        if (paused := state.get("paused_until", 0) - now) > 0:
            return paused / 1000
        if (endpoint := await find_endpoint(self._store, self._id)) is None:
            return MOST_PAUSE_SECONDS
        due, next_at = await self._outbox.next_due(now, self._width)
        if due:
            faults = await asyncio.gather(*(post(endpoint, each.id, each.body) for each in due))
            await self._settle(endpoint, list(zip(due, faults, strict=True)), state.get("failures", 0), now)
        # While the receiver takes them, the gaps get their turn even if new messages never stop.
        if self._width > 1 or not due:
            for gap in (await self._outbox.gaps())[:1]:
                if await fill_gap(self._screening, endpoint, self._outbox, gap):
                    return 0
        return MOST_PAUSE_SECONDS if next_at is None else (next_at - now) / 1000

    async def _settle(
        self, endpoint: Endpoint, results: list[tuple[Due, "Fault | None"]], failures: int, now: int
    ) -> None:
        faults = [(due, fault) for due, fault in results if fault is not None]
        asked = max((fault.retry_after_seconds for _, fault in faults), default=0)
        is_working = len(faults) < len(results)
        # A message that the receiver refuses again and again must not slow the others down.
        is_failing = not is_working and any(fault.is_outage or not due.failures for due, fault in faults)
        pause = wait_ms(failures + 1, MOST_PAUSE_SECONDS, asked) if is_failing or asked else 0
        self._width = AT_ONCE if is_working and not pause else 1
        await self._outbox.settle([_attempt(due, fault, now) for due, fault in results], pause)
        if not (is_working or failures):
            host, cause = host_of(endpoint.url), faults[0][1].cause
            log.warning("a webhook is failing", webhook=self._id, host=host, cause=cause)


def _attempt(due: Due, fault: "Fault | None", now: int) -> Attempt:
    if fault is None:
        return Attempt(due.id)
    body, number = msgspec.json.decode(due.body), due.failures + 1
    failure = WebhookFailure(now, due.id, body["type"], body["data"]["stream"], number, fault.cause)
    return Attempt(due.id, failure, wait_ms(number, MOST_RETRY_SECONDS, fault.retry_after_seconds))
