"""The small game through the gateway: each seat is a guest with a WebSocket of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import msgspec
from picows import WSError, WSFrame, WSListener, WSMsgType, WSTransport, ws_connect

from runebus.bench.driver import Lane
from runebus.bench.scripts import RACE, RACE_SETUP, EndlessRace
from runebus.bench.target import Target, for_each
from runebus.client.urls import socket_url
from runebus.errors import RunebusError
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.settings import GatewaySettings
from runebus.operations.http.server import allow_open_files
from runebus_contracts import gateway as wire
from runebus_contracts.gateway_http import Login
from runebus_contracts.match import CreateMatch

TOKEN_SECONDS = 86_400
CONNECT_SECONDS = 30

_encode = msgspec.json.Encoder().encode
_MESSAGE: msgspec.json.Decoder[wire.ServerMessage] = msgspec.json.Decoder(wire.ServerMessage)
_ADVICE: dict[str, str] = {
    wire.GatewayCode.RATE_LIMITED: "; raise the gateway's --rate, or play more matches",
    wire.GatewayCode.UNAUTHENTICATED: "; is it this store's gateway, and does it have a --secret?",
}


class _UpdateWaiter:
    """Waits for one seat to have one version of the match."""

    __slots__ = ("_arrival", "_awaited", "_failure", "_loop")

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._awaited: tuple[_Seat | None, int] = (None, 0)
        self._arrival: asyncio.Future[wire.Update] = self._loop.create_future()
        self._arrival.cancel()
        self._failure: RunebusError | None = None

    def arrival(self, seat: "_Seat", version: int) -> asyncio.Future[wire.Update]:
        if self._failure is not None:
            raise self._failure
        self._awaited, self._arrival = (seat, version), self._loop.create_future()
        return self._arrival

    def take(self, seat: "_Seat", message: wire.ServerMessage) -> None:
        if type(message) is wire.Update:
            if (seat, message.version) == self._awaited and not self._arrival.done():
                self._arrival.set_result(message)
        elif (error := getattr(message, "error", None)) is not None:
            self.fail(f"the gateway said {error.code}: {error.message}{_ADVICE.get(error.code, '')}")

    def fail(self, cause: str) -> None:
        self._failure = self._failure or RunebusError(cause)
        if not self._arrival.done():
            self._arrival.set_exception(self._failure)


class _Seat(WSListener):
    __slots__ = ("_waiter", "socket")

    socket: WSTransport

    def __init__(self, waiter: _UpdateWaiter) -> None:
        self._waiter = waiter

    def send(self, message: wire.ClientMessage) -> None:
        self.socket.send(WSMsgType.TEXT, _encode(message))

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        if frame.msg_type is WSMsgType.TEXT:
            self._waiter.take(self, _MESSAGE.decode(frame.get_payload_as_bytes()))

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._waiter.fail("the gateway closed a socket")


@asynccontextmanager
async def matches(target: Target, count: int) -> AsyncIterator[list[Lane]]:
    """A step is a move, and arrives when the opponent's socket has it. The guests are erased afterwards."""
    if target.gateway is None:
        raise RunebusError("to play through WebSockets, give the gateway's URL with --server")
    url = socket_url(target.gateway, wire.SOCKET_PATH)
    allow_open_files(2 * count)
    logins = await Logins.open(target.redis, GatewaySettings(secret=target.secret))
    guests: list[str] = []
    streams: list[str] = []
    stack = AsyncExitStack()

    async def guest() -> Login:
        account = await logins.directory.create()
        guests.append(account.actor)
        return await logins.begin(account, TOKEN_SECONDS)

    async def connect_seat(waiter: _UpdateWaiter, login: Login, stream: str) -> _Seat:
        seat = _Seat(waiter)
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                seat.socket, _ = await ws_connect(lambda: seat, url, proxy=None, max_redirects=0)
                stack.callback(seat.socket.disconnect)
                present = waiter.arrival(seat, 1)
                seat.send(wire.Hello(login.token))
                seat.send(wire.Subscribe(0, stream))
                await present
        except (OSError, WSError) as error:
            raise RunebusError(f"can't open a socket at {url}: {error or 'it timed out'}") from None
        return seat

    async def set_up_match(number: int) -> Lane:
        waiter, pair = _UpdateWaiter(), [await guest(), await guest()]
        actors = tuple(login.account.actor for login in pair)
        streams.append(stream := await target.open_match(number, CreateMatch(RACE, actors, RACE_SETUP)))
        return _play(waiter, [await connect_seat(waiter, login, stream) for login in pair], stream)

    try:
        async with stack:
            yield await for_each(range(count), set_up_match)
    finally:
        await for_each(guests, logins.directory.erase)
        await target.abort(streams)


async def _play(waiter: _UpdateWaiter, seats: list[_Seat], stream: str) -> Lane:
    total = 0
    for seat, command, version in EndlessRace():
        arrival = waiter.arrival(seats[1 - seat], version)
        seats[seat].send(wire.Send(str(version), stream, command))
        total += command["amount"]
        if (await arrival).events[0]["total"] != total:
            raise RunebusError(f"{stream} has the wrong total at version {version}")
        yield
