"""Puts off sockets' writes to the loop's next turn, under one callback for them all."""

import asyncio
from typing import Protocol


class Buffered(Protocol):
    def flush(self) -> None:
        """It must not raise."""


class WriteBatcher:
    def __init__(self) -> None:
        self._due: list[Buffered] = []

    def add(self, socket: Buffered) -> None:
        if not self._due:
            asyncio.get_running_loop().call_soon(self._flush_all)
        self._due.append(socket)

    def _flush_all(self) -> None:
        due, self._due = self._due, []
        for socket in due:
            socket.flush()
