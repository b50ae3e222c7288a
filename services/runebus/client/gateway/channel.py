"""A socket that is always there: it connects again, logs in again, and repeats what has no outcome.

It uses websockets, though the gateway uses picows: picows 2.3's client raises AssertionError, and not an
error of its own, if the connection is lost while it connects.
"""

import asyncio
import itertools
import random
import ssl
import time
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import suppress
from typing import NamedTuple, TypeAlias, get_args

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from runebus.client.errors import InvalidCommand, Refused
from runebus.client.gateway.api import STALE_TOKEN, Api, GatewayUnavailable
from runebus.client.gateway.deltas import Deltas
from runebus.client.urls import socket_url
from runebus.errors import RunebusError
from runebus.store.retries import back_off
from runebus.tasks import cancel_all
from runebus_contracts import gateway as wire
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode

# Past this many unread updates a subscription stops, and later resumes from the last one read.
MAX_UNREAD = 1_000

_encode = msgspec.json.Encoder().encode
_FROM_SERVER: msgspec.json.Decoder[wire.ServerMessage] = msgspec.json.Decoder(wire.ServerMessage)
_KNOWN_TYPES = {each.__struct_config__.tag for each in get_args(wire.ServerMessage)}
_UPDATE = msgspec.json.Decoder(wire.Update)
_FROM_CLIENT: msgspec.json.Decoder[wire.ClientMessage] = msgspec.json.Decoder(wire.ClientMessage)
_OF_A_SUBSCRIPTION = wire.Update | wire.Subscribed | wire.Problem

# None asks the subscription to start again.
_Inbox: TypeAlias = asyncio.Queue[wire.Update | wire.Subscribed | wire.Problem | RunebusError | None]


class _Subscription(NamedTuple):
    request: bytes
    inbox: _Inbox
    deltas: Deltas | None


