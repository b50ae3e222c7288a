"""Carries a session over a WebSocket. picows reads the frames, several times faster than ASGI would."""

import asyncio
import zlib
from collections import deque
from collections.abc import Awaitable, Callable

from picows import WSCloseCode, WSFrame, WSListener, WSMsgType, WSTransport

from runebus.gateway.denial import busy
from runebus.gateway.gateway import Gateway
from runebus.gateway.socket.compression import decompressed
from runebus.gateway.socket.frames import SharedFrames, framed
from runebus.gateway.socket.outbox import TRY_AGAIN_LATER
from runebus.gateway.socket.session import Session
from runebus_contracts.gateway import MAX_MESSAGE_BYTES, Problem

# A message that is somewhat too large is refused by name; a far larger one closes the socket.
MAX_FRAME_BYTES = 4 * MAX_MESSAGE_BYTES
# How long a reader has to take its last messages and the close code.
FAREWELL_SECONDS = 5.0
FLUSH_BYTES = 8 * 1024

_TEXT, _BINARY, _CONTINUATION = WSMsgType.TEXT, WSMsgType.BINARY, WSMsgType.CONTINUATION


class Socket(WSListener):
    """`on_gone` is called when the connection has ended. `may_compress` is what the handshake agreed."""

    __slots__ = (
        "_behind",
        "_connection",
        "_farewell",
        "_fragments",
        "_gateway",
        "_is_compressed",
        "_is_congested",
        "_loop",
        "_may_compress",
        "_on_gone",
        "_session",
        "_socket",
        "_task",
        "_unsent",
    )

    _socket: WSTransport
    _connection: asyncio.Transport
    _session: Session

    def __init__(self, gateway: Gateway, on_gone: Callable[[], None], may_compress: bool) -> None:
        self._gateway = gateway
        self._on_gone = on_gone
        self._may_compress = may_compress
        # Of the message that is being read.
        self._is_compressed = False
        self._loop = asyncio.get_running_loop()
        self._unsent = b""
        self._fragments: bytearray | None = None
        # While a message waits for the store, those after it wait here, and no more are read.
        self._behind: deque[bytes] | None = None
        self._task: asyncio.Task[None] | None = None
        self._farewell: asyncio.TimerHandle | None = None
        self._is_congested = False

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._socket, self._connection = transport, transport.underlying_transport
        self._session = Session(self._gateway, self)
        self._gateway.presence.sockets += 1
        if self._gateway.presence.sockets > self._gateway.settings.max_sockets:
            denial = busy("this gateway is full")
            self._session.outbox.send(Problem(denial.refusal, None, denial.retry_after))
            self._session.outbox.close(TRY_AGAIN_LATER)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._gateway.presence.sockets -= 1
        self._leave()
        if self._farewell is not None:
            self._farewell.cancel()
        self._on_gone()

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if (frame.rsv1 and not (self._may_compress and kind in (_TEXT, _BINARY))) or frame.rsv2 or frame.rsv3:
            self.close(WSCloseCode.PROTOCOL_ERROR.value)
        elif kind == _TEXT and frame.fin and self._fragments is None and not frame.rsv1:
            self._receive(frame.get_payload_as_bytes())
        elif kind in (_TEXT, _BINARY, _CONTINUATION):
            self._add_fragment(frame)
        elif kind == WSMsgType.PING and not self._is_congested:
            transport.send_pong(frame.get_payload_as_bytes())
        elif kind == WSMsgType.CLOSE:
            self.close(WSCloseCode.OK.value)
            transport.disconnect()

    def pause_writing(self) -> None:
        self._is_congested = True
        self._session.outbox.pause()

    def resume_writing(self) -> None:
        self._is_congested = False
        self._session.outbox.resume()

    def write(self, text: bytes) -> None:
        """Frames are made here, so that those of one turn of the loop share a system call.

        picows's `send` makes one for each. For frames of 300 bytes on loopback, that takes 1.6 times the
        processor time for two, such as a move's update and its outcome, and 4.8 times for eight.
        """
        if not self._unsent:
            self._gateway.write_batcher.add(self)
        self._unsent += framed(text)
        if len(self._unsent) > FLUSH_BYTES:
            self.flush()

    def write_shared(self, frames: SharedFrames) -> None:
        """At once, since a crowd's writes have been put off already."""
        self._unsent += frames.compressed if self._may_compress else frames.plain
        self.flush()

    def close(self, code: int) -> None:
        self._session.outbox.close(code)

    def hang_up(self, code: int) -> None:
        self.flush()
        if not self._connection.is_closing():
            self._socket.send_close(code)  # type: ignore[arg-type]  # Its enum lacks applications' codes.
        # Not at once: whoever closed us may be going through the subscriptions.
        self._loop.call_soon(self._leave)
        if not self._socket.is_disconnected:
            self._farewell = self._loop.call_later(FAREWELL_SECONDS, self._connection.abort)

    def flush(self) -> None:
        unsent, self._unsent = self._unsent, b""
        if unsent and not (self._socket.is_close_frame_sent or self._connection.is_closing()):
            self._connection.write(unsent)

    def _leave(self) -> None:
        if self._task is not None:
            self._task.cancel()
        self._session.close()

    def _add_fragment(self, frame: WSFrame) -> None:
        if (frame.msg_type == _CONTINUATION) == (self._fragments is None):
            self.close(WSCloseCode.PROTOCOL_ERROR.value)
            return
        if self._fragments is None:
            self._is_compressed = frame.rsv1
        fragments, self._fragments = self._fragments or bytearray(), None
        fragments += frame.get_payload_as_memoryview()
        if len(fragments) > MAX_FRAME_BYTES:
            self.close(WSCloseCode.MESSAGE_TOO_BIG.value)
        elif not frame.fin:
            self._fragments = fragments
        elif self._is_compressed:
            self._receive_compressed(bytes(fragments))
        else:
            self._receive(bytes(fragments))

    def _receive_compressed(self, payload: bytes) -> None:
        try:
            raw = decompressed(payload, MAX_FRAME_BYTES + 1)
        except zlib.error:
            self.close(WSCloseCode.PROTOCOL_ERROR.value)
            return
        if len(raw) > MAX_FRAME_BYTES:
            self.close(WSCloseCode.MESSAGE_TOO_BIG.value)
        else:
            self._receive(raw)

    def _receive(self, raw: bytes) -> None:
        if self._behind is not None:
            self._behind.append(raw)
        elif (rest := self._session.receive(raw)) is not None:
            self._behind = deque()
            self._connection.pause_reading()
            self._task = asyncio.create_task(self._catch_up(rest, self._behind))
            self._task.add_done_callback(self._read_on)

    async def _catch_up(self, rest: Callable[[], Awaitable[None]], behind: deque[bytes]) -> None:
        await rest()
        while behind:
            if (more := self._session.receive(behind.popleft())) is not None:
                await more()

    def _read_on(self, task: asyncio.Task[None]) -> None:
        self._task = self._behind = None
        if self._session.outbox.closed is not None:
            # A hello may have signed in after the socket went.
            self._session.close()
        if not self._connection.is_closing():
            self._connection.resume_reading()
