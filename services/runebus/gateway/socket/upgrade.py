"""Takes a connection that asks for a WebSocket over from uvicorn, and gives it to picows."""

import asyncio
import logging
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

from picows import (
    WSAutoPingStrategy,
    WSCloseCode,
    WSUpgradeRequest,
    WSUpgradeResponse,
    WSUpgradeResponseWithListener,
)
from picows.picows import WSProtocol  # type: ignore[attr-defined]  # It is missing from the stubs.

from runebus.gateway.gateway import Gateway
from runebus.gateway.http.origins import is_allowed
from runebus.gateway.socket import compression
from runebus.gateway.socket.connection import MAX_FRAME_BYTES, Socket
from runebus.operations.http.server import path_of
from runebus_contracts.gateway import SOCKET_PATH

PING_SECONDS = 20
FIRST_BUFFER_BYTES = 2_048
VERSION = "13"

_NEEDED_HEADERS = (
    b"host",
    b"origin",
    b"sec-websocket-key",
    b"sec-websocket-version",
    b"sec-websocket-extensions",
)

# picows would log each client's mistakes, and keep a logger for each socket unless given an adapter.
_SILENCE = logging.LoggerAdapter(logging.Logger("picows", logging.CRITICAL))


class Upgrade(asyncio.Protocol):
    """uvicorn's `ws` class, once given the first two arguments. `host` is the address that it listens on."""

    _connection: asyncio.Transport

    def __init__(self, gateway: Gateway, host: str, *, server_state: Any, **unused: Any) -> None:
        self._gateway = gateway
        self._host = host
        self._open: set[Upgrade] = server_state.connections
        self._socket: Socket | None = None

    def connection_made(self, transport: Any) -> None:
        self._connection = transport

    def data_received(self, data: bytes) -> None:
        """The request, which uvicorn has already read."""
        data = _plain_handshake(data)
        protocol = WSProtocol(
            host_port=None,
            ws_path=None,
            is_client_side=False,
            ws_listener_factory=self._admit,
            logger=_SILENCE,
            disconnect_on_exception=True,
            websocket_handshake_timeout=None,
            enable_auto_ping=True,
            auto_ping_idle_timeout=PING_SECONDS,
            auto_ping_reply_timeout=PING_SECONDS,
            auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
            enable_auto_pong=False,
            max_frame_size=MAX_FRAME_BYTES,
            extra_headers=None,
            read_buffer_init_size=max(FIRST_BUFFER_BYTES, 2 * len(data)),
        )
        # uvloop chooses how to read when reading starts, and picows reads into its own buffer.
        self._connection.pause_reading()
        self._connection.set_protocol(protocol)
        self._connection.resume_reading()
        protocol.connection_made(self._connection)
        protocol.get_buffer(len(data))[: len(data)] = data
        protocol.buffer_updated(len(data))
        if self._socket is not None and not self._connection.is_closing():
            self._open.add(self)

    def shutdown(self) -> None:
        """uvicorn calls this when the server stops."""
        assert self._socket is not None
        self._socket.close(WSCloseCode.SERVICE_RESTART.value)
        self._connection.close()

    def _admit(self, request: WSUpgradeRequest) -> WSUpgradeResponseWithListener:
        origin, host = request.headers.get("origin"), request.headers.get("host", "")
        if path_of(unquote(request.path.partition(b"?")[0])).rstrip("/") != SOCKET_PATH:
            return _refusal(HTTPStatus.NOT_FOUND, f"the socket is at {SOCKET_PATH}")
        if not is_allowed(origin, host, self._host, self._gateway.settings.origins):
            return _refusal(HTTPStatus.FORBIDDEN, "pages from this origin may not use the gateway")
        if request.headers.get("sec-websocket-version") != VERSION:
            refusal = _refusal(HTTPStatus.UPGRADE_REQUIRED, f"the socket speaks WebSocket version {VERSION}")
            refusal.response.headers["Sec-WebSocket-Version"] = VERSION
            return refusal
        may_compress = compression.is_offered(request.headers.get("sec-websocket-extensions", ""))
        self._socket = Socket(self._gateway, lambda: self._open.discard(self), may_compress)
        agreed = {"Sec-WebSocket-Extensions": compression.AGREEMENT} if may_compress else None
        return WSUpgradeResponseWithListener(WSUpgradeResponse.create_101_response(agreed), self._socket)


def _plain_handshake(request: bytes) -> bytes:
    """picows takes one spelling of a handshake, and Firefox's is another. uvicorn wrote these lines."""
    first, *headers = request.split(b"\r\n")
    needed = [line for line in headers if line.partition(b":")[0] in _NEEDED_HEADERS]
    return b"\r\n".join([first, b"connection: upgrade", b"upgrade: websocket", *needed, b"", b""])


def _refusal(status: HTTPStatus, cause: str) -> WSUpgradeResponseWithListener:
    return WSUpgradeResponseWithListener(
        WSUpgradeResponse.create_error_response(status, cause.encode()), None
    )
