"""What waits to be written to one socket. Nothing that fills it ever waits for the reader."""

import asyncio
from collections import deque

import msgspec

from runebus_contracts.gateway import MAX_UNREAD_BYTES, Closing, ServerMessage

_encode = msgspec.json.Encoder().encode


def as_text(message: ServerMessage) -> str:
    return _encode(message).decode()


class Outbox:
    """`closed` gets the close code. What was put in before then can still be taken."""

    __slots__ = ("_emptied", "_filled", "_size", "_texts", "closed")

    def __init__(self) -> None:
        self.closed: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._texts: deque[str] = deque()
        self._size = 0
        self._filled: asyncio.Future[None] | None = None
        self._emptied: asyncio.Future[None] | None = None

    def send(self, message: ServerMessage) -> None:
        self.put(as_text(message))

    def put(self, text: str) -> None:
        if self.closed.done():
            return
        if self._size > MAX_UNREAD_BYTES:
            self._texts.clear()
            self.close(Closing.TOO_SLOW)
            return
        self._texts.append(text)
        self._size += len(text)
        _wake(self._filled)

    def close(self, code: int) -> None:
        if not self.closed.done():
            self.closed.set_result(code)
            _wake(self._filled)

    async def take(self) -> str | None:
        """None once it is closed and empty."""
        while not self._texts:
            if self.closed.done():
                return None
            _wake(self._emptied)
            self._filled = self.closed.get_loop().create_future()
            await self._filled
        text = self._texts.popleft()
        self._size -= len(text)
        return text

    async def room(self) -> None:
        """For a catch-up, which can go at the reader's pace. One caller at a time."""
        if self._size > MAX_UNREAD_BYTES // 8:
            self._emptied = self.closed.get_loop().create_future()
            await self._emptied


def _wake(waiter: asyncio.Future[None] | None) -> None:
    if waiter is not None and not waiter.done():
        waiter.set_result(None)
