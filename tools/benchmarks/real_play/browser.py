"""One person's browser, as the gateway sees it. It waits and asks again as the JavaScript client does."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Callable, Container
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec
from msgspec import Raw, Struct
from picows import (
    WSFrame,
    WSListener,
    WSMsgType,
    WSTransport,
    WSUpgradeRequest,
    WSUpgradeResponse,
    ws_connect,
)

from runebus.client.gateway.deltas import Deltas
from runebus.errors import RunebusError
from runebus.gateway.socket.compression import compressed, decompressed
from runebus_contracts.gateway import MAX_UNREAD_BYTES, SOCKET_PATH
from tools.benchmarks.real_play.http import Http

NOTHING = Raw(b"[]")
# What Chrome offers.
EXTENSIONS = {"Sec-WebSocket-Extensions": "permessage-deflate; client_max_window_bits"}


class Message(Struct, gc=False):
    """What the load reads of any build's messages. The rest is skipped, or decoded only when it is needed."""

    type: str = ""
    id: str = ""
    subscription: int | None = None
    version: int | None = None
    events: Raw = NOTHING
    moves: Raw = NOTHING
    view: Raw = NOTHING
    match: Raw = NOTHING
    patch: Raw = NOTHING
    parts_patch: Raw = NOTHING
    error: dict[str, Any] | None = None
    retry_after: float | None = None


_encode = msgspec.json.Encoder().encode
read_message = msgspec.json.Decoder(Message).decode


class Subscription:
    """`latest` is the newest update, or the present that the page read before it subscribed."""

    def __init__(self, browser: "Browser", request: dict[str, Any], latest: Message | None) -> None:
        self.browser = browser
        self.request = request
        self.stream: str = request["stream"]
        self.latest = latest
        self.on_update: Callable[[Message], object] = lambda update: None
        self._deltas = Deltas()
        self._unapplied: list[bytes] = []
        self._whole = latest

    def take(self, update: Message, text: bytes) -> None:
        if update.patch is NOTHING and update.parts_patch is NOTHING:
            self._unapplied.clear()
        self._unapplied.append(text)
        self.latest = update
        self.on_update(update)

    def whole(self) -> Message:
        """`latest` may be a delta. Patches are applied only here, since most of the load reads no part."""
        for text in self._unapplied:
            self._whole = read_message(self._deltas.whole(text))
        self._unapplied.clear()
        return self._whole

    async def reaches(self, version: int) -> None:
        await self.browser.until(lambda: self.latest is not None and self.latest.version >= version)

    def close(self) -> None:
        del self.browser.subscriptions[self.request["subscription"]]
        self.browser.post({"type": "unsubscribe", "subscription": self.request["subscription"]})


