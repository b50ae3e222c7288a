"""One HTTP connection. uvicorn times only the pause between requests, so the other time limits are here."""

import asyncio
from contextlib import suppress
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

# For a request's head, and again for its body, however steadily they trickle in.
REQUEST_SECONDS = 20.0
# For a client that has fallen behind an answer to catch up.
READING_SECONDS = 60.0
# Longer than the 60 s of most proxies, or one may send a request just as we close, and answer 502.
KEEP_ALIVE_SECONDS = 75
# For any of those once the server is stopping.
STOPPING_SECONDS = 2.0


class HttpConnection(H11Protocol):
    """Whenever it is the client's turn, a timer runs that ends the connection."""

    _timer: asyncio.TimerHandle | None = None
    _timed: object = None
    _is_stopping = False

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._set_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._set_timer()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._set_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._set_timer()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._set_timer()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._set_timer()

    def shutdown(self) -> None:
        self._is_stopping, self._timed = True, None
        super().shutdown()
        self._set_timer()

    def send_400_response(self, msg: str) -> None:
        """A body may turn out malformed while a route is answering, or after it has."""
        if self.cycle is not None:
            self.cycle.disconnected = True
        with suppress(h11.LocalProtocolError):
            super().send_400_response(msg)
        self.transport.close()

    def _get_upgrade(self) -> bytes | None:
        """Either header is a list, which may be spread over several lines."""
        wanted = b"upgrade" in self._listed(b"connection") and b"websocket" in self._listed(b"upgrade")
        return b"websocket" if wanted else None

    def _listed(self, header: bytes) -> list[bytes]:
        lines = [value for name, value in self.headers if name == header]
        return [item.strip() for item in b",".join(lines).lower().split(b",")]

    def _awaited(self) -> tuple[str, float] | None:
        """What the client owes us, and how long it may take."""
        if self not in self.connections:
            # It has ended, or has become a WebSocket.
            return None
        if self.flow.write_paused or self.transport.is_closing():
            return "reading", READING_SECONDS
        if self.conn.their_state is h11.SEND_BODY:
            return "body", REQUEST_SECONDS
        if self.conn.their_state is not h11.IDLE:
            return None
        if self.cycle is None or self.conn.trailing_data[0]:
            return "head", REQUEST_SECONDS
        # uvicorn closes it sooner, but a close waits for the last answer to be read.
        return "next request", KEEP_ALIVE_SECONDS + REQUEST_SECONDS

    def _set_timer(self) -> None:
        awaited = self._awaited()
        if (timed := (awaited, self.cycle)) == self._timed:
            return
        self._timed = timed
        if self._timer is not None:
            self._timer.cancel()
        if awaited is not None:
            seconds = STOPPING_SECONDS if self._is_stopping else awaited[1]
            self._timer = self.loop.call_later(seconds, self.transport.abort)
