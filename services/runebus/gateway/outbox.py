"""What is written to one socket. Nothing that fills it ever waits for the reader."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Protocol

import msgspec

from runebus_contracts.gateway import MAX_UNREAD_BYTES, Closing, ServerMessage

as_text = msgspec.json.Encoder().encode


class Wire(Protocol):
    def write(self, text: bytes) -> None: ...

    def hang_up(self, code: int) -> None: ...


class Outbox:
    """Passes texts on to the wire, and holds them while that is paused. `closed` gets the close code."""

    __slots__ = ("_emptied", "_held", "_size", "_wire", "closed", "put")

    def __init__(self, wire: Wire) -> None:
        self.closed: int | None = None
        self._wire = wire
        # Straight to the wire for as long as that takes texts, since every update comes this way.
        self.put: Callable[[bytes], None] = wire.write
        # Made when it is first needed: an empty one takes 600 bytes.
        self._held: deque[bytes] | None = None
        self._size = 0
        self._emptied: asyncio.Future[None] | None = None

    def send(self, message: ServerMessage) -> None:
        self.put(as_text(message))

    def close(self, code: int) -> None:
        """What was put in before is still written."""
        if self.closed is None:
            self.closed, self.put = code, self._hold
            while self._held:
                self._wire.write(self._held.popleft())
            self._wire.hang_up(code)

    def pause(self) -> None:
        self.put = self._hold

    def resume(self) -> None:
        if self.closed is None:
            self.put = self._wire.write
        while self._held and self.put != self._hold:
            self._size -= len(text := self._held.popleft())
            self._wire.write(text)
        if not self._held and self._emptied is not None and not self._emptied.done():
            self._emptied.set_result(None)

    async def room(self) -> None:
        """For a catch-up, which can go at the reader's pace. One caller at a time."""
        if self._size > MAX_UNREAD_BYTES // 8:
            self._emptied = asyncio.get_running_loop().create_future()
            await self._emptied

    def _hold(self, text: bytes) -> None:
        if self.closed is not None:
            return
        if self._size > MAX_UNREAD_BYTES:
            self._held = None
            self.close(Closing.TOO_SLOW)
        else:
            self._held = self._held or deque()
            self._held.append(text)
            self._size += len(text)
