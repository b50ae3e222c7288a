"""Puts off sockets' writes, so that those which come close together share a system call."""

import asyncio
from collections.abc import Iterator
from itertools import chain, islice
from typing import Protocol, TypeAlias

from runebus.gateway.socket.frames import SharedFrames
from runebus.gateway.socket.outbox import Outbox

# However quickly a match moves, its crowd then takes only a share of the gateway's time.
CROWD_GAP_SECONDS = 0.05
# About a millisecond's worth, so that a move needn't wait for a whole crowd to be told of the last one.
CROWD_WRITES_A_TURN = 100

Writes: TypeAlias = Iterator[tuple[Outbox, SharedFrames]]


class Buffered(Protocol):
    def flush(self) -> None:
        """It must not raise."""


class BufferedCrowd(Protocol):
    def writes(self) -> Writes:
        """Each is made before anything else happens to the crowd."""


class WriteBatcher:
    def __init__(self) -> None:
        self._due: list[Buffered] = []
        self._crowds: list[BufferedCrowd] = []
        self._is_serving_crowds = False
        self._next_crowds_at = 0.0

    def add(self, socket: Buffered) -> None:
        """It is flushed in the loop's next turn."""
        if not self._due:
            asyncio.get_running_loop().call_soon(self._flush_due)
        self._due.append(socket)

    def add_crowd(self, crowd: BufferedCrowd) -> None:
        """It is written to after those, and no sooner than a gap after the last crowds were."""
        self._crowds.append(crowd)
        self._plan_crowds()

    def _flush_due(self) -> None:
        due, self._due = self._due, []
        for socket in due:
            socket.flush()

    def _plan_crowds(self) -> None:
        if self._crowds and not self._is_serving_crowds:
            self._is_serving_crowds = True
            asyncio.get_running_loop().call_at(self._next_crowds_at, self._serve_crowds)

    def _serve_crowds(self) -> None:
        crowds, self._crowds = self._crowds, []
        self._next_crowds_at = asyncio.get_running_loop().time() + CROWD_GAP_SECONDS
        self._write_some(chain.from_iterable(crowd.writes() for crowd in crowds))

    def _write_some(self, writes: Writes) -> None:
        self._flush_due()
        if (first := next(writes, None)) is None:
            self._is_serving_crowds = False
            self._plan_crowds()
            return
        # Beforehand, so that one socket's failure can't stop the others' writes.
        asyncio.get_running_loop().call_soon(self._write_some, writes)
        for outbox, frames in chain([first], islice(writes, CROWD_WRITES_A_TURN - 1)):
            outbox.put_shared(frames)
