"""Puts off sockets' writes, so that those which come close together share a system call."""

import asyncio
from collections import deque
from typing import Protocol

# However quickly a match moves, its crowd then takes only a share of the gateway's time.
CROWD_GAP_SECONDS = 0.05
# About a millisecond's worth, so that a move needn't wait for a whole crowd to be told of the last one.
CROWD_WRITES_A_TURN = 100


class Buffered(Protocol):
    def flush(self) -> None:
        """It must not raise."""


class WriteBatcher:
    def __init__(self) -> None:
        self._due: list[Buffered] = []
        self._crowd: deque[Buffered] = deque()
        self._next_crowd_at = 0.0

    def add(self, socket: Buffered) -> None:
        """It is flushed in the loop's next turn."""
        if not self._due:
            asyncio.get_running_loop().call_soon(self._flush_due)
        self._due.append(socket)

    def add_to_crowd(self, socket: Buffered) -> None:
        """It is flushed after those, and no sooner than a gap after the last crowd was."""
        if not self._crowd:
            asyncio.get_running_loop().call_at(self._next_crowd_at, self._flush_crowd)
        self._crowd.append(socket)

    def _flush_due(self) -> None:
        due, self._due = self._due, []
        for socket in due:
            socket.flush()

    def _flush_crowd(self, left: int | None = None) -> None:
        """`left` counts those who were there when it began. Any who came since wait for the next time."""
        loop = asyncio.get_running_loop()
        self._flush_due()
        if left is None:
            left, self._next_crowd_at = len(self._crowd), loop.time() + CROWD_GAP_SECONDS
        due = [self._crowd.popleft() for _ in range(min(left, CROWD_WRITES_A_TURN))]
        if left > CROWD_WRITES_A_TURN:
            loop.call_soon(self._flush_crowd, left - CROWD_WRITES_A_TURN)
        elif self._crowd:
            loop.call_at(self._next_crowd_at, self._flush_crowd)
        for socket in due:
            socket.flush()