class Channel:
    def __init__(self, api: Api) -> None:
        self._api = api
        # How far the server's clock is ahead of ours, in ms.
        self.ahead = 0
        self._failures = 0
        self._pending: dict[str, tuple[bytes, asyncio.Future[wire.Outcome]]] = {}
        self._subscriptions: dict[int, _Subscription] = {}
        self._numbers = itertools.count(1)
        # It exists only while a socket is welcome, and is filled again from the two tables above.
        self._outbox: asyncio.Queue[bytes] | None = None
        self._task: asyncio.Task[None] | None = None

    async def send(self, message: wire.Send) -> wire.Outcome:
        raw, id = _checked(message), message.id
        # An outcome names only the id. So the same command goes after its twin, and is answered as a retry.
        while id in self._pending:
            twin_raw, twin = self._pending[id]
            if twin_raw != raw:
                cause = f"another command with the id {id} is still waiting for its outcome"
                raise InvalidCommand(Refusal(Code.ID_REUSED, cause))
            await asyncio.wait([twin])
            if not twin.cancelled():
                twin.result()
        outcome: asyncio.Future[wire.Outcome] = asyncio.get_running_loop().create_future()
        self._pending[id] = (raw, outcome)
        self._enqueue(raw)
        try:
            return await outcome
        finally:
            del self._pending[id]

    async def follow(
        self,
        stream: str,
        after: int | None,
        include: Iterable[wire.Part],
        on_intro: Callable[[wire.MatchIntro], None] | None,
    ) -> AsyncGenerator[wire.Update, None]:
        parts = tuple(include)
        has_parts = bool(parts)
        while True:
            number, inbox = next(self._numbers), _Inbox()
            intro = on_intro is not None
            raw = _checked(
                wire.Subscribe(number, stream, after, parts, intro, deltas=has_parts, part_deltas=has_parts)
            )
            self._subscriptions[number] = _Subscription(raw, inbox, Deltas() if has_parts else None)
            self._enqueue(raw)
            try:
                while isinstance(item := await inbox.get(), wire.Update | wire.Subscribed):
                    if isinstance(item, wire.Update):
                        after, on_intro = item.version, None
                        yield item
                    elif on_intro is not None and item.intro is not None:
                        on_intro(item.intro)
            finally:
                self._unsubscribe(number)
            if isinstance(item, RunebusError):
                raise item
            if item is not None:
                if item.retry_after is None:
                    raise Refused(item.error)
                await asyncio.sleep(item.retry_after)

    async def close(self) -> None:
        if self._task is not None:
            await cancel_all([self._task])
        self._fail(RunebusError("the client was closed"))

    def _enqueue(self, raw: bytes) -> None:
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._stay_connected())
        if self._outbox is not None:
            self._outbox.put_nowait(raw)

    def _resend(self, id: str) -> None:
        if id in self._pending:
            self._enqueue(self._pending[id][0])

    def _unsubscribe(self, number: int) -> None:
        if self._subscriptions.pop(number, None) and self._outbox is not None:
            self._outbox.put_nowait(_encode(wire.Unsubscribe(number)))

    def _fail(self, error: RunebusError) -> None:
        for _, outcome in self._pending.values():
            if not outcome.done():
                outcome.set_exception(error)
        for subscription in self._subscriptions.values():
            subscription.inbox.put_nowait(error)
        self._subscriptions.clear()

    async def _stay_connected(self) -> None:
        url = socket_url(self._api.url, wire.SOCKET_PATH)
        while True:
            try:
                with suppress(OSError, WebSocketException, GatewayUnavailable):
                    async with await _connect(url) as socket:
                        problem = await self._converse(socket)
                    await self._mend(problem)
            except Exception as error:
                self._fail(
                    error
                    if isinstance(error, RunebusError)
                    else RunebusError(f"the socket failed: {error!r}")
                )
                return
            self._failures += 1
            await back_off(self._failures)
            # A gateway's clients all lose it at once, and shouldn't all come back at once.
            await asyncio.sleep(random.uniform(0, min(0.05 * self._failures, 2)))

    async def _mend(self, problem: wire.Problem | None) -> None:
        if problem is None:
            return
        if problem.retry_after is not None:
            await asyncio.sleep(problem.retry_after)
        elif problem.error.code not in STALE_TOKEN or self._api.login is None:
            raise Refused(problem.error)
        else:
            await self._refresh()

    async def _refresh(self) -> None:
        try:
            await self._api.refresh()
        except Refused as refused:
            if refused.refusal.code not in (GatewayCode.BUSY, GatewayCode.RATE_LIMITED):
                raise

    async def _converse(self, socket: ClientConnection) -> wire.Problem | None:
        """Until the socket closes. Returns why, if the gateway said."""
        # A gateway that is full closes the socket at once, and its reason is still there to read.
        with suppress(WebSocketException):
            await socket.send(_encode(wire.Hello(self._api.token or "")), text=True)
        welcome, _ = await _receive(socket)
        if not isinstance(welcome, wire.Welcome):
            return welcome if isinstance(welcome, wire.Problem) else None
        self._failures, self.ahead = 0, welcome.now - time.time_ns() // 10**6
        self._outbox = outbox = asyncio.Queue[bytes]()
        for subscription in self._subscriptions.values():
            outbox.put_nowait(subscription.request)
        for raw, _ in self._pending.values():
            outbox.put_nowait(raw)
        tasks = [
            asyncio.create_task(job) for job in (_write(outbox, socket), self._renew(welcome.expires_in))
        ]
        last = None
        try:
            while True:
                last, text = await _receive(socket)
                self._deliver(last, text)
        except WebSocketException:
            return last if isinstance(last, wire.Problem) and last.subscription is None else None
        finally:
            self._outbox = None
            for subscription in self._subscriptions.values():
                subscription.inbox.put_nowait(None)
            self._subscriptions.clear()
            await cancel_all(tasks)

    async def _renew(self, seconds: float) -> None:
        while self._api.login is not None:
            await asyncio.sleep(max(seconds * 0.7, 0.5))
            await self._refresh()
            self._enqueue(_encode(wire.Hello(self._api.login.token)))
            seconds = self._api.login.expires_in

    def _deliver(self, message: wire.ServerMessage, text: bytes) -> None:
        if isinstance(message, wire.Outcome) and message.id in self._pending:
            if message.retry_after is not None:
                asyncio.get_running_loop().call_later(message.retry_after, self._resend, message.id)
            elif not (outcome := self._pending[message.id][1]).done():
                outcome.set_result(message)
        elif isinstance(message, _OF_A_SUBSCRIPTION) and message.subscription in self._subscriptions:
            _, inbox, deltas = self._subscriptions[message.subscription]
            is_update = isinstance(message, wire.Update)
            inbox.put_nowait(_UPDATE.decode(deltas.whole(text)) if deltas and is_update else message)
            if inbox.qsize() >= MAX_UNREAD:
                inbox.put_nowait(None)
                self._unsubscribe(message.subscription)


async def _connect(url: str) -> ClientConnection:
    try:
        return await connect(url, max_size=None, compression=None, close_timeout=1)
    except ssl.SSLCertVerificationError as error:
        raise RunebusError(f"the certificate of {url} isn't trusted: {error.verify_message}") from None


async def _receive(socket: ClientConnection) -> tuple[wire.ServerMessage, bytes]:
    """Skips the types of message that only a newer gateway has."""
    while True:
        text = await socket.recv(decode=False)
        try:
            return _FROM_SERVER.decode(text), text
        except msgspec.ValidationError:
            if msgspec.json.decode(text)["type"] in _KNOWN_TYPES:
                raise


async def _write(outbox: asyncio.Queue[bytes], socket: ClientConnection) -> None:
    while True:
        await socket.send(await outbox.get(), text=True)


def _checked(message: wire.Send | wire.Subscribe) -> bytes:
    """The gateway may be unable to say which message it couldn't read, so none such is sent."""
    try:
        raw = _encode(message)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidCommand(Refusal(Code.BAD_JSON, str(error))) from None
    fault = decode_bounded(raw, _FROM_CLIENT, GatewayCode.BAD_REQUEST, wire.MAX_MESSAGE_BYTES)
    if isinstance(fault, Refusal):
        raise InvalidCommand(fault)
    return raw