class Browser(WSListener):
    """It adds to `traffic` its `bytes` in both directions, and the times it was `told to wait`."""

    def __init__(self, url: str, traffic: Counter[str]) -> None:
        self.login: dict[str, Any] = {}
        self.subscriptions: dict[int, Subscription] = {}
        # While this is set, frames are counted and not read, which halves what a spectator costs the load.
        self.only_counts = False
        self._port = urlsplit(url).port
        self._traffic = traffic
        self._http = Http(self._port, traffic)
        self._socket: WSTransport | None = None
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count(1)
        self._is_welcome = self._compresses = False
        self._unanswered: dict[str, dict[str, Any]] = {}
        self._outcomes: dict[str, Message] = {}
        self._subscribed: set[int] = set()
        self._changed = asyncio.Event()
        self._failure: str | None = None

    @property
    def actor(self) -> str:
        return self.login["account"]["actor"]

    async def request(self, method: str, path: str, body: object = None, **query: object) -> bytes:
        target = f"{path}?{urlencode(query, doseq=True)}" if query else path
        payload = b"" if body is None else _encode(body)
        while True:
            status, answer = await self._http.request(method, target, self.login.get("token", ""), payload)
            if status < 300:
                return answer
            if not answer.startswith(b"{") or (wait := read_message(answer).retry_after) is None:
                raise RunebusError(f"{method} {target} gave {status}: {answer.decode()}")
            self._traffic["told to wait"] += 1
            await asyncio.sleep(wait)

    async def get(self, path: str, **query: object) -> bytes:
        return await self.request("GET", path, **query)

    async def join_as_guest(self) -> None:
        self.login = msgspec.json.decode(await self.request("POST", "/v1/guests"))

    async def connect(self) -> None:
        def listener(request: WSUpgradeRequest, response: WSUpgradeResponse) -> WSListener:
            self._compresses = "Sec-WebSocket-Extensions" in response.headers
            return self

        await ws_connect(
            listener,
            f"ws://127.0.0.1:{self._port}{SOCKET_PATH}",
            extra_headers=EXTENSIONS,
            proxy=None,
            max_redirects=0,
            websocket_handshake_timeout=None,
        )
        self.post({"type": "hello", "token": self.login["token"]})
        await self.until(lambda: self._is_welcome)

    async def subscribe(self, stream: str, latest: Message | None = None, **fields: object) -> Subscription:
        """Returns once the gateway has agreed and, without `after`, has sent the present."""
        number = next(self._numbers)
        request = {"type": "subscribe", "subscription": number, "stream": stream, **fields}
        subscription = self.subscriptions[number] = Subscription(self, request, latest)
        self.post(request)
        await self.until(lambda: number in self._subscribed)
        if "after" not in fields:
            await subscription.reaches(0)
        return subscription

    async def send(self, stream: str, command: dict[str, Any], *, may_fail: Container[str] = ()) -> Message:
        """A refusal raises, unless its code is in `may_fail`."""
        # As long as the JavaScript client's ids.
        name = f"{id(self):018x}-{next(self._numbers)}"
        self._unanswered[name] = {"type": "send", "id": name, "stream": stream, "command": command}
        self.post(self._unanswered[name])
        await self.until(lambda: name in self._outcomes)
        outcome = self._outcomes.pop(name)
        if outcome.error is not None and outcome.error["code"] not in may_fail:
            raise RunebusError(f"{stream} refused {command}: {outcome.error}")
        return outcome

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self._failure is not None:
                raise RunebusError(self._failure)
            self._changed.clear()
            await self._changed.wait()

    def post(self, message: dict[str, Any]) -> None:
        payload = compressed(_encode(message)) if self._compresses else _encode(message)
        self._traffic["bytes"] += _frame_size(len(payload)) + len("mask")
        self._socket.send(WSMsgType.TEXT, payload, rsv1=self._compresses)

    def close(self) -> None:
        self._http.close()
        if self._socket is not None:
            self._socket.disconnect()

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._socket = transport

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._failure = self._failure or "the gateway closed a socket"
        self._changed.set()

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        self._traffic["bytes"] += _frame_size(frame.payload_size)
        if frame.msg_type is WSMsgType.TEXT and not self.only_counts:
            payload = frame.get_payload_as_bytes()
            self._take(decompressed(payload, MAX_UNREAD_BYTES) if frame.rsv1 else payload)
            self._changed.set()

    def _take(self, text: bytes) -> None:
        message = read_message(text)
        if message.type == "update":
            if subscription := self.subscriptions.get(message.subscription):
                subscription.take(message, text)
        elif message.retry_after is not None and (message.id or message.subscription):
            self._traffic["told to wait"] += 1
            self._loop.call_later(message.retry_after, self._ask_again, message)
        elif message.type == "outcome":
            if self._unanswered.pop(message.id, None):
                self._outcomes[message.id] = message
        elif message.type == "subscribed":
            self._subscribed.add(message.subscription)
        elif message.type == "welcome":
            self._is_welcome = True
        elif message.type == "problem":
            self._failure = f"the gateway said {message.error}"

    def _ask_again(self, refusal: Message) -> None:
        if command := self._unanswered.get(refusal.id):
            self.post(command)
        elif subscription := self.subscriptions.get(refusal.subscription):
            resumed = {} if subscription.latest is None else {"after": subscription.latest.version}
            self.post(subscription.request | resumed)


def _frame_size(payload: int) -> int:
    return payload + (2 if payload < 126 else 4 if payload < 2**16 else 10)
