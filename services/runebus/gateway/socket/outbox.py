"""What is written to one socket. Nothing that fills it ever waits for the reader."""

import asyncio
from collections import deque
from typing import Protocol

import msgspec

from runebus.gateway.denial import Denied
from runebus.gateway.socket.frames import SharedFrames
from runebus_contracts.gateway import MAX_UNREAD_BYTES, Closing, GatewayCode, Problem, ServerMessage

TRY_AGAIN_LATER = 1013

_CLOSINGS: dict[str, int] = {
    GatewayCode.SUSPENDED: Closing.FORBIDDEN,
    GatewayCode.TOO_MANY_SOCKETS: Closing.TOO_MANY,
    GatewayCode.RATE_LIMITED: Closing.TOO_MANY,
    GatewayCode.BUSY: TRY_AGAIN_LATER,
}

as_text = msgspec.json.Encoder().encode


class Wire(Protocol):
    def write(self, text: bytes) -> None: ...

    def write_shared(self, frames: SharedFrames) -> None: ...

    def hang_up(self, code: int) -> None: ...


class Outbox:
    """Passes texts on to the wire, and holds them while that is paused. `closed` gets the close code."""

    __slots__ = ("_emptied", "_held", "_is_paused", "_size", "_wire", "closed")

    def __init__(self, wire: Wire) -> None:
        self.closed: int | None = None
        self._wire = wire
        self._is_paused = False
        # Made when it is first needed: an empty one takes 600 bytes.
        self._held: deque[bytes] | None = None
        self._size = 0
        self._emptied: asyncio.Future[None] | None = None

    def send(self, message: ServerMessage) -> None:
        self.put(as_text(message))

    def put(self, text: bytes) -> None:
        if self.closed is not None:
            return
        if not self._is_paused:
            self._wire.write(text)
        elif self._size > MAX_UNREAD_BYTES:
            self._held = None
            self.close(Closing.TOO_SLOW)
        else:
            self._held = self._held or deque()
            self._held.append(text)
            self._size += len(text)

    def put_shared(self, frames: SharedFrames) -> None:
        if self._is_paused or self.closed is not None:
            for text in frames.texts:
                self.put(text)
        else:
            self._wire.write_shared(frames)

    def close(self, code: int) -> None:
        """What was put in before is still written."""
        if self.closed is None:
            self.closed = code
            while self._held:
                self._wire.write(self._held.popleft())
            self._wire.hang_up(code)

    def turn_away(self, denial: Denied) -> None:
        """Say why, and close the socket."""
        self.send(Problem(denial.refusal, None, denial.retry_after))
        self.close(_CLOSINGS.get(denial.refusal.code, Closing.UNAUTHENTICATED))

    def pause(self) -> None:
        self._is_paused = True

    def resume(self) -> None:
        self._is_paused = False
        while self._held and not self._is_paused:
            self._size -= len(text := self._held.popleft())
            self._wire.write(text)
        if not self._held and self._emptied is not None and not self._emptied.done():
            self._emptied.set_result(None)

    async def room(self) -> None:
        """For a catch-up, which can go at the reader's pace. One caller at a time."""
        if self._size > MAX_UNREAD_BYTES // 8:
            self._emptied = asyncio.get_running_loop().create_future()
            await self._emptied
