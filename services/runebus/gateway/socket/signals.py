"""Tells the store which players are at this gateway, and passes on the signals that services send them.

A signal is an event that no stream stores. A client gets them as updates of the address `signals`.
"""

import asyncio
import secrets
from contextlib import suppress
from time import monotonic
from typing import Any

import structlog
from msgspec import Raw
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.streams.following import new_pages
from runebus.gateway.clock import now_ms
from runebus.gateway.socket.outbox import Outbox
from runebus.store.retries import back_off
from runebus.store.topology import unconfirmed
from runebus.tasks import cancel_all
from runebus_contracts.gateway import Subscribe, Subscribed, Update
from runebus_contracts.signals import SIGNALS
from runebus_contracts.transient_keys import GATEWAYS, GatewayKeys

log = structlog.get_logger()

HEARTBEAT_SECONDS = 5
# How long a killed gateway's players still count as online.
EXPIRY_SECONDS = 20
# Each write costs a sync, so a crowd's arrivals share one.
GATHER_SECONDS = 0.2


class _Lost(Exception):
    """The store doesn't have all that was written, so players may have missed signals."""


class SignalSubscription:
    """An update with no events says that signals arrive from here on, and that earlier ones may be lost."""

    __slots__ = ("_id", "_outbox", "_signals", "_version", "actor")

    def __init__(self, signals: "Signals", actor: str, request: Subscribe, outbox: Outbox) -> None:
        self.actor = actor
        self._signals = signals
        self._id = request.subscription
        self._outbox = outbox
        self._version = request.after or 0
        outbox.send(Subscribed(self._id, SIGNALS, self._version + 1))
        signals.listen(self)

    def tell(self, *events: Raw) -> None:
        self._version += 1
        self._outbox.send(Update(SIGNALS, self._version, events, subscription=self._id))

    def end(self) -> None:
        self._signals.stop_listening(self)


class Signals:
    def __init__(self, redis: Redis) -> None:
        self._redis: Any = unconfirmed(redis)
        self._players: set[str] = set()
        # Those who have come or gone since the last write, and those whom the store is known to have.
        self._changed: set[str] = set()
        self._stored: set[str] = set()
        self._listeners: dict[str, list[SignalSubscription]] = {}
        self._has_news = asyncio.Event()
        self._read_to = b"0-0"

    def arrive(self, actor: str) -> None:
        self._players.add(actor)
        self._note(actor)

    def leave(self, actor: str) -> None:
        self._players.discard(actor)
        self._stored.discard(actor)
        self._note(actor)

    def listen(self, listener: SignalSubscription) -> None:
        self._listeners.setdefault(listener.actor, []).append(listener)
        if listener.actor in self._stored:
            listener.tell()

    def stop_listening(self, listener: SignalSubscription) -> None:
        self._listeners[listener.actor].remove(listener)
        if not self._listeners[listener.actor]:
            del self._listeners[listener.actor]

    async def run(self) -> None:
        """A gateway that never gets a socket writes nothing. After any failure it begins with new keys."""
        await self._has_news.wait()
        failures = 0
        while True:
            token = secrets.token_hex(8)
            self._changed, self._stored, self._read_to = set(self._players), set(), b"0-0"
            tasks = [asyncio.create_task(self._write(token)), asyncio.create_task(self._read(token))]
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                if not isinstance(error := done.pop().exception(), RedisError | _Lost):
                    log.error("signals failed", exc_info=error)
                failures = 1 if self._stored else failures + 1
            finally:
                self._stored = set()
                await cancel_all(tasks)
                await self._sign_off(token)
            await back_off(failures)

    def _note(self, actor: str) -> None:
        self._changed.add(actor)
        self._has_news.set()

    async def _write(self, token: str) -> None:
        writes, next_heartbeat = 0, 0.0
        while True:
            self._has_news.clear()
            changed, self._changed = self._changed, set()
            writes += 1
            await self._write_changes(GatewayKeys(token), changed, writes)
            if monotonic() >= next_heartbeat:
                next_heartbeat = monotonic() + HEARTBEAT_SECONDS
                await self._sign_on(token)
            for actor in changed - self._changed:
                if actor in self._players:
                    self._stored.add(actor)
                    self._tell(actor)
            await asyncio.sleep(GATHER_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(next_heartbeat - monotonic()):
                    await self._has_news.wait()

    async def _write_changes(self, keys: GatewayKeys, changed: set[str], writes: int) -> None:
        pipeline = self._redis.pipeline(transaction=True)
        pipeline.incr(keys.writes)
        if came := changed & self._players:
            pipeline.sadd(keys.players, *came)
        if went := changed - self._players:
            pipeline.srem(keys.players, *went)
        if writes == 1:
            pipeline.xadd(keys.signals, {"players": ""})
        pipeline.xtrim(keys.signals, minid=self._read_to, approximate=False)
        for key in (keys.players, keys.signals, keys.writes):
            pipeline.expire(key, EXPIRY_SECONDS)
        if (await pipeline.execute())[0] != writes:
            raise _Lost

    async def _sign_on(self, token: str) -> None:
        pipeline = self._redis.pipeline(transaction=True)
        pipeline.zadd(GATEWAYS, {token: now_ms()})
        pipeline.zremrangebyscore(GATEWAYS, "-inf", now_ms() - EXPIRY_SECONDS * 1000)
        pipeline.expire(GATEWAYS, EXPIRY_SECONDS)
        if (await pipeline.execute())[0] and self._stored:
            raise _Lost

    async def _sign_off(self, token: str) -> None:
        keys = GatewayKeys(token)
        with suppress(RedisError):
            await self._redis.delete(keys.players, keys.signals, keys.writes)
            await self._redis.zrem(GATEWAYS, token)

    async def _read(self, token: str) -> None:
        async for page in new_pages(self._redis, GatewayKeys(token).signals, "0-0"):
            for id, fields in page:
                self._read_to = id
                for actor in fields[b"players"].decode().split():
                    self._tell(actor, Raw(fields[b"event"]))

    def _tell(self, actor: str, *events: Raw) -> None:
        for listener in tuple(self._listeners.get(actor, ())):
            listener.tell(*events)
